#include "libomptarget/images/program.h"

#include <gtest/gtest.h>

namespace gantry {
namespace {

int variable = 0;
char key = 0;

template <class Entry>
Result<Program> read(const std::vector<Entry>& entries) {
  const Bytes table = std::as_bytes(std::span(entries));
  return Program::read({0, nullptr, table.data(), table.data() + table.size()});
}

void expect_contents(const Result<Program>& program) {
  ASSERT_TRUE(program.ok()) << program.status().message();
  EXPECT_TRUE(program->requires_unified_memory());
  EXPECT_EQ(program->kernels.size(), 1);
  EXPECT_EQ(program->kernels.at(&key), "kernel");
  ASSERT_EQ(program->variables.size(), 1);
  EXPECT_TRUE(program->find_variable_in(AddressRange::of(as_address(&variable) + 3, 1)));
  EXPECT_FALSE(program->find_variable_in(AddressRange::of(as_address(&variable) + 4, 1)));
}

// Seven of these are as long as four of clang 22's, and start with a zero word as those do.
TEST(Program, ReadsClang19EntriesThatLookLikeClang22s) {
  std::vector<abi::Entry19> entries = {
      {nullptr, "", 0, abi::kEntryRequires, abi::kRequiresUnifiedSharedMemory}, {&key, "kernel"}};
  entries.resize(7, {&variable, "variable", sizeof variable});
  expect_contents(read(entries));
}

TEST(Program, ReadsClang22EntriesAndSkipsOtherLanguages) {
  expect_contents(read<abi::Entry22>({
      {0, 1, 2, 0, &variable, "a CUDA kernel"},
      {0, 1, 1, abi::kEntryRequires, nullptr, ".requires", 0, abi::kRequiresUnifiedSharedMemory},
      {0, 1, 1, 0, &key, "kernel"},
      {0, 1, 1, 0, &variable, "variable", sizeof variable},
  }));
}

TEST(Program, ReadsClang19EntriesThatAnEntryOfOursPointsTo) {
  std::vector<abi::Entry19> older = {
      {nullptr, "", 0, abi::kEntryRequires, abi::kRequiresUnifiedSharedMemory}, {&key, "kernel"}};
  expect_contents(read<abi::Entry22>({
      {0, 1, abi::kLanguageOlderTable, 0, older.data(), "", 0, 0, older.data() + older.size()},
      {0, 1, 1, 0, &variable, "variable", sizeof variable},
  }));
}

TEST(Program, RefusesADamagedTable) {
  EXPECT_TRUE(read<abi::Entry19>({}).ok());
  EXPECT_FALSE(read(std::vector<char>(40, 1)).ok());
  EXPECT_FALSE(read<abi::Entry19>({{&key, nullptr}}).ok());
}

TEST(Program, RefusesVariablesThatOverlap) {
  static char bytes[16];
  const Result<Program> program =
      read<abi::Entry19>({{bytes, "outer", 16}, {bytes + 4, "inner", 4}});
  EXPECT_EQ(program.status().message(), "its offload table is damaged: 'outer' overlaps 'inner'");
}

}  // namespace
}  // namespace gantry
