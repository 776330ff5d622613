// What a `nowait` construct must read where it is met, but the compiler passes only by address:
// firstprivate arrays and objects, the pointers that lead to sections, and the descriptions of
// strided ones. By the time that the construct starts, those may have changed or be gone.
//
// The addresses lie in the task's record, in its three arrays of bases, begins and sizes. Which of
// its words they are is known once the task's routine has passed us the arrays.
//
// One thread at a time uses one.
#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <span>
#include <vector>

#include "libomptarget/abi/records.h"
#include "support/address_range.h"
#include "support/status.h"

namespace gantry {

class SavedValues {
 public:
  using Record = std::span<const uintptr_t>;

  // The words that give one value. They are the same in every record of a routine.
  struct Place {
    enum class Kind { kVariable, kPointer, kDescription } kind;
    size_t address;
    size_t bytes;  // of a variable

    auto operator<=>(const Place&) const = default;
  };
  using Places = absl::InlinedVector<Place, 2>;

  static Places find(Record record, const abi::MapArrays& maps);

  void save(Record record, const Places& places);
  // For a routine that has not run yet. It saves everything that could turn out to be such a value.
  void save_candidates(Record original);

  // Points the items at the saved values, which last as long as this does.
  Status substitute(Record record, abi::MapArrays& maps);

 private:
  struct Value {
    explicit Value(AddressRange of);

    AddressRange original;
    std::unique_ptr<std::byte[]> storage;
    void* copy;
  };

  bool save_if_readable(AddressRange range);
  Result<void*> copy_of(AddressRange range, const char* name) const;

  std::vector<Value> values_;
  std::vector<const void*> pointers_;  // for each item
};

}  // namespace gantry
