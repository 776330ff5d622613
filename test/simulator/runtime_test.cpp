// What a correct program may count on, and the options that change the machine.
//
// The simulator reads its options once, so each test runs in a process of its own.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <set>
#include <thread>

#include "simulators/common/random.h"
#include "test/simulator/expressions.h"
#include "test/simulator/session.h"

namespace gantry::sim::test {
namespace {

using namespace std::chrono_literals;

constexpr int kMemoryAvailable = 0xA015;
constexpr int kTimestampFrequency = 0xA016;
constexpr int kMemoryProperties = 0xA114;
constexpr uint32_t kCoarseGrained = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;

// Shows the failures of a test's own process, where GoogleTest is silent.
[[noreturn]] void run_and_exit(void (*body)()) {
  body();
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) {
    std::cerr << result.GetTestPartResult(part);
  }
  std::exit(result.Failed() ? 1 : 0);
}

// Defines a test that must end with status 0, having written `output` to stderr.
#define ISOLATED_TEST(name, output)                                      \
  void name();                                                           \
  TEST(RuntimeDeathTest, name) {                                         \
    EXPECT_EXIT(run_and_exit(name), testing::ExitedWithCode(0), output); \
  }                                                                      \
  void name()

template <class T>
T agent_info(hsa_agent_t agent, int attribute) {
  T value{};
  must(hsa_agent_get_info(agent, static_cast<hsa_agent_info_t>(attribute), &value));
  return value;
}

std::string isa_name(hsa_agent_t gpu) {
  std::array<char, 100> name{};
  must(hsa_isa_get_info_alt(agent_info<hsa_isa_t>(gpu, HSA_AGENT_INFO_ISA), HSA_ISA_INFO_NAME,
                            name.data()));
  return name.data();
}

hsa_status_t load(const Session& s, const std::string& image) {
  hsa_code_object_reader_t reader{};
  hsa_executable_t executable{};
  must(hsa_code_object_reader_create_from_memory(image.data(), image.size(), &reader));
  must(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, "",
                                 &executable));
  hsa_status_t status =
      hsa_executable_load_agent_code_object(executable, s.gpus[0], reader, "", nullptr);
  must(hsa_executable_destroy(executable));
  must(hsa_code_object_reader_destroy(reader));
  return status;
}

int await_queue_error(const Session& s) {
  s.wait(s.queue_error);
  return -hsa_signal_load_relaxed(s.queue_error);
}

// Random bits, small integers, extremes, and reals that are near each other or special.
uint64_t interesting_bits(Random& random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kSpecial{0.0, -0.0, 0.5, 1.0, -2.5, kInfinity, -kInfinity, 1e-40, 1e-310};
  double real = random.one_in(4) ? kSpecial[random.below(kSpecial.size())]
                                 : std::ldexp(static_cast<int64_t>(random.next()),
                                              -static_cast<int>(random.below(70)));
  switch (random.below(6)) {
    case 0:
      return uint64_t{random.below(20)} - 10;
    case 1:
      return (uint64_t{1} << random.below(64)) - random.below(2);
    case 2:
      return std::bit_cast<uint64_t>(real);
    case 3:
      return random.next() << 32 | std::bit_cast<uint32_t>(static_cast<float>(real));
    default:
      return random.next();
  }
}

void compare_with_host(const std::string& image) {
  // Not a multiple of 64, so that one wave has few lanes.
  constexpr size_t kItems = 2051;
  Session s(image);
  auto* inputs = reinterpret_cast<uint64_t*>(s.host_buffer(kItems * kInputCount * 8));
  auto* results = reinterpret_cast<uint64_t*>(s.host_buffer(kItems * kResultCount * 8));
  Random random(1, 0);
  std::generate_n(inputs, kItems * kInputCount, [&] { return interesting_bits(random); });
  auto packet = s.dispatch("evaluate", {results, inputs});
  packet.grid_size_x = kItems;
  s.wait(s.submit(packet));
  std::set<size_t> reported;
  for (size_t item = 0; item < kItems; ++item, inputs += kInputCount, results += kResultCount) {
    std::array<uint64_t, kResultCount> expected{};
    evaluate_on_host(inputs, expected.data());
    for (size_t index = 0; index < expected.size(); ++index) {
      if (results[index] != expected[index] && reported.insert(index).second) {
        ADD_FAILURE() << image << ", expression " << index << std::hex << " of " << inputs[0]
                      << ", " << inputs[1] << ", " << inputs[2] << ": " << results[index]
                      << ", not " << expected[index];
      }
    }
  }
}

