#include "simulators/hsa/machine/code_object.h"

#include <algorithm>

namespace gantry::sim::hsa {
namespace {

constexpr uint8_t kAmdHsaOsAbi = 64;
constexpr unsigned kOldestVersion = 4;

// The values of the xnack and sramecc fields of e_flags that rule a device out.
constexpr uint32_t kFeatureOff = 2;
constexpr uint32_t kFeatureOn = 3;

enum Relocation : uint32_t {
  kAbsolute32Low = 1,
  kAbsolute32High = 2,
  kAbsolute64 = 3,
  kAbsolute32 = 6,
  kRelative64 = 13,
};

bool feature_fits(uint32_t field, bool device_has_it) {
  return (field & 3) != (device_has_it ? kFeatureOff : kFeatureOn);
}

}  // namespace

hsa_status_t CodeObject::load(Bytes image, Limits limits, const Definitions& definitions) {
  Result<ElfFile> file = ElfFile::parse(image);
  if (!file.ok()) {
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  }
  Result<std::vector<ElfSymbol>> table = file->symbols(SHT_DYNSYM);
  hsa_status_t status =
      table.ok() ? check_target(file->header(), limits) : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  if (status == HSA_STATUS_SUCCESS) {
    status = place_segments(*file);
  }
  if (status == HSA_STATUS_SUCCESS) {
    status = relocate(*file, *table, definitions);
  }
  if (status == HSA_STATUS_SUCCESS) {
    status = collect_symbols(*file, *table);
  }
  if (status == HSA_STATUS_SUCCESS) {
    prepare_code(*file);
  }
  return status;
}

void CodeObject::freeze() {
  frozen_ = true;
  allocation_->granted = gpu_.as_set();
}

void CodeObject::unload() {
  if (allocation_ != nullptr) {
    memory_.free(*allocation_);
  }
}

hsa_status_t CodeObject::check_target(const Elf64_Ehdr& header, Limits limits) const {
  unsigned version = header.e_ident[EI_ABIVERSION] + 2;
  if (header.e_machine != EM_AMDGPU || header.e_type != ET_DYN ||
      header.e_ident[EI_OSABI] != kAmdHsaOsAbi || version < kOldestVersion ||
      version > limits.newest_version) {
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  }
  uint8_t machine = header.e_flags & 0xff;
  bool is_generic =
      machine != 0 && machine == gpu_.chip->generic_elf_machine && header.e_flags >> 24 != 0;
  bool fits = (machine == gpu_.chip->elf_machine || is_generic) &&
              feature_fits(header.e_flags >> 8, limits.xnack) &&
              feature_fits(header.e_flags >> 10, gpu_.chip->has_sram_ecc);
  return fits ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
}

hsa_status_t CodeObject::place_segments(const ElfFile& file) {
  uint64_t size = 0;
  for (const auto& [header, contents] : file.segments()) {
    if (header.p_type == PT_LOAD) {
      if (contents.size() > header.p_memsz || header.p_memsz > UINT64_MAX - header.p_vaddr) {
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
      }
      size = std::max(size, header.p_vaddr + header.p_memsz);
    }
  }
  if (size == 0) {
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  }
  allocation_ = memory_.allocate(gpu_.pools.front(), size, Allocation::Kind::kCode);
  if (allocation_ == nullptr) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  allocation_->granted = 0;
  for (const auto& [header, contents] : file.segments()) {
    if (header.p_type == PT_LOAD) {
      std::ranges::copy(contents, allocation_->backing + header.p_vaddr);
    }
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t CodeObject::relocate(const ElfFile& file, const std::vector<ElfSymbol>& table,
                                  const Definitions& definitions) {
  const ElfSection* section = file.find_section(".rela.dyn");
  for (uint64_t offset = 0; section != nullptr && offset < section->contents.size();
       offset += sizeof(Elf64_Rela)) {
    std::optional<Elf64_Rela> entry = read_at<Elf64_Rela>(section->contents, offset);
    if (!entry || ELF64_R_SYM(entry->r_info) >= table.size()) {
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    }
    uint32_t type = ELF64_R_TYPE(entry->r_info);
    const ElfSymbol& symbol = table[ELF64_R_SYM(entry->r_info)];
    uint64_t value = entry->r_addend;
    if (type == kRelative64) {
      value += allocation_->address;
    } else if (symbol.entry.st_shndx != SHN_UNDEF) {
      value += allocation_->address + symbol.entry.st_value;
    } else if (auto defined = definitions.find(symbol.name); defined != definitions.end()) {
      value += defined->second;
    } else {
      return HSA_STATUS_ERROR_VARIABLE_UNDEFINED;
    }
    bool wide = type == kRelative64 || type == kAbsolute64;
    bool narrow = type == kAbsolute32Low || type == kAbsolute32High || type == kAbsolute32;
    size_t size = wide ? 8 : 4;
    if (!(wide || narrow) || !slice(loaded_bytes(), entry->r_offset, size)) {
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    }
    value >>= type == kAbsolute32High ? 32 : 0;
    std::memcpy(allocation_->backing + entry->r_offset, &value, size);
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t CodeObject::collect_symbols(const ElfFile& file, const std::vector<ElfSymbol>& table) {
  for (const auto& [name, entry, entry_offset] : table) {
    if (ELF64_ST_TYPE(entry.st_info) != STT_OBJECT || entry.st_shndx == SHN_UNDEF ||
        entry.st_shndx >= file.sections().size()) {
      continue;
    }
    std::optional<Bytes> bytes = slice(loaded_bytes(), entry.st_value, entry.st_size);
    if (!bytes) {
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    }
    bool is_constant = (file.sections()[entry.st_shndx].header.sh_flags & SHF_WRITE) == 0;
    symbols_.push_back(
        {this, std::string(name), allocation_->address + entry.st_value, entry.st_size, is_constant,
         name.ends_with(".kd") ? read_at<KernelDescriptor>(*bytes, 0) : std::nullopt});
  }
  return HSA_STATUS_SUCCESS;
}

void CodeObject::prepare_code(const ElfFile& file) {
  std::map<uint64_t, std::string> functions;
  for (uint32_t table_type : {SHT_SYMTAB, SHT_DYNSYM}) {
    Result<std::vector<ElfSymbol>> table = file.symbols(table_type);
    for (const ElfSymbol& symbol : table.ok() ? *table : std::vector<ElfSymbol>()) {
      if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC) {
        functions.emplace(allocation_->address + symbol.entry.st_value, symbol.name);
      }
    }
  }
  uint64_t begin = allocation_->size;
  uint64_t end = 0;
  for (const auto& [header, contents] : file.segments()) {
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
      begin = std::min(begin, header.p_vaddr);
      end = std::max(end, header.p_vaddr + contents.size());
    }
  }
  code_ = std::make_unique<Code>(*gpu_.chip, allocation_->address + begin,
                                 loaded_bytes().subspan(begin, std::max(begin, end) - begin),
                                 std::move(functions));
}

}  // namespace gantry::sim::hsa
