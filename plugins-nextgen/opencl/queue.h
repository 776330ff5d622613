// An in-order queue. Every command has an event, from which its progress and its failure are read.
//
// Calls on one queue never overlap.
#pragma once

#include <deque>

#include "plugins-nextgen/opencl/waiting_thread.h"

struct gantry_queue {
 public:
  using Status = gantry::Status;
  using Event = gantry::opencl::Event;

  gantry_queue(gantry_device& device, gantry::opencl::Owned<cl_command_queue> handle);

  gantry_device& device() const { return device_; }
  cl_command_queue native() const { return handle_.get(); }

  // `enqueue(queue, &event)` adds one command.
  template <class Enqueue>
  Status submit(gantry_ticket* ticket, Enqueue enqueue) {
    GANTRY_TRY(prepare());
    cl_event event = nullptr;
    GANTRY_TRY(enqueue(native(), &event));
    *ticket = accept(gantry::opencl::Owned<cl_event>(event));
    return {};
  }
  Status mark(gantry_ticket* ticket);
  // That of the command that has just been submitted.
  const std::shared_ptr<Event>& last_event() const { return unfinished_.back(); }

  Status poll(gantry_ticket* completed);
  Status wait(gantry_ticket ticket, std::chrono::nanoseconds timeout, gantry_ticket* completed);

  // GANTRY_ERROR_UNSUPPORTED if the queue has no profiling, and so no timestamps.
  Status check_profiling() const;
  // Has a timestamp stand for one stage of the command that has just been submitted.
  void stamp(uint32_t number, cl_profiling_info stage);
  gantry::Result<uint64_t> read_stamp(uint32_t number) const;

 private:
  Status prepare();
  gantry_ticket accept(gantry::opencl::Owned<cl_event> event);
  void retire();

  gantry_device& device_;
  const gantry::opencl::Owned<cl_command_queue> handle_;
  const cl_command_queue_properties properties_;
  gantry_ticket completed_ = 0;
  std::deque<std::shared_ptr<Event>> unfinished_;  // one for each ticket after `completed_`
  Status failure_;
  std::optional<gantry::opencl::WaitingThread> waiting_thread_;  // started when first needed
  std::map<uint32_t, std::pair<std::shared_ptr<Event>, cl_profiling_info>> stamps_;
};

namespace gantry::opencl {

Result<Owned<cl_command_queue>> make_command_queue(const gantry_device& device);

// The table's slots of the same names.
Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue);
Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue);

}  // namespace gantry::opencl
