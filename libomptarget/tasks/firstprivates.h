// The values that a `nowait` region's firstprivate arrays and objects had where it was met.
//
// Clang copies them into the task, but only for the host's version of the region. For the device it
// passes the originals' addresses, which by then may hold something else. Those addresses lie in
// the task's record too, in its three arrays of bases, begins and sizes. Which of its words they
// are is known once the task's routine has passed us the arrays.
//
// One thread at a time uses one.
#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <span>

#include "libomptarget/base/abi.h"
#include "libomptarget/base/address_range.h"
#include "support/status.h"

namespace gantry {

class Firstprivates {
 public:
  using Record = std::span<const uintptr_t>;

  // The words that give one variable. They are the same in every record of a routine.
  struct Place {
    size_t address;
    size_t bytes;
  };
  using Places = absl::InlinedVector<Place, 2>;

  static Places find(Record record, const abi::MapArrays& maps);

  void save(Record record, const Places& places);
  // For a routine that has not run yet. It saves everything that could turn out to be one.
  void save_candidates(Record record);

  // Points the items at the saved values, which last as long as this does.
  Status substitute(Record record, const abi::MapArrays& maps) const;

 private:
  struct Value {
    explicit Value(AddressRange of);

    AddressRange original;
    std::unique_ptr<std::byte[]> storage;
    void* copy;
  };

  std::vector<Value> values_;
};

}  // namespace gantry
