#include "runtime/process/call_stack.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "support/bytes.h"

namespace gantry {
namespace {

struct Caller {
  std::string_view function;  // empty unless it is exported
  uintptr_t object_base;
};

// The innermost caller that has one of the names, or else the outermost that can be found.
Caller find_caller(std::initializer_list<std::string_view> names) {
  struct Search {
    std::initializer_list<std::string_view> names;
    Caller latest{};
  } search = {names};

  auto visit = [](_Unwind_Context* frame, void* argument) {
    auto& state = *static_cast<Search*>(argument);
    Dl_info place{};
    // The return address of a call that never returns may lie in the next function.
    if (_Unwind_GetIP(frame) == 0 || dladdr(as_pointer(_Unwind_GetIP(frame) - 1), &place) == 0) {
      return _URC_NO_REASON;
    }
    state.latest = {place.dli_sname != nullptr ? place.dli_sname : "", as_address(place.dli_fbase)};
    const bool found = std::ranges::find(state.names, state.latest.function) != state.names.end();
    return found ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.latest;
}

}  // namespace

bool is_called_at_startup() {
  const uintptr_t dynamic_linker = getauxval(AT_BASE);
  return dynamic_linker != 0 && find_caller({"dlopen", "dlmopen"}).object_base == dynamic_linker;
}

bool is_called_by_exit() {
  return find_caller({"exit", "__cxa_finalize"}).function == "exit";
}

bool is_called_by_signal() {
  int interrupted = 0;
  auto visit = [](_Unwind_Context* frame, void* argument) {
    auto* found = static_cast<int*>(argument);
    _Unwind_GetIPInfo(frame, found);
    return *found != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &interrupted);
  return interrupted != 0;
}

}  // namespace gantry
