#include "simulators/level_zero/program/program.h"

#include <algorithm>

#include "simulators/common/report.h"
#include "simulators/level_zero/executor/imports.h"
#include "support/images/elf_file.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

// The driver may lie further away than a call can reach.
struct [[gnu::packed]] Stub {
  uint8_t jump_through_next_word[6] = {0xff, 0x25, 0, 0, 0, 0};
  void* target;
};

// What has been placed where.
struct Layout {
  std::vector<uint64_t> sections;
  std::vector<uint64_t> symbols;
};

bool is_loaded(const ElfSection& section) {
  return (section.header.sh_flags & SHF_ALLOC) != 0;
}

uint64_t alignment_of(const ElfSection& section) {
  return std::max<uint64_t>(section.header.sh_addralign, 1);
}

template <class T>
void write_at(uint64_t address, const T& value) {
  std::memcpy(as_pointer(address), &value, sizeof value);
}

Layout place(const ElfFile& file, const std::vector<ElfSymbol>& symbols, uint64_t next) {
  Layout layout;
  for (const ElfSection& section : file.sections()) {
    next = align_up(next, alignment_of(section));
    layout.sections.push_back(next);
    if (is_loaded(section)) {
      std::ranges::copy(section.contents, static_cast<std::byte*>(as_pointer(next)));
      next += section.header.sh_size;
    }
  }
  std::vector<std::string> lacking;
  for (const ElfSymbol& symbol : symbols) {
    uint16_t section = symbol.entry.st_shndx;
    if (section != SHN_UNDEF || symbol.name.empty()) {
      uint64_t base = section < layout.sections.size() ? layout.sections[section] : 0;
      layout.symbols.push_back(base + symbol.entry.st_value);
      continue;
    }
    void* target = find_import(symbol.name);
    if (target == nullptr) {
      lacking.push_back(in_quotes(symbol.name));
    }
    write_at(next, Stub{.target = target});
    layout.symbols.push_back(next);
    next += sizeof(Stub);
  }
  if (!lacking.empty()) {
    stop(
        fmt::format("the module uses built-ins that the simulator lacks: {}", join(lacking, ", ")));
  }
  return layout;
}

Status relocate(const ElfSection& relocations, const Layout& layout) {
  for (size_t offset = 0; auto entry = read_at<Elf64_Rela>(relocations.contents, offset);
       offset += sizeof(Elf64_Rela)) {
    uint64_t place = layout.sections.at(relocations.header.sh_info) + entry->r_offset;
    uint64_t value = layout.symbols.at(ELF64_R_SYM(entry->r_info)) + entry->r_addend;
    switch (uint32_t type = ELF64_R_TYPE(entry->r_info)) {
      case R_X86_64_64:
        write_at(place, value);
        break;
      case R_X86_64_PC32:
      case R_X86_64_PLT32:
        write_at(place, static_cast<uint32_t>(value - place));
        break;
      default:
        return error(GANTRY_ERROR_UNSUPPORTED, "the simulator lacks relocation type {}", type);
    }
  }
  return {};
}

}  // namespace

Result<Program> Program::load(Bytes object) {
  GANTRY_ASSIGN(ElfFile file, ElfFile::parse(object));
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols, file.symbols(SHT_SYMTAB));
  auto description = std::ranges::find(symbols, abi::kModuleSymbol, &ElfSymbol::name);
  if (description == symbols.end()) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "this is not the translator's output");
  }

  uint64_t bytes = symbols.size() * sizeof(Stub);
  for (const ElfSection& section : file.sections()) {
    bytes += alignment_of(section) + (is_loaded(section) ? section.header.sh_size : 0);
  }
  Program program;
  program.mapping_ = Mapping(bytes);
  if (program.mapping_.empty()) {
    return Status(GANTRY_ERROR_OUT_OF_MEMORY, "out of memory for the module's code");
  }
  Layout layout = place(file, symbols, program.code().begin);
  for (const ElfSection& section : file.sections()) {
    if (section.header.sh_type == SHT_RELA &&
        is_loaded(file.sections().at(section.header.sh_info))) {
      GANTRY_TRY(relocate(section, layout));
    }
  }
  if (mprotect(program.mapping_.data(), bytes, PROT_READ | PROT_EXEC) != 0) {
    return Status(GANTRY_ERROR_FAILED, "the system refuses to make the module's code executable");
  }
  program.description_ =
      static_cast<const abi::Module*>(as_pointer(layout.symbols[description - symbols.begin()]));
  return program;
}

}  // namespace gantry::sim::ze
