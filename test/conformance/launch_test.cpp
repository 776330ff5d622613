#include <algorithm>
#include <bit>

#include "test/conformance/fixture.h"

#define NEEDS_TIMELY_REFUSALS()                                          \
  if (std::getenv("WRAPPER_PLUGIN") != nullptr) {                        \
    CANNOT("the wrapper may accept work before the plugin has seen it"); \
  }

namespace gantry::conformance {
namespace {

using Launches = Conformance;

TEST_F(Launches, CoverTheGridUpToTheLargestBlock) {
  gantry_kernel* kernel = nullptr;
  gantry_kernel_attributes attributes{};
  check(plugin.kernel_get(device.module(), "add", &kernel, &attributes));
  Words expected = pattern(5000, 1);
  uint64_t* values = device.on_device(expected);
  for (uint32_t wanted : {1U, 33U, UINT32_MAX}) {
    uint32_t threads = std::min(wanted, attributes.max_threads_per_block);
    launch(queue, kernel, {word(values), word(values), 3, expected.size()}, 0,
           {.blocks = {runs_grids() ? 3U : 1U, 1, 1}, .threads = {threads, 1, 1}});
    for (uint64_t& value : expected) {
      value += 3;
    }
    EXPECT_EQ(device.read(values, expected.size()), expected) << threads << " threads";
  }
}

TEST_F(Launches, PassManyArguments) {
  Words expected = pattern(40, 1);
  uint64_t* result = device.allocate(GANTRY_MEMORY_DEVICE, 40);
  Words arguments = expected;
  arguments.insert(arguments.begin(), word(result));
  launch(queue, device.kernel("store_forty"), arguments);
  EXPECT_EQ(device.read(result, 40), expected);
}

TEST_F(Launches, PassArgumentsOfEverySize) {
  NEEDS_GRIDS("every argument has 8 bytes");
  uint64_t* result = device.allocate(GANTRY_MEMORY_DEVICE, 5);
  uint8_t a = 0x81;
  uint16_t b = 0x8002;
  uint32_t c = 0x80000003;
  uint8_t d = 0x84;
  double e = 2.5;
  void* const values[] = {&a, static_cast<void*>(&result), &b, &c, &d, &e};
  const uint32_t sizes[] = {1, 8, 2, 4, 1, 8};
  gantry_launch request{device.kernel("store_mixed"), {1, 1, 1}, {1, 1, 1}, 0, 6, values, sizes};
  gantry_ticket ticket = 0;
  check(plugin.launch(queue, &request, 0, &ticket));
  EXPECT_EQ(device.read(result, 5), (Words{a, b, c, d, std::bit_cast<uint64_t>(e)}));
}

TEST_F(Launches, TakeAStructOfAllParametersOrRefuseIt) {
  NEEDS_TIMELY_REFUSALS();
  uint64_t* cell = device.on_device({5});
  uint64_t parameters[] = {word(cell), word(cell), 10, 1};
  void* const value = parameters;
  const uint32_t size = sizeof(parameters);
  gantry_launch request{device.kernel("add"), {1, 1, 1}, {1, 1, 1}, 0, 1, &value, &size};
  gantry_ticket ticket = 0;
  if (code_of(plugin.launch(queue, &request, 0, &ticket)) != 0) {
    EXPECT_EQ(device.read(cell, 1), Words{5});
    CANNOT("the plugin does not take a struct apart");
  }
  EXPECT_EQ(device.read(cell, 1), Words{15});
}

TEST_F(Launches, HaveThreeDimensions) {
  NEEDS_GRIDS("a kernel is called once");
  constexpr size_t kThreads = 2 * 3 * 4 * 5 * 6 * 7;
  uint64_t* result = device.on_device(Words(kThreads + 1, 0));
  launch(queue, device.kernel("store_shape"), {word(result)}, 0,
         {.blocks = {2, 3, 4}, .threads = {5, 6, 7}});
  Words expected(kThreads, 0x02'05'03'06'04'07);
  expected.push_back(0);
  EXPECT_EQ(device.read(result, kThreads + 1), expected);
}

TEST_F(Launches, GetAllTheSharedMemoryThatTheDeviceReports) {
  NEEDS_GRIDS("there is no shared memory");
  gantry_kernel* kernel = nullptr;
  gantry_kernel_attributes attributes{};
  check(plugin.kernel_get(device.module(), "reverse", &kernel, &attributes));
  for (uint32_t bytes : {8U, 4000U, info.max_shared_bytes - attributes.static_shared_bytes}) {
    Words expected = pattern(bytes / 8, 1);
    uint64_t* values = device.on_device(expected);
    launch(queue, kernel, {word(values), expected.size()}, 0,
           {.threads = {128, 1, 1}, .dynamic_shared_bytes = bytes});
    std::ranges::reverse(expected);
    EXPECT_TRUE(device.read(values, expected.size()) == expected) << bytes << " bytes";
  }
}

TEST_F(Launches, ARefusedLaunchSubmitsNothing) {
  NEEDS_GRIDS("there is no shared memory to ask too much of");
  NEEDS_TIMELY_REFUSALS();
  uint64_t* values = device.on_device({1, 2});
  EXPECT_THROW(launch(queue, device.kernel("reverse"), {word(values), 2}, 0,
                      {.threads = {128, 1, 1}, .dynamic_shared_bytes = info.max_shared_bytes + 8}),
               std::runtime_error);
  EXPECT_EQ(device.read(values, 2), (Words{1, 2}));
}

TEST_F(Launches, RecursionHasSomeStackOrIsRefusedByName) {
  NEEDS_GRIDS("kernels use the thread's stack");
  gantry_kernel* kernel = nullptr;
  gantry_kernel_attributes attributes{};
  const Status found(plugin.kernel_get(device.module(), "recurse", &kernel, &attributes));
  if (found.is(GANTRY_ERROR_UNSUPPORTED)) {
    EXPECT_NE(found.message().find("sum_down_from"), std::string_view::npos) << found.message();
    return;
  }
  uint64_t* result = device.allocate(GANTRY_MEMORY_DEVICE, 1);
  launch(queue, device.kernel("recurse"), {word(result), 1});
  EXPECT_EQ(device.read(result, 1), Words{1});
}

TEST_F(Launches, TheStackLimitAllowsDeepRecursion) {
  NEEDS_GRIDS("kernels use the thread's stack");
  NEEDS_SLOT(device_limit);
  check(plugin.device_limit(device.handle(), GANTRY_LIMIT_STACK_BYTES, 32 * kKiB));
  uint64_t* result = device.allocate(GANTRY_MEMORY_DEVICE, 70);
  launch(queue, device.kernel("recurse"), {word(result), 80}, 0, {.threads = {70, 1, 1}});
  EXPECT_EQ(device.read(result, 70), Words(70, 80 * 81 / 2));
}

}  // namespace
}  // namespace gantry::conformance
