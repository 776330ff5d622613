#include "support/system/loader.h"

#include <unwind.h>

#include "support/system/loaded_object.h"

namespace gantry {

LoaderAmongCallers find_loader_among_callers() {
  // A walk that gets to the start of the thread ends on a null address.
  uintptr_t last = 0;
  auto visit = [](_Unwind_Context* frame, void* argument) {
    auto& address = *static_cast<uintptr_t*>(argument);
    address = _Unwind_GetIP(frame);
    return LoadedObject::loader().contains(address) ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &last);
  if (last == 0) {
    return LoaderAmongCallers::kNo;
  }
  return LoadedObject::loader().contains(last) ? LoaderAmongCallers::kYes
                                               : LoaderAmongCallers::kUnknown;
}

}  // namespace gantry
