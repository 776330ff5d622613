#include "support/system/imports.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/bytes.h"
#include "support/plugin/exit_handlers.h"

namespace gantry {
namespace {

constexpr pid_t kNoProcess = -7;

pid_t no_process() {
  return kNoProcess;
}

TEST(TemporaryImports, RedirectOneFunctionUntilTheyEnd) {
  const auto here = reinterpret_cast<uintptr_t>(no_process);
  {
    const TemporaryImport redirected(here, "getppid", here);
    const TemporaryImport not_imported(here, "no_such_function", here);
    const TemporaryImport in_no_object(kFirstPageEnd, "getpid", here);
    EXPECT_EQ(getppid(), kNoProcess);
    EXPECT_NE(getpid(), kNoProcess);
  }
  EXPECT_NE(getppid(), kNoProcess);
}

TEST(ExitHandlers, RunOnceAndNewestFirst) {
  static std::string order;
  auto note = [](void* letter) { order += static_cast<char>(as_address(letter)); };
  keep_exit_handler(note, as_pointer('a'), nullptr);
  keep_exit_handler(note, as_pointer('b'), as_pointer(100));
  keep_exit_handler(note, as_pointer('c'), as_pointer(200));
  run_exit_handlers({100, 200});
  EXPECT_EQ(order, "b");
  run_exit_handlers();
  EXPECT_EQ(order, "bca");
}

}  // namespace
}  // namespace gantry
