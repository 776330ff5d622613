#include "simulators/common/call_sites.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "support/bytes.h"

namespace gantry::sim {
namespace {

using Stack = std::vector<uintptr_t>;

const void* object_around(uintptr_t address) {
  Dl_info place{};
  dladdr(as_pointer(address), &place);
  return place.dli_fbase;
}

Stack current_stack() {
  Stack stack;
  auto visit = [](_Unwind_Context* frame, void* frames) {
    static_cast<Stack*>(frames)->push_back(_Unwind_GetIP(frame));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &stack);
  return stack;
}

// The dynamic linker is slow to answer, so each thread remembers.
bool is_in_executable(uintptr_t address) {
  static thread_local auto* const kKnown = new std::map<uintptr_t, bool>;
  auto [entry, is_new] = kKnown->try_emplace(address);
  if (is_new) {
    entry->second = object_around(address) == object_around(getauxval(AT_ENTRY));
  }
  return entry->second;
}

}  // namespace

bool lists_call_sites() {
  static const bool kIsSet = std::getenv("GANTRY_SIM_CALL_SITES") != nullptr;
  return kIsSet;
}

bool is_new_call_site(std::string_view call) {
  static constinit std::mutex mutex;
  static auto* const kSeen = new std::set<std::pair<std::string, Stack>>;
  Stack stack = current_stack();
  stack.erase(std::ranges::find_if(stack, is_in_executable), stack.end());
  std::scoped_lock lock(mutex);
  return kSeen->emplace(call, std::move(stack)).second;
}

}  // namespace gantry::sim
