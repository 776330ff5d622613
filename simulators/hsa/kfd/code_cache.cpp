#include "simulators/hsa/kfd/code_cache.h"

#include "support/images/elf_file.h"

namespace gantry::sim::hsa::kfd {
namespace {

// ROCr loads a code object whole, from its ELF header on. Its own copy kernels have no such header.
std::optional<uint64_t> find_header(Bytes memory, uint64_t offset) {
  for (offset -= offset % kPageBytes; offset < memory.size(); offset -= kPageBytes) {
    if (ElfFile::has_magic(memory.subspan(offset))) {
      return offset;
    }
  }
  return std::nullopt;
}

std::vector<Elf64_Phdr> segments_of(Bytes image) {
  const auto header = read_at<Elf64_Ehdr>(image, 0).value_or(Elf64_Ehdr{});
  std::vector<Elf64_Phdr> segments;
  for (unsigned index = 0; index < header.e_phnum; ++index) {
    if (auto segment = read_at<Elf64_Phdr>(image, header.e_phoff + index * sizeof(Elf64_Phdr))) {
      segments.push_back(*segment);
    }
  }
  return segments;
}

// The section headers are not loaded, so only the dynamic symbols can be found.
std::map<uint64_t, std::string> functions_of(Bytes image, uint64_t address,
                                             const Elf64_Phdr& dynamic) {
  std::map<int64_t, uint64_t> tags;
  for (uint64_t offset = 0; offset < dynamic.p_memsz; offset += sizeof(Elf64_Dyn)) {
    const auto entry = read_at<Elf64_Dyn>(image, dynamic.p_vaddr + offset).value_or(Elf64_Dyn{});
    tags[entry.d_tag] = entry.d_un.d_val;
  }
  const std::string_view names =
      as_text(slice(image, tags[DT_STRTAB], tags[DT_STRSZ]).value_or(Bytes()));
  const uint32_t count =
      tags.contains(DT_HASH) ? read_at<uint32_t>(image, tags[DT_HASH] + 4).value_or(0) : 0;
  std::map<uint64_t, std::string> functions;
  for (uint32_t index = 0; index < count; ++index) {
    const auto symbol = read_at<Elf64_Sym>(image, tags[DT_SYMTAB] + index * sizeof(Elf64_Sym));
    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_name < names.size()) {
      const std::string_view name = names.substr(symbol->st_name);
      functions[address + symbol->st_value] = name.substr(0, name.find('\0'));
      // What follows a kernel is a function that has no symbol here, and no part of the kernel.
      const uint64_t end = symbol->st_value + symbol->st_size;
      functions.try_emplace(address + end, fmt::format("its code object's {:#x}", end));
    }
  }
  return functions;
}

}  // namespace

struct CodeCache::Image {
  Image(const Chip& chip, uint64_t address, Bytes loaded, std::map<uint64_t, std::string> functions)
      : begin(address),
        bytes(loaded.begin(), loaded.end()),
        code(chip, address, bytes, std::move(functions)) {}

  uint64_t begin;
  std::vector<std::byte> bytes;
  Code code;
};

std::shared_ptr<Code> CodeCache::find(const Chip& chip, const Region& region, uint64_t descriptor) {
  auto known = images_.lower_bound(descriptor);
  if (known == images_.end() || known->second->begin > descriptor) {
    Bytes bytes(region.backing, region.end - region.begin);
    uint64_t begin = region.begin;
    std::map<uint64_t, std::string> functions;
    if (std::optional<uint64_t> header = find_header(bytes, descriptor - begin)) {
      begin += *header;
      bytes = bytes.subspan(*header);
      uint64_t code_end = descriptor - begin + 1;
      for (const Elf64_Phdr& segment : segments_of(bytes)) {
        if (segment.p_type == PT_DYNAMIC) {
          functions = functions_of(bytes, begin, segment);
        } else if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
          code_end = std::max(code_end, segment.p_vaddr + segment.p_memsz);
        }
      }
      bytes = bytes.first(std::min(code_end, bytes.size()));
    }
    known = images_
                .insert_or_assign(begin + bytes.size() - 1,
                                  std::make_shared<Image>(chip, begin, bytes, std::move(functions)))
                .first;
  }
  return {known->second, &known->second->code};
}

}  // namespace gantry::sim::hsa::kfd
