#include "plugins-nextgen/amdgpu/hardware_queue.h"

#include <cstring>
#include <thread>

#include "plugins-nextgen/amdgpu/faults.h"
#include "support/text.h"

namespace gantry::amdgpu {
namespace {

static_assert(sizeof(Packet) == 64);

// The header and the field after it, which the packet processor must see last, and together.
uint32_t& first_word(Packet& packet) {
  return *reinterpret_cast<uint32_t*>(&packet);
}

}  // namespace

Result<std::unique_ptr<HardwareQueue>> HardwareQueue::create(hsa_agent_t agent, uint32_t packets,
                                                             Health& health) {
  std::unique_ptr<HardwareQueue> made(new HardwareQueue(health));
  hsa_queue_t* queue = nullptr;
  GANTRY_TRY(ROCR_CALL(hsa_queue_create, agent, packets, HSA_QUEUE_TYPE_MULTI, on_error, made.get(),
                       UINT32_MAX, UINT32_MAX, &queue));
  made->queue_ = queue;
  made->records_ = std::make_unique<Record[]>(queue->size);
  return made;
}

Result<std::unique_ptr<HardwareQueue>> HardwareQueue::adopt(hsa_queue_t* queue, Health& health) {
  if (queue == nullptr || (queue->features & HSA_QUEUE_FEATURE_KERNEL_DISPATCH) == 0) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT, "it is not an hsa_queue_t that runs kernels");
  }
  std::unique_ptr<HardwareQueue> made(new HardwareQueue(health));
  made->queue_ = queue;
  made->is_adopted_ = true;
  made->records_ = std::make_unique<Record[]>(queue->size);
  return made;
}

HardwareQueue::~HardwareQueue() {
  if (queue_ != nullptr && !is_adopted_ && !has_had_page_fault()) {
    warn_if_failed(ROCR_CALL(hsa_queue_destroy, queue_));
  }
}

Status HardwareQueue::start_profiling() {
  std::scoped_lock lock(mutex_);
  if (!is_profiling_) {
    GANTRY_TRY(ROCR_CALL(hsa_amd_profiling_set_profiler_enabled, queue_, 1));
    is_profiling_ = true;
  }
  return {};
}

void HardwareQueue::on_error(hsa_status_t status, hsa_queue_t* /*source*/, void* self) {
  auto& queue = *static_cast<HardwareQueue*>(self);
  std::set<std::string_view> running;
  queue.list_running(running);
  std::string_view advice;
  if (status == HSA_STATUS_ERROR_EXCEPTION) {
    advice = "; a trap or a failed assertion is the usual cause";
  } else if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
    advice = "; a smaller LIBOMPTARGET_STACK_SIZE needs less scratch memory";
  }
  queue.health_.lose(
      fmt::format("a queue fault{}: {}{}", blame(running), describe(status), advice));
}

Packet& HardwareQueue::slot(uint64_t index) const {
  return static_cast<Packet*>(queue_->base_address)[index & (queue_->size - 1)];
}

Result<uint64_t> HardwareQueue::submit(std::span<const Packet> batch, const char* kernel_name,
                                       std::optional<hsa_signal_value_t> final_count) {
  std::scoped_lock lock(mutex_);
  const uint64_t first = rocr.hsa_queue_add_write_index_relaxed(queue_, batch.size());
  const uint64_t last = first + batch.size() - 1;
  for (uint64_t index = first; index <= last; ++index) {
    GANTRY_TRY(wait_for_slot(index));
  }
  for (uint64_t index = first; index <= last; ++index) {
    publish(index, batch[index - first], index == last ? kernel_name : nullptr,
            index == last ? final_count : std::nullopt);
  }
  rocr.hsa_signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(last));
  return last;
}