ISOLATED_TEST(Gfx90aComputesWhatTheHostDoes, "^$") {
  compare_with_host("gfx90a-O2");
  compare_with_host("gfx90a-O0");
}

ISOLATED_TEST(Gfx942ComputesWhatTheHostDoes, "^$") {
  set_option("ARCH", "gfx942");
  compare_with_host("gfx942-O2");
  compare_with_host("gfx942-O0");
}

ISOLATED_TEST(Gfx1100ComputesWhatTheHostDoes, "^$") {
  set_option("ARCH", "gfx1100");
  compare_with_host("gfx1100-O2");
  compare_with_host("gfx1100-O0");
  compare_with_host("gfx1100-wave64");
}

ISOLATED_TEST(Gfx1100HasWavesOf32AndKeepsXnackOff, "^$") {
  set_option("ARCH", "gfx1100,gfx90a");
  setenv("HSA_XNACK", "1", 1);
  Session s("gfx1100-O2");
  EXPECT_EQ(isa_name(s.gpus[0]), "amdgcn-amd-amdhsa--gfx1100");
  EXPECT_EQ(isa_name(s.gpus[1]), "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-");
  EXPECT_EQ(agent_info<uint32_t>(s.gpus[0], HSA_AGENT_INFO_WAVEFRONT_SIZE), 32);
}

ISOLATED_TEST(Gfx942DropsNoAtomic, "^$") {
  set_option("ARCH", "gfx942");
  Session s("gfx942-O2");
  uint32_t* bits = s.host_buffer();
  s.run("set_bit", {bits});
  EXPECT_EQ(*bits, 1);
}

ISOLATED_TEST(RelocatesAndInitializesVariables, "^$") {
  Session s;
  uint32_t* result = s.host_buffer();
  s.run("read_variable", {result});
  EXPECT_EQ(*result, 42);
}

ISOLATED_TEST(BarrierHoldsWavesTogether, "^$") {
  Session s;
  uint32_t* result = s.host_buffer(1024);
  auto packet = s.dispatch("reverse_through_lds", {result});
  packet.grid_size_x = packet.workgroup_size_x = 256;
  s.wait(s.submit(packet));
  for (uint32_t index = 0; index < 256; ++index) {
    ASSERT_EQ(result[index], 255 - index);
  }
}

ISOLATED_TEST(CoversAGridWithPartialGroupsOnce, "^$") {
  Session s;
  uint32_t* marks = s.host_buffer(512 * 4);
  auto packet = s.dispatch("mark_position", {marks});
  packet.setup = 3;
  std::tie(packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z) =
      std::tuple(4, 3, 2);
  std::tie(packet.grid_size_x, packet.grid_size_y, packet.grid_size_z) = std::tuple(7, 8, 5);
  s.wait(s.submit(packet));
  for (uint32_t index = 0; index < 512; ++index) {
    ASSERT_EQ(marks[index], index % 8 < 7 && index / 64 < 5 ? 1 : 0) << index;
  }
}

ISOLATED_TEST(KernelsOnTwoQueuesRunTogether, "^$") {
  Session s;
  uint32_t* flags = s.device_buffer();
  must(hsa_amd_memory_fill(flags, 0, 2));
  hsa_signal_t first = s.submit(s.dispatch("handshake", {flags, flags + 1}));
  s.wait(s.submit(s.dispatch("handshake", {flags + 1, flags}), s.new_queue()));
  s.wait(first);
}

ISOLATED_TEST(KernelsWithoutTheBarrierBitOverlap, "^$") {
  Session s;
  uint32_t* flags = s.host_buffer();
  s.submit(s.dispatch("handshake", {flags, flags + 1}));
  s.wait(s.submit(s.dispatch("handshake", {flags + 1, flags}, {false})));
}

ISOLATED_TEST(GroupsThatFitTheDeviceCanMeet, "^$") {
  Session s;
  auto packet = s.dispatch("meet", {s.host_buffer(), nullptr, 16 * 64});
  packet.grid_size_x = 16 * 64;
  s.wait(s.submit(packet));
}

ISOLATED_TEST(KernelAndHostSeeEachOtherWithoutAWait, "^$") {
  Session s;
  uint32_t* flags = s.host_buffer();
  hsa_signal_t done = s.submit(s.dispatch("handshake", {flags, flags + 1}));
  while (__atomic_load_n(flags, __ATOMIC_SEQ_CST) == 0) {
    std::this_thread::yield();
  }
  EXPECT_EQ(hsa_signal_load_scacquire(done), 1);
  __atomic_store_n(flags + 1, 1, __ATOMIC_SEQ_CST);
  s.wait(done);
}

