// Stands in for libze_loader.so.1, in front of the real one, while Intel's driver runs without
// hardware. It passes on every call that the plugin can make, and appends lines to the file
// INTEL_DRIVER_LOG, or to the standard error:
//
//   driver PATH             the library of Intel's driver that the real loader opened
//   rejected CALL RESULT    a call failed
//   launched                the driver accepted the first launch of a kernel
//   spills BYTES            a kernel keeps so much in memory, for want of registers
//
// Nothing executes in that mode, so it also has every event count as complete. Any thread may call.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include "plugins-nextgen/level_zero/loader.h"

namespace {

int log_file() {
  static const char* const path = std::getenv("INTEL_DRIVER_LOG");
  static const int file =
      path != nullptr ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644) : STDERR_FILENO;
  return file;
}

void* real_function(const char* name) {
  static void* const loader = dlopen(std::getenv("INTEL_DRIVER_LOADER"), RTLD_NOW | RTLD_LOCAL);
  void* function = loader != nullptr ? dlsym(loader, name) : nullptr;
  if (function == nullptr) {
    dprintf(log_file(), "missing %s: %s\n", name, dlerror());
    std::abort();
  }
  return function;
}

int record_if_driver(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
  if (std::string_view(library->dlpi_name).find("libze_intel_gpu") != std::string_view::npos) {
    dprintf(log_file(), "driver %s\n", library->dlpi_name);
  }
  return 0;
}

// Records the result of a call, and gives the one that the plugin is to see.
ze_result_t observe(std::string_view call, ze_result_t result) {
  if (result == ZE_RESULT_NOT_READY) {
    return ZE_RESULT_SUCCESS;
  }
  // The driver checks the range, and then finds that there is no card to make it resident on.
  if (call == "zeContextMakeMemoryResident" && result == ZE_RESULT_ERROR_UNINITIALIZED) {
    return ZE_RESULT_SUCCESS;
  }
  // These are how the plugin learns that a module lacks a name, or a device a PCI address.
  const bool is_answer =
      result == ZE_RESULT_ERROR_INVALID_KERNEL_NAME ||
      result == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME ||
      (call == "zeModuleGetGlobalPointer" && result == ZE_RESULT_ERROR_INVALID_ARGUMENT) ||
      (call == "zeDevicePciGetPropertiesExt" && result == ZE_RESULT_ERROR_UNINITIALIZED);
  static std::atomic_flag has_launched;
  if (result != ZE_RESULT_SUCCESS && !is_answer) {
    dprintf(log_file(), "rejected %s %#x\n", std::string(call).c_str(), result);
  } else if (call == "zeDriverGetApiVersion") {
    dl_iterate_phdr(record_if_driver, nullptr);
  } else if (call == "zeCommandListAppendLaunchKernel" && !has_launched.test_and_set()) {
    dprintf(log_file(), "launched\n");
  }
  return result;
}

template <const char* kName, class... Arguments>
ze_result_t pass_on(Arguments... arguments) {
  static auto* const real = reinterpret_cast<ze_result_t (*)(Arguments...)>(real_function(kName));
  constexpr std::string_view kCall = kName;
  auto given = std::tie(arguments...);
  if constexpr (kCall == "zeEventHostSynchronize") {
    std::get<1>(given) = 0;  // the timeout
  }
  const ze_result_t result = std::apply(real, given);
  if constexpr (kCall == "zeKernelGetProperties") {
    if (const uint32_t bytes = std::get<1>(given)->spillMemSize; bytes != 0) {
      dprintf(log_file(), "spills %u\n", bytes);
    }
  }
  return observe(kCall, result);
}

}  // namespace

// An indirect function takes its parameters from the header's declaration, so none is spelled here.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `name`.
#define REQUIRED(name)                                                     \
  constexpr char kNameOf_##name[] = #name;                                 \
  extern "C" decltype(gantry::level_zero::Loader::name) resolve_##name() { \
    return pass_on<kNameOf_##name>;                                        \
  }                                                                        \
  extern "C" [[gnu::ifunc("resolve_" #name), gnu::visibility("default")]]  \
  std::remove_pointer_t<decltype(gantry::level_zero::Loader::name)>        \
      name;
// NOLINTEND(bugprone-macro-parentheses)
#include "plugins-nextgen/level_zero/loader.def"
REQUIRED(zeInitDrivers)
REQUIRED(zeDevicePciGetPropertiesExt)
