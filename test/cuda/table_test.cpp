// The CUDA plugin's table, over the stand-in driver.
#include <gmock/gmock.h>

#include <fstream>
#include <functional>
#include <sstream>

#include "support/images/spills.h"
#include "support/plugin/services.h"
#include "support/system/shared_library.h"
#include "test/cuda/application.h"

namespace gantry {
namespace {

using namespace application;
using testing::HasSubstr;
using testing::StartsWith;

#define EXPECT_OK(call) EXPECT_EQ(std::string(Status(call).message()), "")

std::string read_file(const char* path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

Result<const gantry_plugin_table*> start_plugin() {
  GANTRY_ASSIGN(const SharedLibrary library, SharedLibrary::open(PLUGIN));
  decltype(&gantry_plugin) entry = nullptr;
  GANTRY_TRY(library.bind("gantry_plugin", entry));
  uint32_t count = 0;
  GANTRY_TRY(entry()->init(plugin_services(), &count));
  return entry();
}

// Card 1 with one object of each kind.
class CudaTable : public testing::Test {
 protected:
  using Call = std::pair<const char*, std::function<gantry_status()>>;

  void SetUp() override {
    static const Result<const gantry_plugin_table*> started = start_plugin();
    ASSERT_TRUE(started.ok()) << started.status().message();
    plugin = *started;
    cuCtxSetCurrent(nullptr);
    EXPECT_OK(plugin->device_open(0, 0, &other));
    EXPECT_OK(plugin->device_open(1, 1, &device));
    EXPECT_OK(plugin->queue_create(device, GANTRY_QUEUE_EXCLUSIVE, &queue));
    EXPECT_OK(plugin->mem_alloc(device, GANTRY_MEMORY_DEVICE, kBytes, 8, &block));
    EXPECT_OK(plugin->mem_alloc(device, GANTRY_MEMORY_PINNED, kBytes, 8, &pinned));
    EXPECT_OK(plugin->module_load(device, image.data(), image.size(), &module));
    EXPECT_OK(plugin->kernel_get(module, "add", &kernel, &attributes));
    EXPECT_OK(plugin->event_record(queue, &event, 0, &ticket));
  }

  void TearDown() override {
    if (device != nullptr) {
      plugin->event_destroy(event);
      plugin->queue_destroy(queue);
      EXPECT_OK(plugin->module_unload(module));
      plugin->device_close(device);
      plugin->device_close(other);
    }
    cuDevicePrimaryCtxReset(0);
    cuDevicePrimaryCtxReset(1);
  }

  gantry_status finish() {
    gantry_status status = plugin->queue_mark(queue, GANTRY_WORK_HOST_WAITS, &ticket);
    for (gantry_ticket completed = 0; status == nullptr && completed < ticket;) {
      status = plugin->queue_poll(queue, &completed);
    }
    return status;
  }

  // Every slot that reaches the driver through the device, in an order in which all succeed.
  std::vector<Call> calls() {
    // NOLINTNEXTLINE(bugprone-macro-parentheses): `slot` is a member's name.
#define CALL(slot, ...) Call(#slot, [this] { return plugin->slot(__VA_ARGS__); })
    return {
        CALL(device_limit, device, GANTRY_LIMIT_STACK_BYTES, 4096),
        CALL(mem_alloc, device, GANTRY_MEMORY_COHERENT, 64, 8, &address),
        CALL(mem_free, device, GANTRY_MEMORY_COHERENT, address),
        CALL(mem_alloc, device, GANTRY_MEMORY_SHARED, 64, 8, &address),
        CALL(mem_free, device, GANTRY_MEMORY_SHARED, address),
        CALL(mem_available, device, &number),
        CALL(host_pin, device, pageable.data(), 64, &address),
        CALL(pointer_info, device, pageable.data(), &pointer),
        CALL(host_unpin, device, pageable.data()),
        CALL(peer_enable, device, other),
        CALL(module_load, device, image.data(), image.size(), &second_module),
        CALL(module_global, module, "counter", &address, &number),
        CALL(module_phase_kernel, module, GANTRY_MODULE_CONSTRUCT, &request.kernel),
        CALL(kernel_get, module, "add", &kernel, &attributes),
        CALL(kernel_occupancy, kernel, 32, 0, &attributes.registers),
        CALL(queue_create, device, 0, &second_queue),
        Call("launch",
             [this] {
               request.kernel = kernel;
               return plugin->launch(queue, &request, 0, &ticket);
             }),
        Call("copy",
             [this] {
               const gantry_copy copy = {GANTRY_HOST_TO_DEVICE, block, pinned, kBytes};
               return plugin->copy(queue, &copy, GANTRY_WORK_HOST_WAITS, &ticket);
             }),
        CALL(timestamp, queue, 0, 0, &ticket),
        CALL(fill, queue, block, 1, 64, 0, &ticket),
        CALL(timestamp, queue, 1, 0, &ticket),
        CALL(launch_timed, queue, &request, 2, 3, 0, &ticket),
        CALL(queue_await, queue, event, 0, &ticket),
        Call("queue_mark and queue_poll", [this] { return finish(); }),
        CALL(time_between, queue, 0, 1, &number),
        CALL(event_poll, event, &flag),
        CALL(event_record, queue, &second_event, 0, &ticket),
        CALL(native_handle, device, queue, GANTRY_NATIVE_QUEUE, &address),
        CALL(queue_adopt, device, address, &second_queue),
    };
#undef CALL
  }

  void expect_each_call_to_report_the_reset() {
    for (const auto& [name, call] : calls()) {
      const Status status(call());
      EXPECT_EQ(status.code(), GANTRY_ERROR_DEVICE_LOST) << name;
      EXPECT_THAT(std::string(status.message()), HasSubstr("cudaDeviceReset")) << name;
    }
  }

  // Long enough for a copy to be marked by an event.
  static constexpr size_t kBytes = 1 << 20;
  const std::string image = read_file(IMAGE);
  std::vector<char> pageable = std::vector<char>(kBytes);
  const gantry_plugin_table* plugin = nullptr;
  gantry_device *device = nullptr, *other = nullptr;
  gantry_queue *queue = nullptr, *second_queue = nullptr;
  gantry_module *module = nullptr, *second_module = nullptr;
  gantry_event *event = nullptr, *second_event = nullptr;
  gantry_kernel* kernel = nullptr;
  void *block = nullptr, *pinned = nullptr, *address = nullptr;

  // What the calls answer.
  gantry_launch request = {.blocks = {1, 1, 1}, .threads = {1, 1, 1}};
  gantry_kernel_attributes attributes{};
  gantry_pointer_info pointer{};
  gantry_ticket ticket = 0;
  uint64_t number = 0;
  bool flag = false;
};

// Those whose comment in cuda.h says that nothing works afterwards.
std::vector<int> results_that_the_header_calls_fatal() {
  std::vector<int> results;
  std::ifstream header(CUDA_HEADER);
  std::string comment;
  for (std::string word; header >> word;) {
    if (word == "/**") {
      comment.clear();
    } else if (word.starts_with("CUDA_ERROR_") && header >> word && word == "=" && header >> word) {
      if (comment.find("must be terminated") != comment.npos ||
          comment.find("cannot be used anymore") != comment.npos) {
        results.push_back(std::stoi(word));
      }
    } else if (word != "*") {
      comment += word + " ";
    }
  }
  return results;
}

TEST_F(CudaTable, AFatalResultLosesTheDevice) {
  std::vector<int> fatal = results_that_the_header_calls_fatal();
  ASSERT_THAT(fatal, testing::Contains(CUDA_ERROR_ILLEGAL_ADDRESS));
  fatal.insert(fatal.end(), {CUDA_ERROR_CONTEXT_IS_DESTROYED, CUDA_ERROR_DEINITIALIZED,
                             CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE});
  for (const int result : fatal) {
    stand_in::fail_next_call(static_cast<CUresult>(result));
    EXPECT_EQ(Status(plugin->mem_available(device, &number)).code(), GANTRY_ERROR_DEVICE_LOST)
        << result;
  }
  stand_in::fail_next_call(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  EXPECT_EQ(Status(plugin->mem_available(device, &number)).code(), GANTRY_ERROR_FAILED);
}

TEST_F(CudaTable, TheNewestUuidThatTheDriverHasIsUsed) {
  int version = 0;
  cuDriverGetVersion(&version);
  gantry_device_info info{};
  EXPECT_OK(plugin->device_info(1, &info));
  EXPECT_THAT(info.uuid, StartsWith(version >= 11040 ? "GPU-0201" : "GPU-0101"));
}

TEST_F(CudaTable, EveryDriverGivesTimes) {
  EXPECT_OK(plugin->timestamp(queue, 0, 0, &ticket));
  EXPECT_OK(plugin->timestamp(queue, 1, 0, &ticket));
  EXPECT_OK(finish());
  EXPECT_OK(plugin->time_between(queue, 0, 1, &number));
  EXPECT_NEAR(number, 1e6 * stand_in::kEventMilliseconds, 1);
}

bool driver_can_stall() {
  int version = 0;
  cuDriverGetVersion(&version);
  return version >= 11070;
}

TEST_F(CudaTable, AKernelsTimeLeavesOutItsLaunchAndItsEvents) {
  request.kernel = kernel;
  const gantry_copy download = {GANTRY_DEVICE_TO_HOST, pinned, block, 64};
  EXPECT_OK(plugin->copy(queue, &download, 0, &ticket));
  EXPECT_OK(plugin->launch_timed(queue, &request, 0, 1, 0, &ticket));
  EXPECT_OK(finish());
  EXPECT_OK(plugin->time_between(queue, 0, 1, &number));
  const float latency = driver_can_stall() ? 0 : stand_in::kLatencyMilliseconds;
  EXPECT_NEAR(number, 1e6 * (stand_in::kKernelMilliseconds + latency), 1);
  void* stream = nullptr;
  EXPECT_OK(plugin->native_handle(device, queue, GANTRY_NATIVE_QUEUE, &stream));
  cuCtxSetCurrent(primary_context(1));
  EXPECT_EQ(cuStreamQuery(static_cast<CUstream>(stream)), CUDA_SUCCESS) << "it is still stalled";
}

TEST_F(CudaTable, LaunchesThatBlockEndAndAreSoonNotStalled) {
  if (!driver_can_stall()) {
    GTEST_SKIP();
  }
  request.kernel = kernel;
  const int before = stand_in::count_stalls();
  stand_in::make_launches_block(true);
  for (int launch = 0; launch < 20; ++launch) {
    EXPECT_OK(plugin->launch_timed(queue, &request, 0, 1, 0, &ticket));
  }
  stand_in::make_launches_block(false);
  EXPECT_THAT(stand_in::count_stalls() - before, testing::AllOf(testing::Gt(0), testing::Lt(5)));
}

TEST_F(CudaTable, SpillsAreKnownOnlyFromTheLink) {
  EXPECT_FALSE(attributes.knows_spills);
  const std::string linked = image + spills_trailer({{"add", 96}, {"other", 4}});
  EXPECT_OK(plugin->module_load(device, linked.data(), linked.size(), &second_module));
  EXPECT_OK(plugin->kernel_get(second_module, "add", &kernel, &attributes));
  EXPECT_TRUE(attributes.knows_spills);
  EXPECT_EQ(attributes.spill_bytes, 96U);
  EXPECT_OK(plugin->module_unload(second_module));
}

TEST_F(CudaTable, NoCallMovesAThreadWithoutAContextToAnotherCard) {
  cuCtxSetCurrent(nullptr);
  for (const auto& [name, call] : calls()) {
    EXPECT_OK(call()) << name;
    EXPECT_EQ(current_context(), nullptr) << name;
  }
}

TEST_F(CudaTable, NoCallChangesTheApplicationsContext) {
  set_device(0);
  for (const auto& [name, call] : calls()) {
    EXPECT_OK(call()) << name;
    EXPECT_EQ(current_context(), primary_context(0)) << name;
  }
}

TEST_F(CudaTable, EveryCallWorksDuringACaptureAndLeavesItWhole) {
  set_device(1);
  ASSERT_EQ(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL),
            CUDA_SUCCESS);
  for (const auto& [name, call] : calls()) {
    EXPECT_OK(call()) << name;
  }
  CUgraph graph = nullptr;
  EXPECT_EQ(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph), CUDA_SUCCESS);
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  cuThreadExchangeStreamCaptureMode(&mode);
  EXPECT_EQ(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST_F(CudaTable, EveryCallReportsAReset) {
  cuDevicePrimaryCtxReset(1);
  expect_each_call_to_report_the_reset();
}

TEST_F(CudaTable, TheContextThatFollowsAResetIsNotTakenForOurs) {
  cuDevicePrimaryCtxReset(1);
  set_device(1);
  expect_each_call_to_report_the_reset();
}

TEST_F(CudaTable, AWaitReportsAReset) {
  EXPECT_OK(plugin->queue_mark(queue, 0, &ticket));
  cuDevicePrimaryCtxReset(1);
  Status polled;
  for (gantry_ticket completed = 0; polled.ok() && completed < ticket;) {
    polled = Status(plugin->queue_poll(queue, &completed));
  }
  EXPECT_EQ(polled.code(), GANTRY_ERROR_DEVICE_LOST);
}

TEST_F(CudaTable, TheHostKeepsPinnedMemoryAfterAReset) {
  ASSERT_TRUE(is_pinned(pinned));
  static_cast<char*>(pinned)[kBytes - 1] = 7;
  cuDevicePrimaryCtxReset(1);
  EXPECT_EQ(static_cast<volatile char*>(pinned)[kBytes - 1], 7);
}

TEST_F(CudaTable, ACopyFromACardThatWasResetFailsAndLosesNoOther) {
  EXPECT_OK(plugin->mem_alloc(other, GANTRY_MEMORY_DEVICE, 64, 8, &address));
  EXPECT_OK(plugin->peer_enable(device, other));
  cuDevicePrimaryCtxReset(0);
  const gantry_copy copy = {GANTRY_DEVICE_TO_DEVICE, block, address, 64, other};
  EXPECT_EQ(Status(plugin->copy(queue, &copy, 0, &ticket)).code(), GANTRY_ERROR_FAILED);
  EXPECT_OK(finish());
}

TEST_F(CudaTable, ALongerRangeIsNotTakenForPinned) {
  EXPECT_OK(plugin->host_pin(other, pageable.data(), kBytes / 2, &address));
  const Status longer(plugin->host_pin(device, pageable.data(), kBytes, &address));
  EXPECT_THAT(std::string(longer.message()), HasSubstr("another device has locked"));
  EXPECT_OK(plugin->host_unpin(other, pageable.data()));
  EXPECT_FALSE(is_pinned(pageable.data()));
}

TEST_F(CudaTable, ALimitIsNeverLowered) {
  set_device(1);
  size_t bytes = 0;
  for (const auto& [limit, native] : {std::pair(GANTRY_LIMIT_HEAP_BYTES, CU_LIMIT_MALLOC_HEAP_SIZE),
                                      std::pair(GANTRY_LIMIT_STACK_BYTES, CU_LIMIT_STACK_SIZE)}) {
    EXPECT_OK(plugin->device_limit(device, limit, 32 << 20));
    EXPECT_OK(plugin->device_limit(device, limit, 16 << 20));
    cuCtxGetLimit(&bytes, native);
    EXPECT_EQ(bytes, size_t{32} << 20);
  }
}

}  // namespace
}  // namespace gantry
