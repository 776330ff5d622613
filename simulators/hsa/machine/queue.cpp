#include "simulators/hsa/machine/queue.h"

#include <atomic>

#include "simulators/common/counter.h"
#include "simulators/hsa/machine/machine.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

constexpr std::chrono::seconds kLongestWaitForScratch(1);

Counter doorbells("doorbells");

hsa_status_t status_of(Fault::Kind kind) {
  if (kind == Fault::Kind::kTrap) {
    return HSA_STATUS_ERROR_EXCEPTION;
  }
  return static_cast<hsa_status_t>(kind == Fault::Kind::kIllegalInstruction
                                       ? HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION
                                       : HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
}

}  // namespace

Queue::Queue(Machine& machine, const Agent& gpu, const hsa_queue_t& description,
             ErrorCallback on_error)
    : Worker("sim-queue", machine.pace, machine.new_random()),
      machine_(machine),
      gpu_(gpu),
      description_(description),
      on_error_(on_error),
      ring_(description.size * sizeof(PacketBytes)) {
  if (ring_.data() == nullptr) {
    sim::stop("out of memory for a queue");
  }
  description_.base_address = ring_.data();
  for (uint64_t index = 0; index < description_.size; ++index) {
    header_at(index) = HSA_PACKET_TYPE_INVALID;
  }
}

PacketBytes& Queue::slot_at(uint64_t index) {
  return reinterpret_cast<PacketBytes*>(ring_.data())[index % description_.size];
}

uint16_t& Queue::header_at(uint64_t index) {
  return reinterpret_cast<uint16_t&>(slot_at(index));
}

void Queue::ring_doorbell(uint64_t index) {
  doorbells.add();
  if (halted_) {
    return;
  }
  if (index >= write_index_) {
    broken(kDoorbellValue, "the doorbell was given {}, and the write index is {}", index,
           write_index_);
  } else if (index >= read_index_ + description_.size) {
    broken(kDoorbellValue, "the doorbell was given {}, and the queue of {} has only read up to {}",
           index, description_.size, read_index_);
  } else if (index < last_doorbell_ && description_.type == HSA_QUEUE_TYPE_SINGLE) {
    broken(kDoorbellValue, "the doorbell was given {} after {}", index, last_doorbell_);
  }
  last_doorbell_ = index;
  // Reading the packets here, on the program's thread, makes the checks independent of timing.
  fetch();
  if (fetch_index_ <= index && index < write_index_) {
    broken(kPublishOrder, "the doorbell was given {} while packet {} had no valid header", index,
           fetch_index_);
  }
  wake();
}

void Queue::check_destroyable() {
  if (has_page_faulted_) {
    broken(kFaultedQueueDestroyed, "a queue of GPU {} was destroyed after its page fault",
           gpu_.gpu_index);
  }
  if (const Operation* kernel = kernels_.find_unsettled(machine_.order)) {
    broken(kQueueNotDrained, "a queue was destroyed while {} may not have completed", kernel->name);
  }
}

void Queue::inactivate(Lock& lock) {
  stop(lock);
  abandon_work();
  machine_.callbacks.cancel(this, lock);
}

void Queue::fetch() {
  while (!halted_ && fetch_index_ < std::min(write_index_, read_index_ + description_.size)) {
    uint16_t header = std::atomic_ref(header_at(fetch_index_)).load(std::memory_order_acquire);
    if ((header & 0xff) == HSA_PACKET_TYPE_INVALID) {
      return;
    }
    auto packet =
        std::make_unique<Packet>(machine_, gpu_, fetch_index_, slot_at(fetch_index_), wake_);
    packet->hold = machine_.pace.hold(random_);
    if (packet->kernel != nullptr) {
      kernels_.add(packet->accessor.operation, machine_.order);
    }
    fetched_.push_back(std::move(packet));
    ++fetch_index_;
  }
}

void Queue::step(Lock& lock) {
  // A packet with a valid header may run before its doorbell rings.
  fetch();
  Packet* next =
      !fetched_.empty() && can_launch(*fetched_.front()) ? fetched_.front().get() : nullptr;
  bool is_held = next != nullptr && !machine_.pace.has_ended(next->hold);
  if (next != nullptr && !is_held && launch_next()) {
    return;
  }
  if (!running_.empty()) {
    advance_a_kernel(lock);
  } else if (is_held) {
    sleep_if_held(next->hold, lock);
  } else if (scratch_deadline_) {
    wake_.wait_for(lock, kLongestWaitForScratch);
  } else {
    sleep(lock);
  }
}

bool Queue::can_launch(const Packet& packet) const {
  return packet.waits_for_earlier() ? running_.empty() : running_.size() < kMostOverlappingKernels;
}

