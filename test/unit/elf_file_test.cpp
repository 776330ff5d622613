#include "support/images/elf_file.h"

#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <random>

namespace gantry {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;

// A small ELF file that every Linux machine has.
std::string sample() {
  std::ifstream file("/bin/true", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(ElfFile, ReadsSectionsSymbolsAndNotes) {
  std::string file = sample();
  Result<ElfFile> elf = ElfFile::parse(as_bytes(file.data(), file.size()));
  ASSERT_TRUE(elf.ok()) << elf.status().message();
  EXPECT_NE(elf->find_section(".text"), nullptr);
  EXPECT_EQ(elf->find_section(".absent"), nullptr);
  EXPECT_THAT(*elf->symbols(SHT_DYNSYM), Contains(Field(&ElfSymbol::name, "__libc_start_main")));
  EXPECT_THAT(*elf->notes(), Contains(Field(&ElfNote::owner, "GNU")));
}

TEST(ElfFile, NamesTruncation) {
  std::string file = sample();
  for (size_t size = SELFMAG; size < file.size(); size += 97) {
    Result<ElfFile> elf = ElfFile::parse(as_bytes(file.data(), size));
    ASSERT_THAT(std::string(elf.status().message()), HasSubstr("truncated")) << size;
  }
}

TEST(ElfFile, StaysInsideADamagedFile) {
  const std::string original = sample();
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string file = original;
    // The tables lie at the two ends.
    file[random() % 1024] = static_cast<char>(random());
    file[file.size() - 1 - random() % 2048] = static_cast<char>(random());
    Result<ElfFile> elf = ElfFile::parse(as_bytes(file.data(), file.size()));
    if (!elf.ok()) {
      continue;
    }
    ++accepted;
    Result<std::vector<ElfSymbol>> symbols = elf->symbols(SHT_DYNSYM);
    for (size_t i = 0; symbols.ok() && i < symbols->size(); ++i) {
      std::string_view name = (*symbols)[i].name;
      ASSERT_GE(name.data(), file.data());
      ASSERT_LT(name.data() + name.size(), file.data() + file.size());
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, 2000);
}

}  // namespace
}  // namespace gantry