// A kernel reads its own packet while it runs, but the read index may pass it before it ends. So
// the first packet of each quarter of the ring waits for all before it, and a quarter stays unused:
// a slot is written again only once such a packet has started behind it.
Status HardwareQueue::wait_for_slot(uint64_t index) {
  const uint64_t usable = 3 * quarter();
  if (index < read_index_ + usable) {
    return {};
  }
  // The processor invalidates a slot when it has finished with it, which saves asking ROCr.
  const uint32_t type = std::atomic_ref(first_word(slot(index))).load(std::memory_order_acquire);
  if (index < last_completed_.load(std::memory_order_acquire) + usable &&
      (type & 0xff) == HSA_PACKET_TYPE_INVALID) {
    return {};
  }
  for (int tries = 0;; ++tries) {
    read_index_ = rocr.hsa_queue_load_read_index_scacquire(queue_);
    if (index < read_index_ + usable) {
      return {};
    }
    if (tries < 100) {
      std::this_thread::yield();
    } else {
      GANTRY_TRY(health_.check_copies());
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

void HardwareQueue::publish(uint64_t index, const Packet& packet, const char* kernel_name,
                            std::optional<hsa_signal_value_t> final_count) {
  uint32_t word = 0;
  std::memcpy(&word, &packet, sizeof(word));
  if (index % quarter() == 0) {
    word |= kBarrierBit;
  }
  Record& known = record(index);
  known.kernel_name.store(kernel_name, std::memory_order_relaxed);
  known.waits_for_earlier.store((word & kBarrierBit) != 0, std::memory_order_relaxed);
  known.counter.store(final_count ? packet.dispatch.completion_signal.handle : 0,
                      std::memory_order_relaxed);
  known.final_count.store(final_count.value_or(0), std::memory_order_relaxed);
  known.index.store(index, std::memory_order_release);

  Packet& target = slot(index);
  std::memcpy(reinterpret_cast<std::byte*>(&target) + sizeof(word),
              reinterpret_cast<const std::byte*>(&packet) + sizeof(word),
              sizeof(Packet) - sizeof(word));
  std::atomic_ref{first_word(target)}.store(word, std::memory_order_release);
}

// Borrowers may report out of order. An older value only costs a look at the read index.
void HardwareQueue::note_completed(uint64_t index) {
  record(index).completed_index.store(index, std::memory_order_relaxed);
  last_completed_.store(index, std::memory_order_release);
}

bool HardwareQueue::Record::is_known_unfinished() const {
  return counter != 0 && completed_index != index &&
         rocr.hsa_signal_load_scacquire({counter}) > final_count;
}

// The packet at the read index may or may not have started. Those before it have, and one of them
// that waited for earlier packets rules those out. One that is known to be unfinished rules out a
// packet that waits for it.
void HardwareQueue::list_running(std::set<std::string_view>& kernel_names) const {
  const uint64_t read_index = rocr.hsa_queue_load_read_index_scacquire(queue_);
  std::vector<const char*> found;
  bool is_awaited = false;
  for (uint64_t back = 0; back <= read_index && back < queue_->size; ++back) {
    const uint64_t index = read_index - back;
    const Record& known = record(index);
    if (known.index != index) {
      continue;
    }
    if (is_awaited && known.is_known_unfinished()) {
      found.clear();
    }
    if (const char* name = known.kernel_name; name != nullptr && known.completed_index != index) {
      found.push_back(name);
    }
    is_awaited = known.waits_for_earlier;
    if (back > 0 && is_awaited) {
      break;
    }
  }
  kernel_names.insert(found.begin(), found.end());
}

std::string blame(const std::set<std::string_view>& kernel_names) {
  if (kernel_names.empty()) {
    return "";
  }
  std::vector<std::string> names;
  names.reserve(kernel_names.size());
  for (std::string_view name : kernel_names) {
    names.push_back(in_quotes(name));
  }
  return (names.size() == 1 ? " in kernel " : " in one of the kernels ") + join(names, ", ");
}

}  // namespace gantry::amdgpu