bool Queue::launch_next() {
  Packet& next = *fetched_.front();
  if (next.error != HSA_STATUS_SUCCESS) {
    say(fmt::format("{} cannot be launched", next.accessor.operation->name));
    fail(next.error);
    return true;
  }
  if (next.kernel != nullptr && !has_scratch_for(next)) {
    return false;
  }
  Knowledge& knowledge = next.accessor.knowledge;
  size_t observed = observe(next.dependencies, knowledge);
  if (next.needs_one_dependency ? observed == 0 : !next.dependencies.empty()) {
    return false;
  }
  knowledge.merge(launched_);
  if (next.waits_for_earlier()) {
    knowledge.merge(completed_);
  }
  knowledge.acquire(gpu_, next.acquire_scope());
  next.start_ticks = system_ticks();

  std::unique_ptr<Packet> packet = consume_next();
  if (packet->kernel != nullptr) {
    launched_ = knowledge;
    running_.push_back(std::make_unique<Dispatch>(machine_, std::move(packet), spare_waves_,
                                                  Random(random_.next(), 0)));
  } else {
    complete(*packet);
    launched_ = knowledge;
  }
  return true;
}

// As in ROCr, a queue gets more scratch memory only from the thread that runs signal handlers.
bool Queue::has_scratch_for(const Packet& packet) {
  const uint32_t needed = packet.as<hsa_kernel_dispatch_packet_t>().private_segment_size;
  if (needed > scratch_bytes_ && !scratch_deadline_) {
    scratch_deadline_ = Clock::now() + kLongestWaitForScratch;
    machine_.callbacks.post(this, [this, needed] {
      Lock lock(machine_mutex());
      scratch_bytes_ = needed;
      scratch_deadline_.reset();
      wake();
    });
  }
  if (scratch_deadline_ && Clock::now() > *scratch_deadline_ &&
      machine_.callbacks.is_in_handler()) {
    broken(kBlockedHandler, "{} needs scratch memory, and a handler has not returned in {} s",
           packet.accessor.operation->name, kLongestWaitForScratch.count());
  }
  return needed <= scratch_bytes_;
}

std::unique_ptr<Packet> Queue::consume_next() {
  std::unique_ptr<Packet> packet = std::move(fetched_.front());
  fetched_.pop_front();
  if (slot_at(read_index_) != packet->bytes) {
    broken(kPacketOverwritten, "{} changed after its header was stored",
           packet->accessor.operation->name);
  }
  std::atomic_ref(header_at(read_index_)).store(HSA_PACKET_TYPE_INVALID, std::memory_order_release);
  ++read_index_;
  return packet;
}

void Queue::advance_a_kernel(Lock& lock) {
  auto chosen = running_.begin() + random_.below(running_.size());
  Dispatch& dispatch = **chosen;
  if (std::optional<Fault> fault = dispatch.advance(lock)) {
    report(*fault, dispatch.packet().accessor.operation->name);
  } else if (dispatch.finished()) {
    complete(dispatch.packet());
    running_.erase(chosen);
  }
}

void Queue::complete(Packet& packet) {
  auto& [operation, knowledge] = packet.accessor;
  knowledge.complete(*operation);
  knowledge.release(gpu_, packet.release_scope());
  completed_.merge(knowledge);
  if (Signal* signal = packet.completion.get()) {
    signal->start_ticks = profiling_ ? packet.start_ticks : 0;
    signal->end_ticks = profiling_ ? system_ticks() : 0;
    signal->set(static_cast<uint64_t>(signal->value) - 1, knowledge);
  }
}

void Queue::report(Fault fault, const std::string& kernel) {
  fault.what = fmt::format("{} {}", kernel, fault.what);
  announce(fault);
  if (fault.kind != Fault::Kind::kPageFault) {
    fail(status_of(fault.kind));
    return;
  }
  machine_.order.note_failure();
  abandon_work();
  has_page_faulted_ = true;
  machine_.callbacks.post_memory_fault(gpu_, fault.address - fault.address % kPageBytes);
}

void Queue::fail(hsa_status_t status) {
  machine_.order.note_failure();
  abandon_work();
  if (on_error_.function == nullptr) {
    say("the queue has no error callback");
    std::abort();
  }
  machine_.callbacks.post(this, [status, source = handle(), on_error = on_error_] {
    on_error.function(status, source, on_error.data);
  });
}

void Queue::abandon_work() {
  halted_ = true;
  for (const std::unique_ptr<Packet>& packet : fetched_) {
    packet->accessor.operation->abandoned = true;
  }
  for (const std::unique_ptr<Dispatch>& dispatch : running_) {
    dispatch->packet().accessor.operation->abandoned = true;
  }
  fetched_.clear();
  running_.clear();
  machine_.order.host().merge(completed_);
}

}  // namespace gantry::sim::hsa