ISOLATED_TEST(RealtimeCounterRunsAtTheReportedFrequency, "^$") {
  Session s;
  auto* ticks = reinterpret_cast<uint64_t*>(s.host_buffer());
  auto start = std::chrono::steady_clock::now();
  s.run("read_clock", {ticks});
  std::this_thread::sleep_for(50ms);
  s.run("read_clock", {ticks + 1});
  std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - start;
  double on_device = static_cast<double>(ticks[1] - ticks[0]) /
                     agent_info<uint64_t>(s.gpus[0], kTimestampFrequency);
  EXPECT_GE(on_device, 0.05);
  EXPECT_LE(on_device, on_host.count());
}

ISOLATED_TEST(IdleThreadsSleep, "^$") {
  Session s;
  s.run("fill", {s.device_buffer()});
  s.copy(s.device_buffer(), s.host_buffer(), {s.block_queue()});
  std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 100);
}

ISOLATED_TEST(WorksFromAnExitHandler, "^$") {
  // Registered before libLLVM is opened, so it runs after libLLVM's own destructors.
  std::atexit([] {
    Session late;
    uint32_t* result = late.host_buffer();
    late.run("read_variable", {result});
    must_hold(*result == 42);
  });
  Session().run("index_lds", {});
}

ISOLATED_TEST(SharesAProcessWithBothVersionsOfLlvm, "^$") {
  ASSERT_NE(dlopen("libLLVM.so.22.1", RTLD_NOW | RTLD_GLOBAL), nullptr);
  compare_with_host("gfx90a-O2");
  EXPECT_EQ(dlopen("libLLVM.so.19.1", RTLD_NOW | RTLD_NOLOAD), nullptr);
  ASSERT_NE(dlopen("libLLVM.so.19.1", RTLD_NOW | RTLD_GLOBAL), nullptr);
  compare_with_host("gfx90a-O0");
}

ISOLATED_TEST(EmptyCopyLeavesItsSignalAlone, "^$") {
  Session s;
  hsa_signal_t empty = s.copy(s.device_buffer(), s.host_buffer(), {}, 0);
  s.wait(s.copy(s.device_buffer(), s.host_buffer()));
  EXPECT_EQ(hsa_signal_load_scacquire(empty), 1);
}

ISOLATED_TEST(CopiesARectangle, "^$") {
  Session s;
  uint32_t* from = s.host_buffer();
  uint32_t* to = s.host_buffer();
  std::generate_n(from, 64, [next = 0]() mutable { return next++; });
  hsa_pitched_ptr_t source{from, 32, 0};
  hsa_pitched_ptr_t destination{to, 12, 0};
  hsa_dim3_t source_offset{4, 1, 0};
  hsa_dim3_t origin{};
  hsa_dim3_t range{8, 2, 1};
  hsa_signal_t done = s.new_signal();
  must(hsa_amd_memory_async_copy_rect(&destination, &origin, &source, &source_offset, &range,
                                      s.gpus[0], hsaHostToDevice, 0, nullptr, done));
  s.wait(done);
  EXPECT_EQ(std::vector(to, to + 6), (std::vector<uint32_t>{9, 10, 0, 17, 18, 0}));
}

ISOLATED_TEST(TrapGoesToTheQueueCallback,
              "kernel trap .* trapped, .* at trap\\+0x[0-9a-f]+: s_trap 2") {
  Session s;
  hsa_signal_t done = s.submit(s.dispatch("trap", {}));
  EXPECT_EQ(await_queue_error(s), HSA_STATUS_ERROR_EXCEPTION);
  EXPECT_EQ(hsa_signal_load_scacquire(done), 1);
  EXPECT_EQ(hsa_queue_destroy(s.queue), HSA_STATUS_SUCCESS);
}

