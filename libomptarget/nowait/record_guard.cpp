#include "libomptarget/nowait/record_guard.h"

#include <utility>

#include "libomptarget/diagnostics/stop_program.h"
#include "support/address_range.h"
#include "support/bytes.h"

namespace gantry {
namespace {

constexpr uint64_t kCanary = 0x9e37'79b9'7f4a'7c15;

constinit thread_local uint64_t* unchecked_guard = nullptr;

size_t offset_of_guard(size_t bytes) {
  return align_up(bytes, sizeof(kCanary));
}

}  // namespace

size_t guarded_bytes(size_t bytes) {
  return offset_of_guard(bytes) + sizeof(kCanary);
}

abi::Task* guard_record(abi::Task* record, size_t bytes) {
  unchecked_guard = static_cast<uint64_t*>(as_pointer(as_address(record) + offset_of_guard(bytes)));
  *unchecked_guard = kCanary;
  return record;
}

void check_guarded_record() {
  const uint64_t* guard = std::exchange(unchecked_guard, nullptr);
  if (guard != nullptr && *guard != kCanary) {
    stop_program_with_broken_heap(
        "a variable-length array is firstprivate in a region that clang makes a task of, and clang "
        "has copied it past the end of that task; map the array with `to` instead");
  }
}

}  // namespace gantry
