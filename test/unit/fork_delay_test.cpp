#include "support/system/fork.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <thread>

namespace gantry {
namespace {

bool is_set_in_a_child(const std::atomic<bool>& flag) {
  const pid_t child = fork();
  if (child == 0) {
    _exit(flag ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(ForkDelay, AForkWaitsForTheOutermostDelayOfAnotherThread) {
  std::latch started(1);
  std::atomic<bool> finished = false;
  const std::jthread loader([&] {
    const ForkDelay outer;
    {
      const ForkDelay inner;
    }
    started.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    finished = true;
  });
  started.wait();
  const ForkDelay own;
  EXPECT_TRUE(is_set_in_a_child(finished));
}

TEST(ForkDelay, AForkGoesAheadOfAThreadThatWaitsForIt) {
  std::latch started(1);
  std::latch forked(1);
  std::atomic<bool> finished = false;
  const std::jthread loader([&] {
    const ForkDelay delay;
    started.count_down();
    forked.wait();
    finished = true;
  });
  started.wait();
  EXPECT_FALSE(is_set_in_a_child(finished));
  forked.count_down();
}

}  // namespace
}  // namespace gantry
