#include "support/system/child.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>

#include "support/file.h"

namespace gantry {
namespace {

ChildOutcome shell(const std::string& script, const ChildOptions& options) {
  Result<ChildOutcome> outcome = run_child({"/bin/sh", "-c", script}, options);
  return outcome.ok() ? *outcome : ChildOutcome{.output = std::string(outcome.status().message())};
}

TEST(Children, HaveTheStreamsThatWereAskedFor) {
  const std::string script = "read word; echo $word; echo wrong >&2; exit 3";
  const ChildOutcome apart = shell(script, {.input = "in\n", .errors = ChildErrors::kCaptured});
  EXPECT_EQ(apart.output, "in\n");
  EXPECT_EQ(apart.errors, "wrong\n");
  EXPECT_EQ(apart.describe_end(), "it exited with status 3");
  EXPECT_EQ(shell(script, {.input = "in\n", .errors = ChildErrors::kInOutput}).output,
            "in\nwrong\n");
}

TEST(Children, InheritOnlyWhatWasAskedFor) {
  auto ask_each = [] {
    setenv("OURS", "variable", 1);
    setenv("LD_PRELOAD", "", 1);
    signal(SIGHUP, SIG_IGN);
    const File open_file(open("/dev/null", O_RDONLY));
    const std::string script = fmt::format(
        "printf '%s ' $OURS ${{LD_PRELOAD+preload}}; [ -e /dev/fd/{} ] && printf 'file '; "
        "kill -HUP $$; printf ignored",
        open_file.get());
    for (const ChildInherits inherits :
         {ChildInherits::kNothing, ChildInherits::kEnvironment, ChildInherits::kEverything}) {
      fmt::print(stderr, "<{}>", shell(script, {.inherits = inherits}).output);
    }
    _exit(0);
  };
  EXPECT_EXIT(ask_each(), testing::ExitedWithCode(0),
              "< ><variable ><variable preload file ignored>");
}

TEST(Children, AreWaitedForThoughTheirStatusIsLost) {
  auto run = [] {
    signal(SIGCHLD, SIG_IGN);
    const ChildOutcome outcome = shell("sleep 0.05; echo late", {});
    _exit(!outcome.wait_status && outcome.output == "late\n" ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace gantry
