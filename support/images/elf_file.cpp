#include "support/images/elf_file.h"

#include <algorithm>

namespace gantry {
namespace {

Status damaged(std::string_view what) {
  return error(GANTRY_ERROR_INVALID_IMAGE, "the image is damaged: {}", what);
}

Result<Bytes> part(Bytes file, uint64_t offset, uint64_t size, std::string_view what) {
  std::optional<Bytes> bytes = slice(file, offset, size);
  if (!bytes) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "the image is truncated: it has {} bytes, but {} takes {} bytes at offset {}",
                 file.size(), what, size, offset);
  }
  return *bytes;
}

template <class Entry>
Result<std::vector<Entry>> table(Bytes file, uint64_t offset, uint16_t count, uint16_t entry_size,
                                 std::string_view what) {
  std::vector<Entry> entries(count);
  if (count == 0) {
    return entries;
  }
  if (entry_size != sizeof(Entry)) {
    return damaged(fmt::format("{} has entries of {} bytes", what, entry_size));
  }
  GANTRY_ASSIGN(Bytes bytes, part(file, offset, count * sizeof(Entry), what));
  std::memcpy(entries.data(), bytes.data(), bytes.size());
  return entries;
}

Result<std::string_view> string_at(Bytes strings, uint64_t offset) {
  std::string_view text = as_text(strings);
  size_t end = text.find('\0', offset);
  if (end == std::string_view::npos) {
    return damaged("a name lies outside its string table");
  }
  return text.substr(offset, end - offset);
}

Status append_notes(const ElfSection& section, std::vector<ElfNote>& notes) {
  const uint64_t alignment = section.header.sh_addralign == 8 ? 8 : 4;
  uint64_t offset = 0;
  while (std::optional<Elf64_Nhdr> header = read_at<Elf64_Nhdr>(section.contents, offset)) {
    uint64_t owner_offset = offset + sizeof(Elf64_Nhdr);
    uint64_t contents_offset = align_up(owner_offset + header->n_namesz, alignment);
    std::optional<Bytes> owner = slice(section.contents, owner_offset, header->n_namesz);
    std::optional<Bytes> contents = slice(section.contents, contents_offset, header->n_descsz);
    if (!owner || !contents) {
      return damaged("a note runs past the end of its section");
    }
    std::string_view name = as_text(*owner);
    notes.push_back({name.substr(0, name.find('\0')), header->n_type, *contents});
    offset = align_up(contents_offset + header->n_descsz, alignment);
  }
  return {};
}

}  // namespace

bool ElfFile::has_magic(Bytes bytes) {
  return as_text(bytes).starts_with(ELFMAG);
}

Result<ElfFile> ElfFile::parse(Bytes bytes) {
  if (!has_magic(bytes)) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is not an ELF file");
  }
  GANTRY_ASSIGN(Bytes header, part(bytes, 0, sizeof(Elf64_Ehdr), "its ELF header"));
  ElfFile file;
  std::memcpy(&file.header_, header.data(), header.size());
  if (file.header_.e_ident[EI_CLASS] != ELFCLASS64 ||
      file.header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is not a 64-bit little-endian ELF file");
  }
  GANTRY_TRY(file.read_segments(bytes));
  GANTRY_TRY(file.read_sections(bytes));
  return file;
}

Status ElfFile::read_segments(Bytes bytes) {
  GANTRY_ASSIGN(auto headers, table<Elf64_Phdr>(bytes, header_.e_phoff, header_.e_phnum,
                                                header_.e_phentsize, "its segment table"));
  for (const Elf64_Phdr& header : headers) {
    GANTRY_ASSIGN(Bytes contents, part(bytes, header.p_offset, header.p_filesz, "a segment"));
    segments_.push_back({header, contents});
  }
  return {};
}

Status ElfFile::read_sections(Bytes bytes) {
  GANTRY_ASSIGN(auto headers, table<Elf64_Shdr>(bytes, header_.e_shoff, header_.e_shnum,
                                                header_.e_shentsize, "its section table"));
  for (const Elf64_Shdr& header : headers) {
    Bytes contents;
    if (header.sh_type >= SHT_LOPROC) {
      // Some of NVIDIA's own types describe memory, such as shared variables, that the file lacks.
      contents = slice(bytes, header.sh_offset, header.sh_size).value_or(Bytes());
    } else if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL) {
      GANTRY_ASSIGN(contents, part(bytes, header.sh_offset, header.sh_size, "a section"));
    }
    sections_.push_back({{}, header, contents});
  }
  if (header_.e_shstrndx == SHN_UNDEF) {
    return {};
  }
  if (header_.e_shstrndx >= sections_.size()) {
    return damaged("the section that holds section names is missing");
  }
  Bytes names = sections_[header_.e_shstrndx].contents;
  for (ElfSection& section : sections_) {
    GANTRY_ASSIGN(section.name, string_at(names, section.header.sh_name));
  }
  return {};
}

const ElfSection* ElfFile::find_section(std::string_view name) const {
  auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

Result<std::vector<ElfSymbol>> ElfFile::symbols(uint32_t table_type) const {
  std::vector<ElfSymbol> symbols;
  auto section = std::ranges::find(sections_, table_type,
                                   [](const ElfSection& each) { return each.header.sh_type; });
  if (section == sections_.end()) {
    return symbols;
  }
  if (section->header.sh_link >= sections_.size()) {
    return damaged("the section that holds symbol names is missing");
  }
  Bytes names = sections_[section->header.sh_link].contents;
  uint64_t offset = 0;
  while (std::optional<Elf64_Sym> entry = read_at<Elf64_Sym>(section->contents, offset)) {
    GANTRY_ASSIGN(std::string_view name, string_at(names, entry->st_name));
    symbols.push_back({name, *entry, section->header.sh_offset + offset});
    offset += sizeof(Elf64_Sym);
  }
  return symbols;
}

Result<std::vector<ElfNote>> ElfFile::notes() const {
  std::vector<ElfNote> notes;
  for (const ElfSection& section : sections_) {
    if (section.header.sh_type == SHT_NOTE) {
      GANTRY_TRY(append_notes(section, notes));
    }
  }
  return notes;
}

}  // namespace gantry
