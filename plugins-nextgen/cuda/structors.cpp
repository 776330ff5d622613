#include "plugins-nextgen/cuda/structors.h"

#include <algorithm>

#include "support/images/elf_file.h"

namespace gantry::cuda {
namespace {

Result<std::vector<std::string>> names_in_cubin(Bytes image, std::string_view start) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols, elf.symbols(SHT_SYMTAB));
  std::erase_if(symbols, [&](const ElfSymbol& symbol) { return !symbol.name.starts_with(start); });
  // The table keeps the order of definition, which the addresses do not.
  std::vector<std::string> names;
  names.reserve(symbols.size());
  for (const ElfSymbol& symbol : symbols) {
    names.emplace_back(symbol.name);
  }
  return names;
}

std::vector<std::string> names_in_ptx(std::string_view text, std::string_view start) {
  std::vector<std::string> names;
  for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
    text.remove_prefix(at);
    std::string name(text.substr(0, text.find_first_of(" \t\r\n=;,[)")));
    text.remove_prefix(name.size());
    if (std::ranges::find(names, name) == names.end()) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

uint64_t priority(const std::string& name) {
  return std::strtoull(name.c_str() + name.rfind('_') + 1, nullptr, 10);
}

}  // namespace

Result<std::vector<std::string>> find_structors(Bytes image, std::string_view prefix) {
  const std::string start = fmt::format("{}_object_", prefix);
  std::vector<std::string> names;
  if (ElfFile::has_magic(image)) {
    GANTRY_ASSIGN(names, names_in_cubin(image, start));
  } else {
    names = names_in_ptx(as_text(image), start);
  }
  std::ranges::stable_sort(names, {}, priority);
  return names;
}

}  // namespace gantry::cuda
