// Kernels give the right answers.
#include <algorithm>
#include <climits>
#include <cmath>
#include <ctime>
#include <numeric>

#include "simulators/common/report.h"
#include "test/simulator/level_zero/session.h"

namespace gantry::sim::test {
namespace {

void numbers_work_items() {
  Session s;
  uint32_t* ids = s.host_memory(6 * 2 * 2 * sizeof(uint32_t));
  Kernel kernel = s.kernel("store_ids", {ids});
  MUST(zeKernelSetGroupSize(kernel, 3, 2, 1));
  ze_group_count_t groups{2, 1, 2};
  Event done = s.new_event();
  MUST(zeCommandListAppendLaunchKernel(s.list, kernel, &groups, done, 0, nullptr));
  wait_for(done);
  for (uint32_t place = 0; place < 24; ++place) {
    uint32_t x = place % 6;
    MUST(ids[place] == place / 12 * 1000 + x / 3 * 100 + place / 6 % 2 * 10 + x % 3);
  }
}

void gives_each_group_its_own_memory() {
  constexpr uint32_t kGroups = 9;
  Session s;
  uint32_t* values = s.host_memory(kGroups * kBytes);
  std::iota(values, values + kGroups * kCount, 0);
  wait_for(s.launch(s.kernel("reverse", {values, {nullptr, kBytes}, 0}, kCount), kGroups));
  for (uint32_t place = 0; place < kGroups * kCount; ++place) {
    MUST(values[place] == (place ^ (kCount - 1)));
  }
}

void passes_a_spin_lock_round() {
  Session s;
  uint32_t* state = s.shared_memory();
  uint32_t* order = s.host_memory(4096 * sizeof(uint32_t));
  wait_for(s.launch(s.kernel("count_under_lock", {state, state + 1, order}, 1024), 4));
  MUST(state[1] == 4096);
  std::sort(order, order + 4096);
  MUST(std::adjacent_find(order, order + 4096) == order + 4096);
}

void starts_the_groups_that_others_wait_for() {
  Session s;
  uint32_t* arrived = s.shared_memory();
  wait_for(s.launch(s.kernel("meet_other_groups", {arrived}), 40));
  MUST(*arrived == 40);
}

void spins_on_host_memory_cheaply() {
  Session s;
  volatile uint32_t* flags = s.host_memory();
  Event done = s.launch(s.kernel("handshake", {flags}));
  while (flags[0] == 0) {
    usleep(1000);
  }
  uint32_t* other = s.host_memory();
  wait_for(s.fill(other, 3));
  MUST(other[0] == 3);
  std::clock_t before = std::clock();
  MUST(zeEventHostSynchronize(done, 400'000'000) == ZE_RESULT_NOT_READY);
  MUST(std::clock() - before < CLOCKS_PER_SEC / 5);
  flags[1] = 1;
  wait_for(done);
}

void combines_across_groups() {
  Session s;
  auto* results = reinterpret_cast<int*>(s.host_memory(6 * kBytes));
  wait_for(s.launch(s.kernel("collectives", {results}, 40)));
  for (int own = 0; own < 40; ++own, results += 6) {
    int first = own / 16 * 16;
    int lanes = std::min(16, 40 - first);
    MUST(results[0] == lanes * first + lanes * (lanes - 1) / 2);
    MUST(results[1] == (own ^ 1));
    MUST(results[2] == (own == 0 ? INT_MIN : own - 6));
    MUST(results[3] == 780);
    MUST(results[4] == first + 3);
    MUST(results[5] == (own % 2 == 0 ? 0 : 0x2222 & ((1 << lanes) - 1)));
  }
}

void computes_opencl_functions() {
  Session s;
  s.load("maths");
  auto* reals = reinterpret_cast<double*>(s.host_memory());
  auto* floats = reinterpret_cast<float*>(s.host_memory());
  auto* integers = reinterpret_cast<int*>(s.host_memory());
  const double x = reals[0] = 0.75;
  floats[0] = 6.25F;
  integers[0] = 13;
  wait_for(s.launch(s.kernel("maths", {reals, floats, integers})));
  auto is_near = [](double a, double b) { return std::fabs(a - b) < 1e-15; };
  MUST(is_near(reals[1], 0.6816387600233341));
  MUST(is_near(reals[2], 0.8059274488676564));
  MUST(is_near(reals[3], 0.7111556336535151));
  MUST(reals[4] == x && integers[1] == 6);
  MUST(reals[5] == 0 && reals[6] == 0);
  MUST(is_near(reals[7], -0.9085602964160698));
  MUST(floats[1] == 518.012825F);
  MUST(floats[2] == std::nextafter(6.25F, 9.0F));
  MUST(floats[3] == 0.25F && floats[4] == 6 && floats[5] == 0.4F);
  MUST(integers[2] == 28 && integers[3] == -4 && integers[4] == 0x40000003);
  MUST(integers[5] == 1 && integers[6] == INT_MAX);
}

void gives_each_module_its_own_variables() {
  Session s;
  uint32_t* result = s.host_memory();
  for (int loads = 0; loads < 2; ++loads) {
    s.load("kernels");
    void* counter = nullptr;
    size_t bytes = 0;
    MUST(zeModuleGetGlobalPointer(s.module, "counter", &bytes, &counter));
    MUST(bytes == 4);
    Kernel bump = s.kernel("bump", {result});
    wait_for(s.launch(bump));
    MUST(*result == 42 + 8);
    *result = 100;
    wait_for(s.launch(bump, 1, s.copy(counter, result, 4)));
    MUST(*result == 100 + 9);
    MUST(zeModuleGetGlobalPointer(s.module, "hidden", &bytes, &counter) ==
         ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  }
  s.load("kernels", "-ze-take-global-address");
  MUST(zeModuleGetGlobalPointer(s.module, "hidden", nullptr, nullptr) ==
       ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
}

void calls_through_pointers() {
  Session s;
  s.load("function_pointers");
  uint32_t* value = s.host_memory();
  *value = 3;
  wait_for(s.launch(s.kernel("apply", {value, 1, uint64_t{0}})));
  wait_for(s.launch(s.kernel("apply", {value, 0, uint64_t{0}})));
  MUST(*value == 18);
}

// The other device goes on, and all that the lost one used can be given back.
void loses_one_device(const char* module, const char* name,
                      std::initializer_list<Argument> arguments) {
  Session s;
  s.load(module);
  Kernel kernel = s.kernel(name, arguments);
  uint32_t* memory = s.device_memory();
  Event done = s.fill(memory, 1, s.launch(kernel));
  MUST(zeEventHostSynchronize(done, kForever) == ZE_RESULT_ERROR_DEVICE_LOST);
  MUST(zeEventQueryStatus(done) == ZE_RESULT_ERROR_DEVICE_LOST);
  MUST(zeDeviceGetStatus(s.device) == ZE_RESULT_ERROR_DEVICE_LOST);
  MUST(zeCommandListAppendBarrier(s.list, nullptr, 0, nullptr) == ZE_RESULT_ERROR_DEVICE_LOST);
  MUST(zeMemFree(s.context, memory));
  MUST(zeKernelDestroy(kernel));
  MUST(zeCommandListDestroy(s.list));
  Session other(1);
  wait_for(other.fill(other.device_memory(), 1));
}

TEST(ExecutorDeathTest, NumbersWorkItems) {
  EXPECT_PLAYS("^$", numbers_work_items());
}

TEST(ExecutorDeathTest, GivesEachGroupItsOwnMemory) {
  EXPECT_PLAYS("^$", gives_each_group_its_own_memory());
}

TEST(ExecutorDeathTest, PassesASpinLockRound) {
  EXPECT_PLAYS("^$", passes_a_spin_lock_round());
}

TEST(ExecutorDeathTest, StartsTheGroupsThatOthersWaitFor) {
  EXPECT_PLAYS("^$", starts_the_groups_that_others_wait_for());
}

TEST(ExecutorDeathTest, SpinsOnHostMemoryCheaply) {
  EXPECT_PLAYS("^$", spins_on_host_memory_cheaply());
}

TEST(ExecutorDeathTest, CombinesAcrossGroups) {
  EXPECT_PLAYS("^$", combines_across_groups());
}

TEST(ExecutorDeathTest, ComputesOpenClFunctions) {
  EXPECT_PLAYS("^$", computes_opencl_functions());
}

TEST(ExecutorDeathTest, GivesEachModuleItsOwnVariables) {
  EXPECT_PLAYS("^$", gives_each_module_its_own_variables());
}

TEST(ExecutorDeathTest, CallsThroughPointers) {
  EXPECT_PLAYS("^$", calls_through_pointers());
}

TEST(ExecutorDeathTest, ATrapLosesTheDevice) {
  EXPECT_PLAYS("^gantry-sim: device 0 is lost: kernel 'trap' .* reached OpUnreachable\n$",
               loses_one_device("function_pointers", "trap", {}));
}

TEST(ExecutorDeathTest, ANullPointerLosesTheDevice) {
  EXPECT_PLAYS("^gantry-sim: device 0 is lost: .* at address 0x8\n$",
               loses_one_device("kernels", "store_at", {uint64_t{0}, uint64_t{8}}));
}

TEST(ExecutorDeathTest, PrintsWhenTheKernelsOwnEventIsWaitedFor) {
  EXPECT_PLAYS("^not yet\n  -12\\|ab  \\|0x10000000000\\|2.50\\|z\\|100%\n$", {
    Session s;
    Event printed = s.launch(s.kernel("greet", {-12}));
    wait_for(s.fill(s.device_memory(), 1, printed));
    std::fputs("not yet\n", stderr);
    wait_for(printed);
  });
}

TEST(ExecutorDeathTest, NamesABuiltInThatItLacks) {
  EXPECT_EXIT(play([] { Session().load("unknown_builtin"); }),
              testing::ExitedWithCode(kStoppedStatus),
              "built-ins that the simulator lacks: 'ocl_length'");
}

}  // namespace
}  // namespace gantry::sim::test
