#include "support/plugin/exit_handlers.h"

#include <mutex>
#include <optional>
#include <vector>

#include "support/bytes.h"

namespace gantry {
namespace {

struct ExitHandler {
  void (*function)(void*);
  void* argument;
  uintptr_t object;
};

struct ExitHandlers {
  std::mutex mutex;
  std::vector<ExitHandler> list;
};

ExitHandlers& exit_handlers() {
  static auto* const handlers = new ExitHandlers;
  return *handlers;
}

std::optional<ExitHandler> take_newest(AddressRange objects) {
  std::scoped_lock lock(exit_handlers().mutex);
  std::vector<ExitHandler>& list = exit_handlers().list;
  auto newest = std::find_if(list.rbegin(), list.rend(), [&](const ExitHandler& handler) {
    return objects.contains(handler.object);
  });
  if (newest == list.rend()) {
    return std::nullopt;
  }
  ExitHandler handler = *newest;
  list.erase(std::next(newest).base());
  return handler;
}

}  // namespace

int keep_exit_handler(void (*function)(void*), void* argument, void* object) {
  std::scoped_lock lock(exit_handlers().mutex);
  exit_handlers().list.push_back({function, argument, as_address(object)});
  return 0;
}

void run_exit_handlers(AddressRange objects) {
  while (std::optional<ExitHandler> handler = take_newest(objects)) {
    handler->function(handler->argument);
  }
}

}  // namespace gantry
