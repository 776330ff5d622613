#include "plugins-nextgen/cuda/copy_marks.h"

#include <algorithm>

namespace gantry::cuda {

bool CopyMarks::record(CUstream stream, gantry_ticket ticket) {
  if (spare_.empty()) {
    CUevent event = nullptr;
    if (driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
      return false;
    }
    spare_.push_back(event);
  }
  if (driver.cuEventRecord(spare_.back(), stream) != CUDA_SUCCESS) {
    return false;
  }
  pending_.push_back({ticket, spare_.back()});
  spare_.pop_back();
  return true;
}

// After a fault no event completes, and the stream's own query reports it.
gantry_ticket CopyMarks::poll(gantry_ticket completed) {
  while (!pending_.empty() && (pending_.front().ticket <= completed ||
                               driver.cuEventQuery(pending_.front().event) == CUDA_SUCCESS)) {
    completed = std::max(completed, pending_.front().ticket);
    spare_.push_back(pending_.front().event);
    pending_.pop_front();
  }
  return completed;
}

void CopyMarks::destroy_events() {
  poll(UINT64_MAX);
  for (CUevent event : spare_) {
    driver.cuEventDestroy(event);
  }
  spare_.clear();
}

}  // namespace gantry::cuda
