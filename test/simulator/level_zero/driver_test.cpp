// What the driver offers, and what gantry-sim's options do to it.
#include <dlfcn.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <numeric>
#include <set>

#include "simulators/common/report.h"
#include "support/bytes.h"
#include "test/simulator/level_zero/session.h"

namespace gantry::sim::test {
namespace {

namespace fs = std::filesystem;

bool mentions(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

// What a child prints.
std::string output_of(const std::function<void()>& body) {
  struct Keeper : testing::MatcherInterface<const std::string&> {
    explicit Keeper(std::string& place) : kept(place) {}
    bool MatchAndExplain(const std::string& text, testing::MatchResultListener*) const override {
      kept = text;
      return true;
    }
    void DescribeTo(std::ostream*) const override {}
    std::string& kept;
  };
  std::string output;
  EXPECT_EXIT(play(body), testing::ExitedWithCode(0), testing::MakeMatcher(new Keeper(output)));
  return output;
}

// ---- Devices ------------------------------------------------------------------------------------

// Prints each device's name, its kind, and how many sub-devices and queue groups it has.
void list_devices() {
  for (ze_device_handle_t device : Session().devices) {
    ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, nullptr,
                                      ZE_DEVICE_TYPE_GPU};
    MUST(zeDeviceGetProperties(device, &properties));
    uint32_t parts = 0;
    MUST(zeDeviceGetSubDevices(device, &parts, nullptr));
    uint32_t groups = 0;
    MUST(zeDeviceGetCommandQueueGroupProperties(device, &groups, nullptr));
    bool is_integrated = (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0;
    std::printf("%s %s %u %u;", std::strchr(properties.name, '('),
                is_integrated ? "integrated" : "discrete", parts, groups);
  }
}

std::string devices_under(const char* mask) {
  return output_of([&] {
    set_option("DEVICES", "3");
    set_option("ARCH", "pvc,skl");
    setenv("ZE_AFFINITY_MASK", mask, 1);
    list_devices();
  });
}

TEST(DriverDeathTest, ShowsTheDevicesThatTheMaskSelects) {
  EXPECT_EQ(devices_under(""), "(pvc) discrete 2 3;(skl) integrated 0 1;(pvc) discrete 2 3;");
  EXPECT_EQ(devices_under("1"), "(skl) integrated 0 1;");
  EXPECT_EQ(devices_under("2.1,0.1,0.0,7,x"), "(pvc) discrete 2 3;(pvc) discrete 0 3;");
}

TEST(DriverDeathTest, FailsToStartWithNoDevice) {
  EXPECT_PLAYS("^$", set_option("DEVICES", "0"); MUST(zeInit(0) == ZE_RESULT_ERROR_UNINITIALIZED));
}

// ---- Memory -------------------------------------------------------------------------------------

void refuses_bad_allocations() {
  Session s;
  void* address = nullptr;
  MUST(s.try_device_memory(0, 0, false, &address) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  MUST(s.try_device_memory(8, 24, false, &address) == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  MUST(s.try_device_memory(4 * kGiB + 1, 0, false, &address) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  MUST(s.try_device_memory(17 * kGiB, 0, true, &address) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  MUST(s.try_device_memory(SIZE_MAX, 0, true, &address) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  MUST(s.try_device_memory(8, kMiB, false, &address));
  MUST(as_address(address) % kMiB == 0);
}

// The addresses come round more than once, past an allocation that stays.
void allocates_much_without_committing_it() {
  Session s;
  s.load("kernels", "-ze-opt-greater-than-4GB-buffer-required");
  uint32_t* kept = s.device_memory();
  wait_for(s.fill(kept, 77));
  for (int round = 0; round < 50; ++round) {
    auto* large = reinterpret_cast<char*>(s.device_memory(12 * kGiB));
    char last = 0;
    wait_for(s.copy(&last, large + 12 * kGiB - 1, 1,
                    s.launch(s.kernel("store_at", {large, 12 * kGiB - 1}))));
    MUST(last == 9);
    MUST(zeMemFree(s.context, large));
  }
  uint32_t value = 0;
  wait_for(s.copy(&value, kept, sizeof value));
  MUST(value == 77);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  MUST(usage.ru_maxrss * kKiB < kGiB);
}

void copies_a_region() {
  Session s;
  auto* from = reinterpret_cast<uint8_t*>(s.host_memory());
  std::iota(from, from + kBytes, 0);
  uint8_t to[8] = {};
  ze_copy_region_t source{1, 2, 3, 2, 2, 2};
  ze_copy_region_t target{0, 0, 0, 2, 2, 2};
  Event done = s.new_event();
  MUST(zeCommandListAppendMemoryCopyRegion(s.list, to, &target, 2, 4, from, &source, 10, 50, done,
                                           0, nullptr));
  wait_for(done);
  MUST(std::ranges::equal(to, std::array{171, 172, 181, 182, 221, 222, 231, 232}));
}

TEST(DriverDeathTest, RefusesBadAllocations) {
  EXPECT_PLAYS("^$", refuses_bad_allocations());
}

TEST(DriverDeathTest, AllocatesMuchWithoutCommittingIt) {
  EXPECT_PLAYS("^$", allocates_much_without_committing_it());
}

TEST(DriverDeathTest, CopiesARegion) {
  EXPECT_PLAYS("^$", copies_a_region());
}

// ---- Modules ------------------------------------------------------------------------------------

void refuses(const Session& s, const std::string& input, const char* reason) {
  Built built = s.try_build(input);
  MUST(built.result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  MUST(mentions(built.log, reason));
}

void explains_failed_builds() {
  set_option("ARCH", "pvc,dg2");
  set_option("DRIVER", "old");
  Session s;
  std::string module = read_module("kernels");
  refuses(s, "some text that is long enough", "not SPIR-V");
  refuses(s, module.substr(0, module.size() - 4), "cut off");
  refuses(s, read_module("unresolved"), "unresolved external symbols: 'defined_nowhere'");
  refuses(Session(1), read_module("maths"), "double precision, which dg2 lacks");
  std::string unknown_instruction = module + std::string("\xf0\xff\x01\x00", 4);
  refuses(s, unknown_instruction, "llvm-spirv-19 refused the module");
  module[5] = 4;
  refuses(s, module, "SPIR-V 1.4, and this driver takes at most 1.3");
}

void takes_back_only_whole_native_binaries() {
  set_option("ARCH", "pvc,skl");
  Session s;
  s.load("kernels");
  size_t size = 0;
  MUST(zeModuleGetNativeBinary(s.module, &size, nullptr));
  std::string native(size, '\0');
  MUST(zeModuleGetNativeBinary(s.module, &size, reinterpret_cast<uint8_t*>(native.data())));
  auto is_refused = [](const Session& session, const std::string& input) {
    return session.try_build(input, "", ZE_MODULE_FORMAT_NATIVE).result ==
           ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
  };
  for (size_t place = 1; place < size; place += size / 50) {
    std::string damaged = native;
    damaged[place] ^= 1;
    MUST(is_refused(s, damaged));
    MUST(is_refused(s, native.substr(0, place)));
  }
  MUST(is_refused(Session(1), native));

  s.module = s.try_build(native, "", ZE_MODULE_FORMAT_NATIVE).module;
  MUST(s.module != nullptr);
  uint32_t* result = s.host_memory();
  wait_for(s.launch(s.kernel("bump", {result})));
  MUST(*result == 50);
}

TEST(DriverDeathTest, ExplainsFailedBuilds) {
  EXPECT_PLAYS("^$", explains_failed_builds());
}

TEST(DriverDeathTest, TakesBackOnlyWholeNativeBinaries) {
  EXPECT_PLAYS("^$", takes_back_only_whole_native_binaries());
}

TEST(DriverDeathTest, TranslatesOnceUnlessTheCacheIsDamaged) {
  std::string home = fs::temp_directory_path() / "gantry-sim-test-XXXXXX";
  ASSERT_NE(mkdtemp(home.data()), nullptr);
  auto translates = [&] {
    return mentions(output_of([&] {
                      setenv("XDG_CACHE_HOME", home.c_str(), 1);
                      set_option("STATS", "1");
                      Session().load("function_pointers");
                    }),
                    "stats: translations 1\n");
  };
  EXPECT_TRUE(translates());
  EXPECT_FALSE(translates());
  fs::path entry = fs::directory_iterator(home + "/gantry/sim-level-zero")->path();
  EXPECT_EQ(fs::status(entry.parent_path()).permissions(), fs::perms::owner_all);
  fs::resize_file(entry, fs::file_size(entry) - 1);
  EXPECT_TRUE(translates());
  EXPECT_FALSE(translates());
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  EXPECT_TRUE(translates());
  fs::remove_all(home);
}

// ---- Lists --------------------------------------------------------------------------------------

void runs_a_recorded_list_again() {
  Session s;
  uint32_t* result = s.host_memory();
  List list = s.new_recorded_list();
  ze_group_count_t one{1, 1, 1};
  MUST(
      zeCommandListAppendLaunchKernel(list, s.kernel("bump", {result}), &one, nullptr, 0, nullptr));
  MUST(zeCommandListClose(list));
  ze_command_queue_handle_t queue = s.new_queue();
  ze_fence_desc_t desc{ZE_STRUCTURE_TYPE_FENCE_DESC};
  ze_fence_handle_t fence = nullptr;
  MUST(zeFenceCreate(queue, &desc, &fence));
  MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
  MUST(zeFenceHostSynchronize(fence, kForever));
  MUST(*result == 50);
  MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
  MUST(zeCommandQueueSynchronize(queue, kForever));
  MUST(*result == 59);
  MUST(zeCommandListDestroy(list));
  MUST(zeFenceDestroy(fence));
  MUST(zeCommandQueueDestroy(queue));
}

void fill_twenty_times(Session& s, uint32_t* memory) {
  for (uint32_t value = 1; value <= 20; ++value) {
    s.fill(memory, value);
  }
}

ze_result_t synchronise_list(List list) {
  auto* function = reinterpret_cast<ze_result_t (*)(List, uint64_t)>(
      dlsym(RTLD_DEFAULT, "zeCommandListHostSynchronize"));
  return function(list, kForever);
}

TEST(DriverDeathTest, RunsARecordedListAgain) {
  EXPECT_PLAYS("^$", runs_a_recorded_list_again());
}

TEST(DriverDeathTest, ASynchronousListFinishesEachAppend) {
  EXPECT_PLAYS("^$", {
    Session s;
    uint32_t* memory = s.host_memory();
    s.list = s.new_list(0, 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    fill_twenty_times(s, memory);
    MUST(*memory == 20);
  });
}

TEST(DriverDeathTest, OnlyTheNewDriverKeepsAListInOrder) {
  if (!has_new_loader()) {
    GTEST_SKIP() << "this loader refuses the flag";
  }
  auto fill_in_order = [](const char* driver) {
    set_option("DRIVER", driver);
    Session s;
    uint32_t* memory = s.host_memory();
    s.list = s.new_list(0, kInOrder);
    fill_twenty_times(s, memory);
    if (synchronise_list(s.list) == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE) {
      pause();
    }
    MUST(*memory == 20);
  };
  EXPECT_PLAYS("^$", fill_in_order("new"));
  EXPECT_EXIT(play([&] { fill_in_order("old"); }), testing::ExitedWithCode(kStoppedStatus),
              "'missing-order'");
}

TEST(DriverDeathTest, ASourceMayChangeWhileTheHostHoldsItsCopyBack) {
  EXPECT_PLAYS("^$", {
    Session s;
    uint32_t source = 1;
    uint32_t* target = s.host_memory();
    Event gate = s.new_event();
    Event done = s.copy(target, &source, sizeof source, gate);
    source = 2;
    MUST(zeEventHostSignal(gate));
    wait_for(done);
    MUST(*target == 2);
  });
}

TEST(DriverDeathTest, SleepsWhenIdle) {
  EXPECT_PLAYS("^$", {
    Session s;
    wait_for(s.fill(s.device_memory(), 1));
    usleep(50000);
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_SELF, &before);
    usleep(200000);
    getrusage(RUSAGE_SELF, &after);
    MUST(after.ru_nvcsw - before.ru_nvcsw < 10);
  });
}

// ---- Options ------------------------------------------------------------------------------------

// Prints the order in which eight free commands ran, and then eight work-items.
void print_orders() {
  Session s;
  auto* times = reinterpret_cast<uint64_t*>(s.host_memory());
  Event gate = s.new_event();
  for (int index = 0; index < 8; ++index) {
    MUST(zeCommandListAppendWriteGlobalTimestamp(s.list, times + index, nullptr, 1, &gate));
  }
  Event done = s.new_event();
  MUST(zeCommandListAppendBarrier(s.list, done, 0, nullptr));
  MUST(zeEventHostSignal(gate));
  wait_for(done);
  for (int index = 0; index < 8; ++index) {
    std::printf(
        "%td", std::count_if(times, times + 8, [&](uint64_t time) { return time < times[index]; }));
  }
  uint32_t* state = s.shared_memory();
  wait_for(s.launch(s.kernel("count_under_lock", {state, state + 1, state + 2}, 4), 2));
  for (int index = 0; index < 8; ++index) {
    std::printf("%u", state[2 + index]);
  }
}

TEST(DriverDeathTest, TheSeedChoosesTheOrder) {
  std::set<std::string> commands;
  std::set<std::string> work_items;
  for (const char* seed : {"0", "1", "2", "3"}) {
    auto seeded = [&] {
      set_option("SEED", seed);
      print_orders();
    };
    std::string orders = output_of(seeded);
    EXPECT_EQ(output_of(seeded), orders);
    commands.insert(orders.substr(0, 8));
    work_items.insert(orders.substr(8));
  }
  EXPECT_EQ(commands.size(), 4U);
  EXPECT_EQ(work_items.size(), 4U);
}

void fails_only_the_named_uses() {
  set_option("FAIL", "zeMemAllocDevice:2,zeModuleCreate:1,kernel:2");
  Session s;
  void* address = nullptr;
  MUST(s.try_device_memory(kBytes, 0, false, &address));
  MUST(s.try_device_memory(kBytes, 0, false, &address) == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  refuses(s, read_module("kernels"), "made to fail");
  Kernel kernel = s.kernel("fill", {s.device_memory(), 1});
  wait_for(s.launch(kernel));
  MUST(zeEventHostSynchronize(s.launch(kernel), kForever) == ZE_RESULT_ERROR_DEVICE_LOST);
}

TEST(DriverDeathTest, FailsOnlyTheNamedUses) {
  EXPECT_PLAYS("failure zeMemAllocDevice:2\n.*failure zeModuleCreate:1\n.*failure kernel:2\n",
               fails_only_the_named_uses());
}

TEST(DriverDeathTest, CountsWorkUpToTheLastExitHandler) {
  std::string stats = output_of([] {
    set_option("STATS", "1");
    static auto* const kSession = new Session;
    std::atexit([] {
      uint32_t* memory = kSession->device_memory();
      Event filled = kSession->launch(kSession->kernel("fill", {memory, 1}, 8), 3);
      wait_for(kSession->copy(kSession->host_memory(), memory, 96, filled));
    });
  });
  for (const char* line :
       {"stats: kernel 1\n", "stats: work-items 24\n", "stats: copied-bytes 96\n",
        "stats: zeEventCreate 2\n", "stats: zeKernelSetArgumentValue 2\n"}) {
    EXPECT_TRUE(mentions(stats, line)) << line << "is not in:\n" << stats;
  }
  EXPECT_FALSE(mentions(stats, "zeMemFree"));
}

}  // namespace
}  // namespace gantry::sim::test
