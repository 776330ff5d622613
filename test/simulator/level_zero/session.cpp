#include "test/simulator/level_zero/session.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace gantry::sim::test {
namespace {

constexpr unsigned kSecondsAllowed = 120;
constexpr uint32_t kPoolSlots = 100000;

}  // namespace

void require(bool holds, const char* text, const char* file, int line) {
  if (!holds) {
    std::fprintf(stderr, "%s:%d: %s does not hold\n", file, line, text);
    _exit(1);
  }
}

void require(ze_result_t result, const char* text, const char* file, int line) {
  if (result != ZE_RESULT_SUCCESS) {
    std::fprintf(stderr, "%s:%d: %s gave %#x\n", file, line, text, result);
    _exit(1);
  }
}

void play(const std::function<void()>& body) {
  alarm(kSecondsAllowed);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  body();
  std::exit(0);
}

void set_option(const std::string& variable, const std::string& value) {
  setenv(("GANTRY_SIM_LEVEL_ZERO_" + variable).c_str(), value.c_str(), 1);
}

bool has_new_loader() {
  const char* loader = std::getenv("GANTRY_SIM_LEVEL_ZERO_LOADER");
  return loader != nullptr && std::strcmp(loader, "conda") == 0;
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string read_module(const std::string& name) {
  return read_file(MODULE_DIR "/" + name + ".spv");
}

Session::Session(size_t device_index) {
  MUST(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  uint32_t count = 1;
  MUST(zeDriverGet(&count, &driver));
  count = 0;
  MUST(zeDeviceGet(driver, &count, nullptr));
  devices.resize(count);
  MUST(zeDeviceGet(driver, &count, devices.data()));
  device = devices.at(device_index);
  ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  MUST(zeContextCreate(driver, &desc, &context));
  pool = new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE);
  list = new_list();
}

static List create_list(const Session& session, const ze_command_queue_desc_t& desc) {
  List made = nullptr;
  MUST(zeCommandListCreateImmediate(session.context, session.device, &desc, &made));
  return made;
}

List Session::new_list(uint32_t ordinal, ze_command_queue_flags_t flags,
                       ze_command_queue_mode_t mode) const {
  return create_list(*this,
                     {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, ordinal, 0, flags, mode});
}

List Session::new_list_at(uint32_t ordinal, uint32_t index) const {
  return create_list(*this, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, ordinal, index});
}

List Session::new_recorded_list() const {
  ze_command_list_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  List made = nullptr;
  MUST(zeCommandListCreate(context, device, &desc, &made));
  return made;
}

ze_command_queue_handle_t Session::new_queue() const {
  ze_command_queue_desc_t desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_queue_handle_t made = nullptr;
  MUST(zeCommandQueueCreate(context, device, &desc, &made));
  return made;
}

ze_event_pool_handle_t Session::new_pool(ze_event_pool_flags_t flags) const {
  ze_event_pool_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr, flags, kPoolSlots};
  ze_event_pool_handle_t made = nullptr;
  MUST(zeEventPoolCreate(context, &desc, 0, nullptr, &made));
  return made;
}

Event Session::new_event(ze_event_scope_flags_t scope) {
  ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, next_slot++, scope, scope};
  Event made = nullptr;
  MUST(zeEventCreate(pool, &desc, &made));
  return made;
}

ze_result_t Session::try_device_memory(size_t bytes, size_t alignment, bool relaxed,
                                       void** address) const {
  ze_relaxed_allocation_limits_exp_desc_t limits{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  ze_device_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                  relaxed ? &limits : nullptr};
  return zeMemAllocDevice(context, &desc, bytes, alignment, device, address);
}

uint32_t* Session::device_memory(size_t bytes) const {
  void* address = nullptr;
  MUST(try_device_memory(bytes, 0, bytes > UINT32_MAX, &address));
  return static_cast<uint32_t*>(address);
}

uint32_t* Session::host_memory(size_t bytes) const {
  ze_host_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* address = nullptr;
  MUST(zeMemAllocHost(context, &desc, bytes, 0, &address));
  return static_cast<uint32_t*>(std::memset(address, 0, bytes));
}

uint32_t* Session::shared_memory() const {
  ze_device_mem_alloc_desc_t on_device{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ze_host_mem_alloc_desc_t on_host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* address = nullptr;
  MUST(zeMemAllocShared(context, &on_device, &on_host, kBytes, 0, device, &address));
  return static_cast<uint32_t*>(std::memset(address, 0, kBytes));
}

Built Session::try_build(const std::string& input, const char* options,
                         ze_module_format_t format) const {
  ze_module_desc_t desc{ZE_STRUCTURE_TYPE_MODULE_DESC,
                        nullptr,
                        format,
                        input.size(),
                        reinterpret_cast<const uint8_t*>(input.data()),
                        options};
  Built built{};
  ze_module_build_log_handle_t log = nullptr;
  built.result = zeModuleCreate(context, device, &desc, &built.module, &log);
  size_t size = 0;
  MUST(zeModuleBuildLogGetString(log, &size, nullptr));
  built.log.resize(size - 1);
  MUST(zeModuleBuildLogGetString(log, &size, built.log.data()));
  MUST(zeModuleBuildLogDestroy(log));
  return built;
}

void Session::load(const std::string& name, const char* options) {
  Built built = try_build(read_module(name), options);
  std::fputs(built.log.c_str(), stderr);
  MUST(built.result);
  module = built.module;
}

Kernel Session::kernel(const char* name, std::initializer_list<Argument> arguments,
                       uint32_t items) {
  if (module == nullptr) {
    load("kernels");
  }
  ze_kernel_desc_t desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
  Kernel made = nullptr;
  MUST(zeKernelCreate(module, &desc, &made));
  MUST(zeKernelSetGroupSize(made, items, 1, 1));
  uint32_t index = 0;
  for (const Argument& argument : arguments) {
    MUST(zeKernelSetArgumentValue(made, index++, argument.bytes, argument.value));
  }
  return made;
}

Event Session::launch(Kernel launched, uint32_t groups, Event after) {
  Event done = new_event(signal_scope);
  ze_group_count_t count{groups, 1, 1};
  MUST(zeCommandListAppendLaunchKernel(list, launched, &count, done, after != nullptr, &after));
  return done;
}

Event Session::copy(void* to, const void* from, size_t bytes, Event after) {
  Event done = new_event(signal_scope);
  MUST(zeCommandListAppendMemoryCopy(list, to, from, bytes, done, after != nullptr, &after));
  return done;
}

Event Session::fill(void* to, uint32_t value, Event after) {
  Event done = new_event(signal_scope);
  MUST(zeCommandListAppendMemoryFill(list, to, &value, sizeof value, kBytes, done, after != nullptr,
                                     &after));
  return done;
}

void wait_for(Event event) {
  MUST(zeEventHostSynchronize(event, kForever));
}

}  // namespace gantry::sim::test
