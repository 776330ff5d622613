// What the constructs that one thread has left unfinished still hold in a device's table.
//
// Such a construct leaves the table at once, so that the thread's next one finds what it would
// have. But its kernel is still at work. So this keeps its memory, and one count on each mapping
// that it had counted. To other threads, all those constructs look like one long region; if they
// drop their own references meanwhile, it is this that copies the data back.
//
// One thread at a time uses it, and every call is made under the table's lock.
#pragma once

#include "libomptarget/mapping/map_plan.h"

namespace gantry {

class HeldMappings {
 public:
  using Access = DataEnvironment::Access;

  // These two become those of the long region. They are the owner's to take through `leave`.
  HeldMappings(MapItems& items, MapPlan& plan) : items_(items), plan_(plan) {}

  // Whether a region that has entered would do no more as it leaves than lower counts and drop what
  // it has made itself, and uploads only to that.
  static bool can_take_over_region(const MapPlan& plan, const MapItems& items);
  // The device memory that it has taken for new mappings and private copies.
  static size_t new_bytes(const MapPlan& plan);
  // Has it leave. Its uploads are still to be made.
  void take_over_region(const Access& access, MapPlan& plan, MapItems& items);
  void take_over_update(const Access& access, MapPlan& plan);
  // For `exit data`, before its plan is made. It does nothing, and says false, unless every mapping
  // would stay even without the counts here.
  bool try_take_over_exit(const Access& access, MapPlan& plan, MapItems& items,
                          bool ends_data_region);

  bool is_empty() const { return held_.empty() && !plan_.retains_anything(); }
  // Once the device has finished. The plan then lists any downloads, and has yet to be released.
  void leave(const Access& access);

 private:
  struct Held {
    Mapping* mapping;
    bool is_counted = false;
    AddressRange returning;  // of the latest item that would copy it back
  };

  static bool is_made_by(const MapPlan& plan, const Mapping* mapping);
  Held& hold(Mapping& mapping);
  Held& count(Mapping& mapping);
  void count_items(const MapItems& items, const MapPlan* maker);
  bool is_counted(const Mapping& mapping) const;

  MapItems& items_;
  MapPlan& plan_;
  std::vector<Held> held_;  // sorted by the mapping's address
};

}  // namespace gantry
