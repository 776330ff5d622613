// What the code from Gantry's flang plugin passes to libomptarget for each device construct.
//
// The program's own frame holds the record and all that it points to. Every field is one word,
// which is all that the plugin has to know of the layout.
#pragma once

#include <cstdint>

namespace gantry::compiler {

struct FortranConstruct {
  enum Kind : int64_t { kRegion, kEnterData, kExitData, kUpdate, kBeginData, kEndData };
  // Each of these is an array with a word for each item, as clang has them.
  enum Column : int64_t { kBases, kBegins, kSizes, kTypes, kNames, kMappers, kColumns };

  Kind kind;
  const void* where;  // an ident_t
  int64_t device;
  int64_t condition;
  int64_t item_count;
  void** items;  // the columns, one after the other
  int64_t dependence_count;
  const void* dependences;  // in libomp's layout
  // Null unless the construct is `nowait`. It only calls __tgt_fortran_task, but libomptarget tells
  // constructs apart by its address.
  void* task_routine;

  // For a region. The host's version of it is also the key of its kernel.
  void (*on_host)(void* const* arguments);
  // It only calls __tgt_target_kernel.
  int64_t (*launch)(const void* where, int64_t device, int32_t teams, int32_t threads,
                    const void* key, const void* arguments);
  int64_t teams;  // these three are zero if libomptarget is to choose, or if nothing is known
  int64_t threads;
  int64_t trip_count;
  // What private copies take of the device's heap, as far as their sizes are not constants.
  int64_t private_bytes_per_team;
  int64_t private_bytes_per_thread;
};

// Two flags of map items, which no compiler but ours sets.
//
// The item only describes the next one that lacks this flag: it repeats that one's bytes `size`
// times, `begin` bytes apart. The outermost dimension comes first.
constexpr uint64_t kMapDimension = uint64_t{1} << 45;
// With `attach`: if the descriptor at `base` is on the device, it is to say what the host's does.
// With `implicit` too, that holds only if it points to mapped data, or did so last time.
constexpr uint64_t kMapDescriptor = uint64_t{1} << 46;

}  // namespace gantry::compiler
