// A reader of 64-bit little-endian ELF files that trusts no offset or size in them.
//
// An ElfFile and all that it returns point into the caller's bytes, which must outlive them. It is
// immutable, so any thread may use it.
#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

struct ElfSection {
  std::string_view name;
  Elf64_Shdr header;
  Bytes contents;  // empty for SHT_NOBITS
};

struct ElfSegment {
  Elf64_Phdr header;
  Bytes contents;
};

struct ElfSymbol {
  std::string_view name;
  Elf64_Sym entry;
  uint64_t entry_offset;  // where `entry` lies in the file
};

struct ElfNote {
  std::string_view owner;
  uint32_t type;
  Bytes contents;
};

class ElfFile {
 public:
  static bool has_magic(Bytes bytes);
  // Fails, saying which part is cut off or damaged, unless every section and segment is whole.
  static Result<ElfFile> parse(Bytes bytes);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<ElfSegment>& segments() const { return segments_; }
  const ElfSection* find_section(std::string_view name) const;

  // The entries of the SHT_SYMTAB or the SHT_DYNSYM table, by index. Empty if there is none.
  Result<std::vector<ElfSymbol>> symbols(uint32_t table_type) const;
  Result<std::vector<ElfNote>> notes() const;

 private:
  Status read_segments(Bytes bytes);
  Status read_sections(Bytes bytes);

  Elf64_Ehdr header_{};
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
};

}  // namespace gantry
