// Tells when a stream's copies are over, by events.
//
// A stream's write of its ticket is quicker to notice. But one between a long copy and a kernel
// keeps the streams from overlapping their uploads with their downloads. One queue owns it, and the
// queue's context is current in every call that may reach the driver.
#pragma once

#include <deque>
#include <vector>

#include "plugins-nextgen/cuda/driver.h"

namespace gantry::cuda {

class CopyMarks {
 public:
  // False if the driver could not, and then the ticket needs another kind of mark.
  bool record(CUstream stream, gantry_ticket ticket);
  bool empty() const { return pending_.empty(); }
  // The highest ticket that is known to be complete, given that `completed` is.
  gantry_ticket poll(gantry_ticket completed);
  void destroy_events();

 private:
  struct Mark {
    gantry_ticket ticket;
    CUevent event;
  };

  std::deque<Mark> pending_;
  std::vector<CUevent> spare_;
};

}  // namespace gantry::cuda
