// A small Level Zero program, for tests to build on.
//
// The driver reads its options once and a broken rule ends the process, so every test plays in a
// child of its own, and the test program itself never calls the loader.
#pragma once

#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

// Ends the child with a message. A result of ZE_RESULT_SUCCESS counts as true.
#define MUST(condition) ::gantry::sim::test::require((condition), #condition, __FILE__, __LINE__)

// Runs the statements in a child, which must succeed and print what the regular expression matches.
#define EXPECT_PLAYS(printed, ...) \
  EXPECT_EXIT(::gantry::sim::test::play([&] { __VA_ARGS__; }), testing::ExitedWithCode(0), printed)

namespace gantry::sim::test {

constexpr size_t kCount = 64;
constexpr size_t kBytes = kCount * sizeof(uint32_t);
constexpr uint32_t kCopyGroup = 1;
constexpr uint32_t kLinkGroup = 2;
constexpr ze_command_queue_flags_t kInOrder = 1 << 1;
constexpr uint64_t kForever = UINT64_MAX;

using Event = ze_event_handle_t;
using List = ze_command_list_handle_t;
using Kernel = ze_kernel_handle_t;

void require(bool holds, const char* text, const char* file, int line);
void require(ze_result_t result, const char* text, const char* file, int line);
[[noreturn]] void play(const std::function<void()>& body);

// As gantry-sim would, before the first Session.
void set_option(const std::string& variable, const std::string& value);
// Debian's refuses the in-order flag, and does not look at structure types.
bool has_new_loader();
std::string read_file(const std::string& path);
std::string read_module(const std::string& name);

// A value, or with a null `value` that much work-group memory.
struct Argument {
  template <class T>
  Argument(const T& given)
      : value(&given), bytes(sizeof(T)) {}  // NOLINT(bugprone-sizeof-expression)
  Argument(std::nullptr_t, size_t size) : bytes(size) {}

  const void* value = nullptr;
  size_t bytes;
};

struct Built {
  ze_result_t result;
  ze_module_handle_t module;
  std::string log;
};

// A context with a list and a pool of events. Nothing is destroyed unless a test does so.
struct Session {
  explicit Session(size_t device_index = 0);

  List new_list(uint32_t ordinal = 0, ze_command_queue_flags_t flags = 0,
                ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS) const;
  List new_list_at(uint32_t ordinal, uint32_t index) const;
  List new_recorded_list() const;
  ze_command_queue_handle_t new_queue() const;
  ze_event_pool_handle_t new_pool(ze_event_pool_flags_t flags) const;
  Event new_event(ze_event_scope_flags_t scope = ZE_EVENT_SCOPE_FLAG_HOST);

  ze_result_t try_device_memory(size_t bytes, size_t alignment, bool relaxed, void** address) const;
  uint32_t* device_memory(size_t bytes = kBytes) const;
  // These two hold zeros.
  uint32_t* host_memory(size_t bytes = kBytes) const;
  uint32_t* shared_memory() const;

  Built try_build(const std::string& input, const char* options = "",
                  ze_module_format_t format = ZE_MODULE_FORMAT_IL_SPIRV) const;
  void load(const std::string& name, const char* options = "");
  // From the module that was loaded last, or else from kernels.spv.
  Kernel kernel(const char* name, std::initializer_list<Argument> arguments, uint32_t items = 1);

  // Each appends to `list`, and gives a new event of `signal_scope`.
  Event launch(Kernel launched, uint32_t groups = 1, Event after = nullptr);
  Event copy(void* to, const void* from, size_t bytes = kBytes, Event after = nullptr);
  Event fill(void* to, uint32_t value, Event after = nullptr);

  ze_driver_handle_t driver = nullptr;
  std::vector<ze_device_handle_t> devices;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_module_handle_t module = nullptr;
  ze_event_pool_handle_t pool = nullptr;
  uint32_t next_slot = 0;
  List list = nullptr;
  ze_event_scope_flags_t signal_scope = ZE_EVENT_SCOPE_FLAG_HOST;
};

void wait_for(Event event);

}  // namespace gantry::sim::test
