#include "plugins-nextgen/opencl/process.h"

#include <dlfcn.h>

#include <thread>

#include "support/semaphore.h"
#include "support/system/loaded_object.h"
#include "support/system/loader.h"
#include "support/system/signal_mask.h"

namespace gantry::opencl {
namespace {

constinit size_t stack_bytes_of_pocl = 128 * kMiB;

// A failure to change the library leaves the driver as every other program finds it.
template <class Function>
void rebind(const LoadedObject& library, std::string_view import, Function* substitute) {
  library.for_each_import([&](std::string_view name, uintptr_t slot) {
    if (name == import) {
      std::ignore = library.write(slot, reinterpret_cast<uintptr_t>(substitute));
    }
  });
}

int only_tell_action(int number, const struct sigaction* /*wanted*/, struct sigaction* present) {
  return sigaction(number, nullptr, present);
}

// PoCL's usual way with barriers recurses without end on the loop of
// compiler/passes/spirv/waits.cpp. Only this variable chooses the other, and the program's own
// environment is not ours to change.
const char* with_method_for_any_barrier(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr && std::string_view(name) == "POCL_WORK_GROUP_METHOD" ? "cbs" : value;
}

// The loader also calls constructors and destructors without its lock, at the start and at exit,
// and the stack does not always tell which. Another thread can find out by trying to take the lock.
bool holds_loaders_lock() {
  if (find_loader_among_callers() == LoaderAmongCallers::kNo) {
    return false;
  }
  const auto has_got_it = std::make_shared<Semaphore>();
  const ProgramSignalsBlocked for_the_thread;
  std::thread([has_got_it] {
    Dl_info place{};
    dladdr(&place, &place);
    has_got_it->release();
  }).detach();
  // A signal may end a wait early.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (std::chrono::steady_clock::now() < deadline) {
    if (has_got_it->try_acquire_for(std::chrono::milliseconds(100))) {
      return false;
    }
  }
  return true;
}

std::optional<LoadedObject> owner_of_handler(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  return LoadedObject::containing(reinterpret_cast<uintptr_t>(action.sa_handler));
}

}  // namespace

size_t pocl_stack_bytes() {
  return stack_bytes_of_pocl;
}

DriversStarting::DriversStarting() {
  for (int signal = 1; signal < NSIG; ++signal) {
    sigaction(signal, nullptr, &actions_[signal]);
  }
  pthread_attr_t large;
  pthread_getattr_default_np(&thread_defaults_);
  pthread_getattr_default_np(&large);
  // If the application has loaded PoCL, then its threads may be there already.
  if (void* pocl = dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD)) {
    pthread_attr_getstacksize(&thread_defaults_, &stack_bytes_of_pocl);
    dlclose(pocl);
  }
  pthread_attr_setstacksize(&large, stack_bytes_of_pocl);
  pthread_setattr_default_np(&large);
  pthread_attr_destroy(&large);
}

DriversStarting::~DriversStarting() {
  pthread_setattr_default_np(&thread_defaults_);
  pthread_attr_destroy(&thread_defaults_);
  // LLVM is known by its taking SIGTERM. A GPU's driver may need the handler that it has set.
  const std::optional<LoadedObject> llvm = owner_of_handler(SIGTERM);
  if (!llvm || llvm->contains(reinterpret_cast<uintptr_t>(actions_[SIGTERM].sa_handler))) {
    return;
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    if (const auto owner = owner_of_handler(signal); owner && owner->extent() == llvm->extent()) {
      sigaction(signal, &actions_[signal], nullptr);
    }
  }
}

void settle_driver(const Hardware& device) {
  // Every handle starts with the address of its driver's table of functions.
  const std::optional<LoadedObject> library =
      LoadedObject::containing(*reinterpret_cast<const uintptr_t*>(device.driver->handle));
  if (library && device.kind == Hardware::kIntelCpu) {
    // Its destructor function waits for all that is on its queues: for ever, if Ctrl-C has
    // interrupted an endless kernel, or in the child of a fork. Then it frees memory that Gantry
    // still reads.
    std::ignore = library->drop_finalizers();
    // Its first build would put LLVM's handlers for a dozen signals in the place of the program's.
    rebind(*library, "sigaction", only_tell_action);
  }
  if (library && device.kind == Hardware::kPocl) {
    rebind(*library, "getenv", with_method_for_any_barrier);
  }
  if (device.type == GANTRY_DEVICE_CPU) {
    // It loads libraries for its first context, under locks of its own. Left until later, that
    // could deadlock with a library's constructor. A failure comes again when the device is opened.
    std::ignore = device.driver->context();
  }
}

Status check_may_run_kernels(const Hardware& device) {
  if (device.kind == Hardware::kPocl && holds_loaders_lock()) {
    return {GANTRY_ERROR_UNSUPPORTED,
            "PoCL cannot run a kernel inside dlopen or dlclose, since its own threads load kernels "
            "with dlopen; offload outside the library's constructors and destructors"};
  }
  return {};
}

}  // namespace gantry::opencl
