// The `target data` constructs that have begun and not ended.
//
// The compiler calls the same two functions for their ends as for `enter data` and `exit data`. It
// asks for the default device again at the end, and passes bases that `use_device_addr` has had
// overwritten. What tells the pair is that both calls pass the same arrays, untouched in between.
//
// Any thread may call anything here.
#pragma once

#include <optional>

#include "libomptarget/abi/records.h"

namespace gantry {

struct TargetDevice;

// For one call that may begin such a construct, before its items are mapped.
class DataRegionStart {
 public:
  // Null is the host.
  DataRegionStart(const abi::MapArrays& maps, TargetDevice* target);
  // Once the items are mapped.
  void finish() const;

 private:
  void** bases_to_mark_ = nullptr;
};

// If the call ends such a construct, gives its device and puts the bases back as they were.
std::optional<TargetDevice*> end_data_region(const abi::MapArrays& maps);

void restore_bases(const abi::MapArrays& maps);
// The start of such a construct may mark its arrays, by overwriting the first base. This puts that
// base back, for a program that calls us by hand and passes the same arrays to a construct in
// between.
inline void restore_if_marked(const abi::MapArrays& maps) {
  if (maps.count > 0 && maps.bases[0] == static_cast<void*>(maps.bases)) [[unlikely]] {
    restore_bases(maps);
  }
}

}  // namespace gantry
