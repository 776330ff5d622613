#include "support/system/loader.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <span>

#include "support/bytes.h"

namespace gantry {
namespace {

// Read from its own headers, since asking the loader could mean waiting for it.
bool is_in_loader(uintptr_t address) {
  const uintptr_t base = _r_debug.r_ldbase;
  const auto& file = *static_cast<const ElfW(Ehdr)*>(as_pointer(base));
  const std::span segments(static_cast<const ElfW(Phdr)*>(as_pointer(base + file.e_phoff)),
                           file.e_phnum);
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && address - (base + segment.p_vaddr) < segment.p_memsz;
  });
}

}  // namespace

LoaderAmongCallers find_loader_among_callers() {
  // A walk that gets to the start of the thread ends on a null address.
  uintptr_t last = 0;
  auto visit = [](_Unwind_Context* frame, void* argument) {
    auto& address = *static_cast<uintptr_t*>(argument);
    address = _Unwind_GetIP(frame);
    return is_in_loader(address) ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &last);
  if (last == 0) {
    return LoaderAmongCallers::kNo;
  }
  return is_in_loader(last) ? LoaderAmongCallers::kYes : LoaderAmongCallers::kUnknown;
}

}  // namespace gantry
