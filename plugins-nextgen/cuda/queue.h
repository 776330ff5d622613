// A CUDA stream, with tickets.
//
// Where the host will wait, the stream writes the ticket into pinned memory. Polling that takes no
// lock in the driver, so waiting threads do not delay those that submit. The driver is asked only
// now and then, to notice a fault, or always if it cannot do such writes. Long copies over the link
// are marked by events instead, and so is an upload that a kernel follows.
//
// Calls on one queue never overlap.
#pragma once

#include <chrono>
#include <vector>

#include "plugins-nextgen/cuda/copy_marks.h"
#include "plugins-nextgen/cuda/module.h"

namespace gantry::cuda {

// The driver makes a launch wait once about a thousand are unfinished on its stream.
constexpr uint32_t kQueueDepth = 768;

// Its events are made when they are first needed.
struct Timestamp {
  CUevent event = nullptr;
  CUevent previous = nullptr;  // recorded just before `event`, for a kernel's beginning
  bool begins_kernel = false;
  bool is_set = false;
};

}  // namespace gantry::cuda

struct gantry_queue {
  gantry_device* device;
  CUstream stream = nullptr;
  bool is_adopted = false;
  bool is_exclusive = false;
  gantry_ticket* progress = nullptr;  // pinned; written by the stream
  uint64_t* release_count = nullptr;  // pinned; written by the host, to end a StreamStall
  bool writes_progress = true;        // until the driver refuses
  uint64_t* spare_word = nullptr;     // pinned; nothing reads it
  gantry::cuda::CopyMarks copy_marks;
  std::vector<gantry::cuda::Timestamp> timestamps;

  CUresult fault = CUDA_SUCCESS;
  gantry_ticket submitted = 0;
  gantry_ticket completed = 0;
  // The last work is an awaited upload, whose mark depends on what comes next.
  bool owes_mark = false;
  bool may_be_on_copy_engine = true;  // kept for timed launches, which clear it
  // The last launch that may have left text in the driver's printf buffer.
  gantry_ticket output = 0;
  std::chrono::steady_clock::time_point next_query;
};

namespace gantry::cuda {

// Makes the queue's context current for a call that adds to its stream.
class Submission {
 public:
  explicit Submission(gantry_queue& queue, bool is_launch = false);

  // As ContextScope's.
  Status status() const { return scope_.status(); }

 private:
  ContextScope scope_;
};

// The table's slots of the same names.
Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue);
Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue);
void queue_destroy(gantry_queue* queue);
Status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket);
Status queue_poll(gantry_queue* queue, gantry_ticket* completed);
Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket);
Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket);
Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket);
Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket);
Status prefetch(gantry_queue* queue, const void* address, size_t bytes, bool to_host,
                uint32_t flags, gantry_ticket* ticket);

}  // namespace gantry::cuda
