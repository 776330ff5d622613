// OpenMP's routines on the stand-in driver's two cards. Each test has a process of its own.

#include <iostream>
#include <vector>

#include "test/cuda/application.h"

extern "C" {
void* omp_target_alloc(size_t bytes, int device);
int omp_target_memcpy(void* to, const void* from, size_t bytes, size_t to_offset,
                      size_t from_offset, int to_device, int from_device);
int omp_target_is_accessible(const void* address, size_t bytes, int device);
void* llvm_omp_target_lock_mem(void* address, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void* address, int device);
}

namespace gantry {
namespace {

using namespace application;

constexpr int kHost = 2;

// The new process has `settings` in its environment, and its messages match `pattern`.
void in_new_process(const std::vector<std::pair<const char*, const char*>>& settings,
                    const char* pattern, void (*body)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const auto& [name, value] : settings) {
    setenv(name, value, 1);
  }
  auto run = [&] {
    body();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) {
      std::cerr << result.GetTestPartResult(i);
    }
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), pattern);
  for (const auto& [name, value] : settings) {
    unsetenv(name);
  }
}

void expect_round_trip(int device) {
  const int sent = 42;
  int got = 0;
  void* cell = omp_target_alloc(sizeof sent, device);
  ASSERT_NE(cell, nullptr);
  EXPECT_EQ(omp_target_memcpy(cell, &sent, sizeof sent, 0, 0, device, kHost), 0);
  EXPECT_EQ(omp_target_memcpy(&got, cell, sizeof got, 0, 0, kHost, device), 0);
  EXPECT_EQ(got, sent);
}

TEST(CudaOpenMp, AHeapThatTheDriverWillNotResizeCostsOnlyAWarning) {
  in_new_process({{"LIBOMPTARGET_HEAP_SIZE", "100M"}},
                 "warning: .* keeps its size: LIBOMPTARGET_HEAP_SIZE: cuCtxSetLimit", [] {
                   set_device(0);
                   stand_in::use_heap();
                   expect_round_trip(0);
                 });
}

TEST(CudaOpenMp, ACopyAfterAResetFailsWithTheCause) {
  in_new_process({}, "cudaDeviceReset", [] {
    int value = 1;
    void* cell = omp_target_alloc(sizeof value, 0);
    expect_round_trip(0);
    cuDevicePrimaryCtxReset(0);
    set_device(0);
    EXPECT_NE(omp_target_memcpy(cell, &value, sizeof value, 0, 0, 0, kHost), 0);
    expect_round_trip(1);
  });
}

TEST(CudaOpenMp, AnotherDeviceThanTheDefaultLeavesTheThreadAlone) {
  in_new_process({}, "^$", [] {
    expect_round_trip(1);
    EXPECT_EQ(current_context(), nullptr);
    expect_round_trip(0);
    EXPECT_EQ(current_context(), primary_context(0));
  });
}

TEST(CudaOpenMp, TheDefaultDeviceBecomesCudasToo) {
  in_new_process({{"OMP_DEFAULT_DEVICE", "1"}}, "^$", [] {
    expect_round_trip(1);
    expect_round_trip(0);
    EXPECT_EQ(current_context(), primary_context(1));
  });
}

TEST(CudaOpenMp, TheApplicationsChoiceComesBeforeTheDefaultDevice) {
  in_new_process({{"OMP_DEFAULT_DEVICE", "1"}}, "^$", [] {
    set_device(0);
    expect_round_trip(1);
    EXPECT_EQ(current_context(), primary_context(0));
  });
}

TEST(CudaOpenMp, ARankKeepsTheDeviceThatItNamesForMpi) {
  in_new_process(
      {{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}, {"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", "2"}},
      "^$", [] {
        expect_round_trip(1);
        EXPECT_EQ(current_context(), primary_context(1));
      });
}

TEST(CudaOpenMp, MemoryStaysLockedUntilBothDevicesUnlockIt) {
  in_new_process({}, "^$", [] {
    std::vector<char> whole(1 << 20);
    for (const size_t offset : {0, 5000}) {
      char* const part = whole.data() + offset;
      ASSERT_NE(llvm_omp_target_lock_mem(whole.data(), whole.size(), 0), nullptr);
      ASSERT_EQ(llvm_omp_target_lock_mem(part, 1000, 1), part);
      llvm_omp_target_unlock_mem(whole.data(), 0);
      EXPECT_TRUE(is_pinned(part));
      llvm_omp_target_unlock_mem(part, 1);
      EXPECT_FALSE(is_pinned(part));
    }
  });
}

TEST(CudaOpenMp, ARangeThatOutgrowsAnotherDevicesLockIsRefused) {
  in_new_process({}, "another device has locked", [] {
    std::vector<char> whole(1 << 20);
    ASSERT_NE(llvm_omp_target_lock_mem(whole.data(), 1000, 0), nullptr);
    EXPECT_EQ(llvm_omp_target_lock_mem(whole.data(), whole.size(), 1), nullptr);
    EXPECT_EQ(omp_target_is_accessible(whole.data(), whole.size(), 1), 0);
  });
}

}  // namespace
}  // namespace gantry
