#include "runtime/process/vendor_handlers.h"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "support/system/imports.h"

extern "C" void* __dso_handle;

namespace gantry {
namespace {

struct Handler {
  void (*function)(void*);
  void* argument;
  pid_t process = getpid();
};

constinit std::atomic<bool> is_exiting = false;
constinit std::atomic<bool> vendors_have_ended = false;

// Only the exiting thread uses it.
std::vector<Handler>& handlers_put_off() {
  static auto* const handlers = new std::vector<Handler>;
  return *handlers;
}

// dlclose runs a library's handlers too, and those cannot wait.
void run_or_put_off(void* argument) {
  const std::unique_ptr<Handler> handler(static_cast<Handler*>(argument));
  if (handler->process != getpid()) {
    return;
  }
  if (is_exiting && !vendors_have_ended) {
    handlers_put_off().push_back(*handler);
  } else {
    handler->function(handler->argument);
  }
}

// Handlers run from the newest, so the second tells the first that it is exit() that calls.
int register_handler(void (*function)(void*), void* argument, void* library) noexcept {
  auto* handler = new (std::nothrow) Handler{function, argument};
  if (handler == nullptr) {
    return -1;
  }
  return ::abi::__cxa_atexit(run_or_put_off, handler, library) |
         ::abi::__cxa_atexit([](void*) { is_exiting = true; }, nullptr, &__dso_handle);
}

}  // namespace

void note_vendor_loading(bool is_loading) {
  static auto* const substitution = new std::optional<TemporaryReplacement>;
  if (is_loading && !*substitution) {
    substitution->emplace(Replacement(::abi::__cxa_atexit, register_handler));
  } else if (!is_loading) {
    substitution->reset();
  }
}

void run_vendor_handlers() {
  if (!vendors_have_ended.exchange(true)) {
    for (const Handler& handler : handlers_put_off()) {
      handler.function(handler.argument);
    }
  }
}

}  // namespace gantry
