#include <bit>
#include <set>

#include "support/plugin/services.h"
#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

using Devices = Conformance;

template <size_t N>
bool is_text(const char (&field)[N]) {
  return field[0] != '\0' && std::memchr(field, '\0', N) != nullptr;
}

TEST(Table, HasEveryRequiredSlot) {
  const gantry_plugin_table& plugin = *subject().plugin;
  EXPECT_STRNE(plugin.name, "");
  EXPECT_TRUE(plugin.init && plugin.shutdown && plugin.device_info && plugin.image_match);
  EXPECT_TRUE(plugin.device_open && plugin.device_close && plugin.mem_alloc && plugin.mem_free);
  EXPECT_TRUE(plugin.module_load && plugin.module_unload && plugin.module_global);
  EXPECT_TRUE(plugin.kernel_get && plugin.module_phase_kernel && plugin.launch && plugin.copy);
  EXPECT_TRUE(plugin.queue_create && plugin.queue_destroy && plugin.queue_mark);
  EXPECT_TRUE(plugin.queue_poll);
  EXPECT_EQ(plugin.host_pin == nullptr, plugin.host_unpin == nullptr);
  EXPECT_EQ(plugin.module_build_key == nullptr, plugin.module_binary == nullptr);
  EXPECT_EQ(plugin.module_build_key == nullptr, plugin.module_load_binary == nullptr);
  EXPECT_EQ(plugin.event_record != nullptr, plugin.event_import && plugin.event_destroy &&
                                                plugin.event_native && plugin.event_poll &&
                                                plugin.queue_await);
  EXPECT_EQ(plugin.event_create != nullptr, plugin.event_signal && plugin.event_record);
  EXPECT_EQ(plugin.timestamp == nullptr, plugin.time_between == nullptr);
  EXPECT_TRUE(plugin.launch_timed == nullptr || plugin.timestamp != nullptr);
}

TEST(Table, WorksAgainAfterShutdown) {
  subject().plugin->shutdown();
  uint32_t count = 0;
  check(subject().plugin->init(plugin_services(), &count));
  EXPECT_EQ(count, subject().device_count);
  Device device(subject().device_index);
  launch(device.queue(), device.kernel("bump_counter"), {1});
  EXPECT_EQ(device.read(device.global("counter"), 1), Words{43});
}

TEST(Table, DescribesEveryDevice) {
  for (uint32_t index = 0; index < subject().device_count; ++index) {
    gantry_device_info info;
    std::memset(&info, 0xff, sizeof(info));
    check(subject().plugin->device_info(index, &info));
    EXPECT_TRUE(is_text(info.name) && is_text(info.architecture));
    EXPECT_TRUE(is_text(info.vendor) && is_text(info.foreign_runtime));
    EXPECT_NE(std::memchr(info.uuid, '\0', sizeof(info.uuid)), nullptr);
    EXPECT_NE(info.features, UINT32_MAX) << "the plugin left it unset";
    if ((info.features & GANTRY_FEATURE_PREFERS_HOST_MEMORY) != 0) {
      EXPECT_TRUE(info.features & GANTRY_FEATURE_REACHES_HOST_MEMORY);
    }
    if (info.direct_copy_bytes != 0) {
      EXPECT_TRUE(info.features & GANTRY_FEATURE_COPIES_PAGEABLE);
    }
    EXPECT_GT(info.memory_bytes, 0);
    EXPECT_GT(info.compute_units, 0);
    EXPECT_TRUE(std::has_single_bit(info.warp_size));
    EXPECT_GE(info.max_threads_per_block, info.warp_size);
    EXPECT_GE(info.max_grid_threads, info.max_threads_per_block);
    EXPECT_TRUE(info.max_blocks[0] > 0 && info.max_blocks[1] > 0 && info.max_blocks[2] > 0);
    if (info.type == GANTRY_DEVICE_GPU) {
      EXPECT_GT(info.clock_hz, 0);
      EXPECT_GE(info.max_threads_per_unit, info.max_threads_per_block);
      EXPECT_GE(info.max_shared_bytes, 16 * kKiB);
    }
  }
}

TEST_F(Devices, OneIndexOpensAsIndependentDevices) {
  uint64_t* counter = device.global("counter");
  {
    Device again(subject().device_index);
    launch(again.queue(), again.kernel("bump_counter"), {100});
    EXPECT_EQ(again.read(again.global("counter"), 1), Words{142});
  }
  launch(queue, device.kernel("bump_counter"), {1});
  EXPECT_EQ(device.read(counter, 1), Words{43});
}

TEST_F(Devices, NativeHandlesAreStableOrRefused) {
  NEEDS_SLOT(native_handle);
  gantry_queue* exclusive = device.new_queue(GANTRY_QUEUE_EXCLUSIVE);
  for (gantry_native_kind kind :
       {GANTRY_NATIVE_PLATFORM, GANTRY_NATIVE_DEVICE, GANTRY_NATIVE_CONTEXT, GANTRY_NATIVE_QUEUE}) {
    gantry_queue* asked = kind == GANTRY_NATIVE_QUEUE ? exclusive : nullptr;
    void* first = nullptr;
    void* second = nullptr;
    if (int code = code_of(plugin.native_handle(device.handle(), asked, kind, &first))) {
      EXPECT_EQ(code, GANTRY_ERROR_UNSUPPORTED);
      continue;
    }
    check(plugin.native_handle(device.handle(), asked, kind, &second));
    EXPECT_EQ(first, second);
  }
}

TEST_F(Devices, ExclusiveQueuesShareNoNativeQueue) {
  NEEDS_SLOT(native_handle);
  std::set<void*> natives;
  for (int count = 0; count < 6; ++count) {
    gantry_queue* exclusive = device.new_queue(GANTRY_QUEUE_EXCLUSIVE);
    void* native = nullptr;
    if (code_of(plugin.native_handle(device.handle(), exclusive, GANTRY_NATIVE_QUEUE, &native))) {
      CANNOT("the plugin has no native queues");
    }
    EXPECT_TRUE(natives.insert(native).second);
  }
}

// A fault may spoil the whole process, so it is provoked in a child.
TEST_F(Devices, AFaultLosesTheDeviceForGood) {
  if (info.type == GANTRY_DEVICE_CPU) {
    CANNOT("on a CPU, a fault ends the process");
  }
  auto fault = [&] {
    gantry_ticket ticket = launch(queue, device.kernel("trap"), {}, GANTRY_WORK_HOST_WAITS);
    gantry_ticket completed = 0;
    Status outcome;
    alarm(60);
    while (outcome.ok() && completed < ticket) {
      outcome = Status(plugin.queue_wait != nullptr
                           ? plugin.queue_wait(queue, ticket, 1'000'000, &completed)
                           : plugin.queue_poll(queue, &completed));
    }
    bool stays_lost = code_of(plugin.queue_poll(queue, &completed)) == GANTRY_ERROR_DEVICE_LOST;
    fmt::print(stderr, "the outcome: {}\n", outcome.message());
    _exit(outcome.is(GANTRY_ERROR_DEVICE_LOST) && stays_lost ? 0 : 1);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "the outcome: .");
}

}  // namespace
}  // namespace gantry::conformance
