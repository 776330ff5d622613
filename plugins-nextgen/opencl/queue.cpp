#include "plugins-nextgen/opencl/queue.h"

using namespace gantry;
using namespace gantry::opencl;

gantry_queue::gantry_queue(gantry_device& device, Owned<cl_command_queue> handle)
    : device_(device),
      handle_(std::move(handle)),
      properties_(ask<cl_bitfield>(cl.clGetCommandQueueInfo, native(), CL_QUEUE_PROPERTIES)) {}

Status gantry_queue::prepare() {
  // A program may submit for ever and never wait.
  constexpr size_t kMostUnpolled = 64;
  if (unfinished_.size() >= kMostUnpolled) {
    retire();
  }
  GANTRY_TRY(failure_.clone());
  if ((properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    return CL_CALL(clEnqueueBarrierWithWaitList, native(), 0, nullptr, nullptr);
  }
  return {};
}

// The command is on the queue, so a failure from here on is left for `poll` to report.
gantry_ticket gantry_queue::accept(Owned<cl_event> event) {
  unfinished_.push_back(std::make_shared<Event>(std::move(event)));
  // Until it is flushed, a command need never start.
  if (const Status flushed = CL_CALL(clFlush, native()); !flushed.ok()) {
    failure_ = Status(GANTRY_ERROR_DEVICE_LOST, flushed.message());
  }
  return completed_ + unfinished_.size();
}

Status gantry_queue::mark(gantry_ticket* ticket) {
  return submit(ticket, [](cl_command_queue queue, cl_event* event) {
    return CL_CALL(clEnqueueMarkerWithWaitList, queue, 0, nullptr, event);
  });
}

void gantry_queue::retire() {
  for (; failure_.ok() && !unfinished_.empty(); unfinished_.pop_front(), ++completed_) {
    Result<bool> is_complete = unfinished_.front()->poll();
    if (!is_complete.ok() || !*is_complete) {
      failure_ = is_complete.take_status();
      return;
    }
  }
}

Status gantry_queue::poll(gantry_ticket* completed) {
  retire();
  *completed = completed_;
  if (device_.hardware.kind == Hardware::kIntelCpu && !unfinished_.empty()) {
    (waiting_thread_ ? *waiting_thread_ : waiting_thread_.emplace()).wait_for(last_event());
  }
  return failure_.clone();
}

Status gantry_queue::wait(gantry_ticket ticket, std::chrono::nanoseconds timeout,
                          gantry_ticket* completed) {
  GANTRY_TRY(poll(completed));
  if (ticket <= completed_) {
    return {};
  }
  GANTRY_TRY(unfinished_.at(ticket - completed_ - 1)->sleep(timeout));
  return poll(completed);
}

Status gantry_queue::check_profiling() const {
  if ((properties_ & CL_QUEUE_PROFILING_ENABLE) == 0) {
    return {GANTRY_ERROR_UNSUPPORTED, "the queue was made without profiling"};
  }
  return {};
}

void gantry_queue::stamp(uint32_t number, cl_profiling_info stage) {
  stamps_[number] = {last_event(), stage};
}

Result<uint64_t> gantry_queue::read_stamp(uint32_t number) const {
  const auto& [event, stage] = stamps_.at(number);
  return event->device_time(stage);
}

namespace gantry::opencl {

Result<Owned<cl_command_queue>> make_command_queue(const gantry_device& device) {
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, profiles_queues() ? cl_queue_properties{CL_QUEUE_PROFILING_ENABLE} : 0,
      0};
  return CL_CREATE(clCreateCommandQueueWithProperties, device.native_context(),
                   device.hardware.handle, properties);
}

Status queue_create(gantry_device* device, uint32_t /*queue_flags*/, gantry_queue** queue) {
  GANTRY_ASSIGN(Owned<cl_command_queue> handle, make_command_queue(*device));
  *queue = new gantry_queue(*device, std::move(handle));
  return {};
}

Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue) {
  auto* handle = static_cast<cl_command_queue>(native);
  if (ask<cl_context>(cl.clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT) !=
          device->native_context() ||
      ask<cl_device_id>(cl.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE) !=
          device->hardware.handle) {
    return {GANTRY_ERROR_INVALID_ARGUMENT,
            "it is not a command queue of the device and its context"};
  }
  GANTRY_TRY(CL_CALL(clRetainCommandQueue, handle));
  *queue = new gantry_queue(*device, Owned<cl_command_queue>(handle));
  return {};
}

}  // namespace gantry::opencl
