#include "plugins-nextgen/amdgpu/queue.h"

#include "plugins-nextgen/amdgpu/dispatch.h"

namespace gantry::amdgpu {
namespace {

constexpr uint64_t kUntilWoken = UINT64_MAX;

// A null signal is no dependency.
Packet barrier_packet(hsa_signal_t dependency = {}) {
  Packet packet{.barrier = {}};
  packet.barrier.header =
      packet_header(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_NONE, HSA_FENCE_SCOPE_NONE);
  packet.barrier.dep_signal[0] = dependency;
  return packet;
}

struct WaitingCopy {
  Device& device;
  Transfer transfer;
  hsa_signal_t dependency;
  hsa_signal_t completion;
};

// On a thread of ROCr's. False means that it is not to be called again.
bool start_waiting_copy(hsa_signal_value_t /*value*/, void* data) {
  const std::unique_ptr<WaitingCopy> copy(static_cast<WaitingCopy*>(data));
  Status started =
      copy->device.engines.start(copy->transfer, {&copy->dependency, 1}, copy->completion);
  if (!started.ok()) {
    copy->device.health.lose(fmt::format("a copy could not be started: {}", started.message()));
  }
  return false;
}

}  // namespace

Queue::~Queue() {
  // The caller may know that the work is done without this queue having noticed.
  const bool has_work = tail_.kind != Tail::kFinished || !timeline_.is_empty();
  if (has_work && !drain().ok()) {
    timeline_.abandon();
  } else {
    if (argument_buffer_ != nullptr) {
      warn_if_failed(free_on_host(argument_buffer_));
    }
    if (counter_.handle != 0) {
      warn_if_failed(ROCR_CALL(hsa_signal_destroy, counter_));
    }
  }
  set_busy(false);
  if (exclusive_) {
    device_.hardware_queues.destroy_exclusive(hardware_);
  }
}

Status Queue::start(bool exclusive) {
  GANTRY_TRY(ROCR_CALL(hsa_signal_create, counter_value_, 0, nullptr, &counter_));
  if (exclusive) {
    GANTRY_ASSIGN(hardware_, device_.hardware_queues.create_exclusive());
    exclusive_ = true;
  }
  return {};
}

Status Queue::start_on(hsa_queue_t* native) {
  GANTRY_TRY(start(false));
  GANTRY_ASSIGN(hardware_, device_.hardware_queues.adopt_exclusive(native));
  exclusive_ = true;
  return {};
}

// Makes room on the timeline for one more point.
Status Queue::prepare() {
  GANTRY_TRY(device_.health.check());
  while (timeline_.is_full()) {
    GANTRY_TRY(advance(kUntilWoken));
  }
  set_busy(true);
  // The application may have added packets of its own, which no signal of ours covers.
  if (exclusive_ && tail_.kind != Tail::kCopy) {
    tail_ = {Tail::kPacket, last_ticket_ + 1};
  }
  return {};
}

Status Queue::mark(uint32_t flags) {
  GANTRY_TRY(prepare());
  if (exclusive_) {
    return submit_barrier(flags, false);
  }
  if (flags == 0) {
    ++last_ticket_;
  } else if (tail_.signal) {
    timeline_.add(++last_ticket_, {tail_.signal.handle(), 0, tail_.signal});
  } else if (tail_.kind == Tail::kFinished && timeline_.is_empty()) {
    timeline_.skip_to(++last_ticket_);
    set_busy(false);
  } else {
    return submit_barrier(flags, false);
  }
  return {};
}

Status Queue::launch(const gantry_launch& launch, uint32_t flags) {
  return dispatch(launch, flags, false);
}

Status Queue::launch_timed(const gantry_launch& launch, uint32_t begin, uint32_t end,
                           uint32_t flags) {
  GANTRY_TRY(dispatch(launch, flags, true));
  take_timestamp_from_tail(begin, true);
  take_timestamp_from_tail(end, false);
  return {};
}

Status Queue::dispatch(const gantry_launch& launch, uint32_t flags, bool is_timed) {
  GANTRY_TRY(check_launch(launch, device_.gpu.info));
  GANTRY_ASSIGN(std::byte * arguments, place_arguments(launch.kernel->metadata));
  GANTRY_TRY(prepare());
  GANTRY_TRY(is_timed ? start_profiling() : Status());
  write_arguments(launch, hardware_queue().handle(), arguments);
  // Arguments are freed only at a completion signal. A long run of launches gets one now and then,
  // so that the host can reuse the ring while the GPU still has work.
  if (timeline_.uncovered_argument_bytes() >= ArgumentRing::kBytes / 4) {
    flags |= GANTRY_WORK_HOST_WAITS;
  }
  // Between an upload and a download, a signal now saves a barrier packet later.
  const bool expects_copy = tail_.kind == Tail::kCopy && flags == 0;
  return submit_packet(dispatch_packet(launch, arguments), launch.kernel, flags,
                       expects_copy || is_timed);
}

Result<std::byte*> Queue::place_arguments(const KernelMetadata& kernel) {
  if (argument_buffer_ == nullptr) {
    const Gpu& gpu = device_.gpu;
    GANTRY_ASSIGN(void* buffer,
                  allocate_on_host(gpu, gpu.host.argument_pool, ArgumentRing::kBytes));
    argument_buffer_ = static_cast<std::byte*>(buffer);
  }
  while (true) {
    if (auto offset =
            timeline_.arguments().allocate(kernel.argument_bytes, kernel.argument_alignment)) {
      return argument_buffer_ + *offset;
    }
    if (timeline_.is_empty()) {  // only after launches that failed
      GANTRY_TRY(submit_barrier(GANTRY_WORK_HOST_WAITS, false));
    }
    GANTRY_TRY(advance(kUntilWoken));
  }
}

Status Queue::transfer(const Transfer& transfer, uint32_t flags) {
  GANTRY_TRY(prepare());
  if (tail_.kind == Tail::kPacket && !tail_.signal) {
    GANTRY_TRY(submit_barrier(0, true));
  }
  GANTRY_ASSIGN(Signal signal, device_.signals.take());
  if (exclusive_) {
    GANTRY_TRY(start_when_ready(transfer, signal.handle()));
  } else if (tail_.kind == Tail::kFinished) {
    GANTRY_TRY(device_.engines.start(transfer, {}, signal.handle()));
  } else {
    const hsa_signal_t dependency = tail_.signal.handle();
    GANTRY_TRY(device_.engines.start(transfer, {&dependency, 1}, signal.handle()));
  }
  retain_tail_signal();
  timeline_.add(++last_ticket_, {signal.handle(), 0, signal});
  tail_ = {Tail::kCopy, last_ticket_, std::move(signal)};
  // What the application puts on the native queue next must follow the copy too.
  return exclusive_ ? mark(flags) : Status();
}

// An engine runs its copies in order, so a copy that waited there would block every other queue's.
Status Queue::start_when_ready(const Transfer& transfer, hsa_signal_t completion) {
  if (transfer.shape.rows > 1) {
    return {GANTRY_ERROR_UNSUPPORTED, "ROCr could refuse the rectangle when it is too late"};
  }
  auto copy = std::make_unique<WaitingCopy>(device_, transfer, tail_.signal.handle(), completion);
  GANTRY_TRY(ROCR_CALL(hsa_amd_signal_async_handler, copy->dependency, HSA_SIGNAL_CONDITION_LT, 1,
                       start_waiting_copy, copy.get()));
  std::ignore = copy.release();
  return {};
}

Result<Signal> Queue::record(uint32_t flags) {
  GANTRY_TRY(prepare());
  GANTRY_TRY(submit_barrier(flags, true));
  return tail_.signal;
}

Status Queue::timestamp(uint32_t number, uint32_t flags) {
  GANTRY_TRY(prepare());
  GANTRY_TRY(start_profiling());
  GANTRY_TRY(submit_barrier(flags, true));
  take_timestamp_from_tail(number, false);
  return {};
}

void Queue::take_timestamp_from_tail(uint32_t number, bool is_start) {
  timestamps_.resize(std::max<size_t>(timestamps_.size(), number + 1));
  timestamps_[number] = {tail_.signal, is_start};
}

Result<uint64_t> Queue::read_timestamp(uint32_t number) const {
  const Timestamp& timestamp = timestamps_.at(number);
  hsa_amd_profiling_dispatch_time_t times{};
  GANTRY_TRY(ROCR_CALL(hsa_amd_profiling_get_dispatch_time, device_.gpu.agent,
                       timestamp.signal.handle(), &times));
  return timestamp.is_start ? times.start : times.end;
}

Status Queue::await(hsa_signal_t signal, Signal share, uint32_t flags) {
  GANTRY_TRY(prepare());
  timeline_.retain(std::move(share));
  return submit_packet(barrier_packet(signal), nullptr, flags, false);
}

Status Queue::submit_barrier(uint32_t flags, bool needs_signal) {
  return submit_packet(barrier_packet(), nullptr, flags, needs_signal);
}

// `packet` is a dispatch of `kernel`, or else a barrier with one dependency at most.
Status Queue::submit_packet(Packet packet, const Kernel* kernel, uint32_t flags,
                            bool needs_signal) {
  Completion completion;
  if (needs_signal) {
    GANTRY_ASSIGN(completion.share, device_.signals.take());
    completion.signal = completion.share.handle();
  } else if (flags != 0) {
    completion = {counter_, --counter_value_};
  }

  Packet batch[2];
  size_t count = 0;
  if (tail_.kind == Tail::kCopy && kernel == nullptr) {
    packet.barrier.dep_signal[1] = tail_.signal.handle();
  } else if (tail_.kind == Tail::kCopy) {
    batch[count++] = barrier_packet(tail_.signal.handle());
  }
  const bool is_seen = completion.signal.handle != 0;
  packet.dispatch.header = packet_header(
      kernel != nullptr ? HSA_PACKET_TYPE_KERNEL_DISPATCH : HSA_PACKET_TYPE_BARRIER_AND,
      kernel != nullptr || exclusive_ ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_NONE,
      is_seen ? HSA_FENCE_SCOPE_SYSTEM : HSA_FENCE_SCOPE_AGENT);
  // Only a packet that follows one of this queue's needs the barrier bit. The others may overlap
  // the packets of other queues.
  if (tail_.kind == Tail::kPacket) {
    packet.dispatch.header |= kBarrierBit;
  }
  packet.dispatch.completion_signal = completion.signal;
  batch[count++] = packet;

  HardwareQueue& hardware = hardware_queue();
  GANTRY_ASSIGN(
      uint64_t index,
      hardware.submit({batch, count}, kernel != nullptr ? kernel->lasting_name : nullptr,
                      is_seen && !needs_signal ? std::optional(completion.value) : std::nullopt));
  timeline_.note_packet(hardware, index);
  retain_tail_signal();
  tail_ = {Tail::kPacket, ++last_ticket_, completion.share};
  if (flags != 0) {
    timeline_.add(last_ticket_, std::move(completion));
  } else if (completion.share) {
    timeline_.retain(std::move(completion.share));
  }
  return {};
}

HardwareQueue& Queue::hardware_queue() {
  if (!exclusive_ && !is_borrowing_) {
    hardware_ = &device_.hardware_queues.borrow(hardware_);
    is_borrowing_ = true;
  }
  return *hardware_;
}

void Queue::set_busy(bool is_busy) {
  if (std::exchange(is_busy_, is_busy) != is_busy) {
    device_.busy_queues += is_busy ? 1 : -1;
  }
}

void Queue::retain_tail_signal() {
  if (tail_.signal) {
    timeline_.retain(std::move(tail_.signal));
  }
}

Status Queue::advance(uint64_t sleep_nanoseconds) {
  GANTRY_TRY(timeline_.advance(sleep_nanoseconds));
  if (completed() >= tail_.ticket) {
    tail_ = {};
    set_busy(false);
    if (std::exchange(is_borrowing_, false)) {
      HardwareQueuePool::give_back(*hardware_);
    }
  }
  return {};
}

Status Queue::drain() {
  GANTRY_TRY(mark(GANTRY_WORK_HOST_WAITS));
  while (completed() < last_ticket_) {
    GANTRY_TRY(advance(kUntilWoken));
  }
  return {};
}

}  // namespace gantry::amdgpu
