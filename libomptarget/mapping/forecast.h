// The most that a construct's items could do to the table and ask of a stream, found without
// changing anything. It tells whether a thread that must not wait can start the construct.
#pragma once

#include "libomptarget/abi/map_items.h"
#include "libomptarget/mapping/data_environment.h"
#include "runtime/observers/construct_kind.h"

namespace gantry {

struct Forecast {
  static Forecast of(ConstructKind kind, const MapItems& items, DataEnvironment& environment,
                     const DataEnvironment::Access& access);

  bool changes_table = false;  // in more than counts that end as they began
  size_t copies = 0;
  size_t largest_copy = 0;
  size_t downloads = 0;  // how many of the copies those are

  // Bytes that the host itself moves, into staging buffers or out of them.
  size_t staged_up = 0;
  size_t staged_down = 0;
  size_t staged_private = 0;
  // How many of those are in memory that the vendor says is pinned, and so may not be staged.
  size_t pinned_by_others = 0;
};

}  // namespace gantry