ISOLATED_TEST(LackOfScratchGoesToTheQueueCallback, "cannot be launched") {
  Session s;
  auto packet = s.dispatch("index_stack", {});
  packet.private_segment_size = 131057;
  s.submit(packet);
  EXPECT_EQ(await_queue_error(s), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

ISOLATED_TEST(PageFaultGoesToTheEventHandler, "pageable host memory, and XNACK is off") {
  Session s;
  hsa_signal_t address = s.new_signal();
  auto on_event = [](const hsa_amd_event_t* event, void* data) {
    hsa_signal_store_screlease(*static_cast<hsa_signal_t*>(data),
                               -static_cast<int64_t>(event->memory_fault.virtual_address));
    return HSA_STATUS_SUCCESS;
  };
  must(hsa_amd_register_system_event_handler(on_event, &address));
  alignas(4096) static std::array<uint32_t, 64> pageable;
  s.submit(s.dispatch("fill", {pageable.data()}));
  s.wait(address);
  EXPECT_EQ(-hsa_signal_load_relaxed(address), reinterpret_cast<int64_t>(pageable.data()));
}

TEST(RuntimeDeathTest, UnhandledPageFaultAborts) {
  EXPECT_EXIT(Session().run("fill", {}), testing::KilledBySignal(SIGABRT),
              "wrote 4 bytes at 0x0.*no system event handler");
}

TEST(RuntimeDeathTest, UnknownInstructionStopsWithItsName) {
  EXPECT_EXIT(Session().run("matrix_instruction", {}), testing::ExitedWithCode(70),
              "not simulated.*v_mfma_f64_4x4x4");
}

TEST(RuntimeDeathTest, OtherCrashesStayCrashes) {
  EXPECT_DEATH((Session(), raise(SIGSEGV)), "^$|Sanitizer");
}

ISOLATED_TEST(RefusesImagesThatDoNotFit, "^$") {
  Session s;
  EXPECT_EQ(load(s, read_image("gfx942-O2")), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  std::string needs_xnack = s.image;
  needs_xnack[49] |= 3;
  EXPECT_EQ(load(s, needs_xnack), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  EXPECT_EQ(load(s, s.image.substr(0, s.image.size() / 2)), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  EXPECT_EQ(load(s, s.image), HSA_STATUS_SUCCESS);
}

ISOLATED_TEST(RunsOutOfMemoryAndRecovers, "^$") {
  set_option("MEMORY_MIB", "8");
  Session s;
  auto available = agent_info<uint64_t>(s.gpus[0], kMemoryAvailable);
  void* all = s.device_buffer(available);
  void* more = nullptr;
  EXPECT_EQ(hsa_amd_memory_pool_allocate(s.pool(s.gpus[0], kCoarseGrained), 1, 0, &more),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  must(hsa_amd_memory_pool_free(all));
  EXPECT_EQ(agent_info<uint64_t>(s.gpus[0], kMemoryAvailable), available);
}

ISOLATED_TEST(XnackReachesPageableMemory, "^$") {
  setenv("HSA_XNACK", "1", 1);
  Session s;
  std::vector<uint32_t> pageable(64);
  s.run("fill", {pageable.data(), nullptr, 5});
  EXPECT_EQ(pageable[63], 5);
  EXPECT_EQ(isa_name(s.gpus[0]), "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack+");
}

ISOLATED_TEST(ApuSharesItsMemory, "^$") {
  set_option("APU", "1");
  Session s("gfx942-O2");
  uint32_t* buffer = s.device_buffer();
  s.run("fill", {buffer, nullptr, 5});
  EXPECT_EQ(buffer[63], 5);
  EXPECT_EQ(agent_info<uint64_t>(s.gpus[0], kMemoryProperties), 2);
  EXPECT_EQ(agent_info<uint32_t>(s.gpus[0], HSA_AMD_AGENT_INFO_CHIP_ID) % 2, 0);
}

ISOLATED_TEST(PeerAccessCanBeAbsent, "^$") {
  set_option("NO_PEER_ACCESS", "1");
  Session s;
  EXPECT_EQ(hsa_amd_agents_allow_access(1, &s.gpus.at(1), nullptr, s.device_buffer()),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

ISOLATED_TEST(VisibleDevicesFiltersAndReorders, "^$") {
  set_option("DEVICES", "4");
  setenv("ROCR_VISIBLE_DEVICES", "3, GPU-1a,9,0", 1);
  Session s;
  ASSERT_EQ(s.gpus.size(), 2);
  EXPECT_EQ(agent_info<uint32_t>(s.gpus[0], HSA_AGENT_INFO_NODE), 4);
  EXPECT_EQ(agent_info<uint32_t>(s.gpus[1], HSA_AGENT_INFO_NODE), 2);
}

ISOLATED_TEST(FailsTheNthCallOnly, "injecting the failure hsa_signal_create:3") {
  set_option("FAIL", "hsa_signal_create:3");
  must(hsa_init());
  hsa_signal_t signal{};
  for (int call = 1; call <= 4; ++call) {
    EXPECT_EQ(hsa_signal_create(0, 0, nullptr, &signal),
              call == 3 ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_SUCCESS);
  }
}

ISOLATED_TEST(FailsACopyAndADispatch, "copy:2.*dispatch:1") {
  set_option("FAIL", "copy:2,dispatch:1");
  Session s;
  for (int expected : {0, -1, 0}) {
    hsa_signal_t done = s.copy(s.device_buffer(), s.host_buffer());
    s.wait(done);
    EXPECT_EQ(hsa_signal_load_relaxed(done), expected);
  }
  s.submit(s.dispatch("fill", {s.device_buffer()}));
  EXPECT_EQ(await_queue_error(s), HSA_STATUS_ERROR_EXCEPTION);
}

ISOLATED_TEST(StatsCountWorkAndARunOfPollsOnce,
              "stats: copy 1\n.*stats: copy-bytes 256\n.*stats: dispatch 2\n.*"
              "stats: hsa_signal_wait_scacquire 3\n.*stats: signals-created 4\n.*stats: "
              "wave-instructions [1-9]") {
  set_option("STATS", "1");
  Session s;
  s.run("index_lds", {});
  s.run("index_lds", {});
  hsa_signal_t copied = s.copy(s.device_buffer(), s.host_buffer());
  s.wait(copied);
  s.wait(copied);
}

// The order in which the waves of one kernel took their turns.
std::string order_of_waves(const char* seed) {
  std::array<int, 2> ends{};
  must_hold(pipe(ends.data()) == 0);
  std::string order(16, ' ');
  if (fork() == 0) {
    set_option("SEED", seed);
    Session s;
    uint32_t* tickets = s.host_buffer(order.size() * kBufferBytes);
    auto packet = s.dispatch("take_tickets", {tickets, s.host_buffer()});
    packet.grid_size_x = order.size() * 64;
    s.wait(s.submit(packet));
    for (size_t wave = 0; wave < order.size(); ++wave) {
      order[wave] = static_cast<char>('a' + tickets[wave * 64] / 64);
    }
    _exit(write(ends[1], order.data(), order.size()) < 0 ? 1 : 0);
  }
  close(ends[1]);
  must_hold(read(ends[0], order.data(), order.size()) > 0);
  return order;
}

ISOLATED_TEST(SeedChoosesTheOrderOfWaves, "^$") {
  EXPECT_EQ(order_of_waves("1"), order_of_waves("1"));
  EXPECT_NE(order_of_waves("1"), order_of_waves("2"));
}

ISOLATED_TEST(CopiesOvertakeEachOther, "^$") {
  Session s;
  must(hsa_amd_profiling_async_copy_enable(true));
  hsa_signal_t gate = s.new_signal();
  std::vector<hsa_signal_t> copies(32);
  std::ranges::generate(copies, [&] { return s.copy(s.device_buffer(), s.host_buffer(), {gate}); });
  hsa_signal_store_screlease(gate, 0);
  std::vector<uint64_t> starts;
  for (hsa_signal_t done : copies) {
    s.wait(done);
    hsa_amd_profiling_async_copy_time_t time{};
    must(hsa_amd_profiling_get_async_copy_time(done, &time));
    starts.push_back(time.start);
  }
  EXPECT_FALSE(std::ranges::is_sorted(starts));
}

// ctest runs this one on both libraries.
ISOLATED_TEST(HasTheNewerCallsUnlessOld, "^$") {
  const char* option = std::getenv("GANTRY_SIM_AMDGPU_OLD_ROCR");
  bool is_new = option == nullptr || *option == '\0';
  Session s;
  for (const char* name :
       {"hsa_amd_memory_async_copy_on_engine", "hsa_amd_memory_copy_engine_status"}) {
    EXPECT_EQ(dlsym(RTLD_DEFAULT, name) != nullptr, is_new) << name;
  }
  for (int attribute : {kMemoryAvailable, kTimestampFrequency, kMemoryProperties}) {
    uint64_t value = 0;
    hsa_status_t status =
        hsa_agent_get_info(s.gpus[0], static_cast<hsa_agent_info_t>(attribute), &value);
    EXPECT_EQ(status == HSA_STATUS_SUCCESS, is_new) << attribute;
  }
}

}  // namespace
}  // namespace gantry::sim::test
