// Queues and their indices.
#include <algorithm>

#include "simulators/hsa/api/call.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

// Runs `use(queue)` for a function that has no way to refuse a handle.
template <class Use>
uint64_t with_queue(Call& call, const hsa_queue_t* handle, Use use) {
  Queue* queue = call->find_queue(handle);
  if (queue == nullptr) {
    broken(kInvalidHandle, "{} was given {:#x}, which is not a queue", call.name(),
           as_address(handle));
    return 0;
  }
  return use(*queue);
}

// Returns the old index.
template <class Update>
uint64_t update_write_index(Call& call, const hsa_queue_t* handle, Update update) {
  return with_queue(call, handle, [&](Queue& queue) {
    return std::exchange(queue.write_index(), update(queue.write_index()));
  });
}

uint64_t load_read_index(Call& call, const hsa_queue_t* handle) {
  bool is_full = false;
  uint64_t index = with_queue(call, handle, [&](Queue& queue) {
    is_full = queue.write_index() - queue.read_index() >= handle->size;
    return queue.read_index();
  });
  if (is_full) {
    call.yield_to_devices();
  }
  return index;
}

hsa_status_t read_times(Call& call, hsa_signal_t handle, bool profiled, uint64_t& start,
                        uint64_t& end) {
  SignalRef signal = call->find_signal(handle);
  if (signal == nullptr) {
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  }
  start = profiled ? signal->start_ticks : 0;
  end = profiled ? signal->end_ticks : 0;
  return HSA_STATUS_SUCCESS;
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_queue_create(
    hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
    void (*callback)(hsa_status_t status, hsa_queue_t* source, void* data), void* data,
    uint32_t /*private_segment_size*/, uint32_t /*group_segment_size*/, hsa_queue_t** queue) {
  return enter(__func__, [&](Call& call) {
    const Agent* gpu = call->agents.find(agent);
    if (gpu == nullptr) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    if (queue == nullptr || !std::has_single_bit(size) || size < kSmallestQueue ||
        size > kLargestQueue) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (!gpu->is_gpu() || type > HSA_QUEUE_TYPE_SINGLE) {
      return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
    }
    auto is_on_gpu = [&](const auto& entry) { return &entry.second->gpu() == gpu; };
    if (std::ranges::count_if(call->queues, is_on_gpu) == kMostQueues) {
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    static constinit uint64_t next_id = 0;
    SignalRef doorbell = call->create_signal(0);
    hsa_queue_t description{.type = type,
                            .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                            .doorbell_signal = {doorbell->handle},
                            .size = size,
                            .id = next_id++};
    auto created = std::make_unique<Queue>(call.machine(), *gpu, description,
                                           Queue::ErrorCallback{callback, data});
    doorbell->doorbell_of = created.get();
    *queue = created->handle();
    call->queues.emplace(*queue, std::move(created));
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  return enter(__func__, [&](Call& call) {
    auto entry = call->queues.extract(queue);
    if (entry.empty()) {
      return queue == nullptr ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    call->signals.erase(queue->doorbell_signal.handle);
    entry.mapped()->check_destroyable();
    entry.mapped()->inactivate(call.lock());
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_queue_inactivate(hsa_queue_t* queue) {
  return enter(__func__, [&](Call& call) {
    Queue* found = call->find_queue(queue);
    if (found == nullptr) {
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    found->inactivate(call.lock());
    return HSA_STATUS_SUCCESS;
  });
}

#define GANTRY_QUEUE_LOADS(order)                                                           \
  GANTRY_HSA_EXPORT uint64_t hsa_queue_load_read_index_##order(const hsa_queue_t* queue) {  \
    return enter(__func__, [&](Call& call) { return load_read_index(call, queue); });       \
  }                                                                                         \
  GANTRY_HSA_EXPORT uint64_t hsa_queue_load_write_index_##order(const hsa_queue_t* queue) { \
    return enter(__func__, [&](Call& call) {                                                \
      return update_write_index(call, queue, [](uint64_t old) { return old; });             \
    });                                                                                     \
  }
GANTRY_QUEUE_LOADS(relaxed)
GANTRY_QUEUE_LOADS(scacquire)

#define GANTRY_QUEUE_STORE(order)                                                                 \
  GANTRY_HSA_EXPORT void hsa_queue_store_write_index_##order(const hsa_queue_t* queue,            \
                                                             uint64_t value) {                    \
    enter(__func__,                                                                               \
          [&](Call& call) { update_write_index(call, queue, [&](uint64_t) { return value; }); }); \
  }
GANTRY_QUEUE_STORE(relaxed)
GANTRY_QUEUE_STORE(screlease)

#define GANTRY_QUEUE_UPDATES(order)                                                           \
  GANTRY_HSA_EXPORT uint64_t hsa_queue_add_write_index_##order(const hsa_queue_t* queue,      \
                                                               uint64_t value) {              \
    return enter(__func__, [&](Call& call) {                                                  \
      return update_write_index(call, queue, [&](uint64_t old) { return old + value; });      \
    });                                                                                       \
  }                                                                                           \
  GANTRY_HSA_EXPORT uint64_t hsa_queue_cas_write_index_##order(                               \
      const hsa_queue_t* queue, uint64_t expected, uint64_t value) {                          \
    return enter(__func__, [&](Call& call) {                                                  \
      return update_write_index(call, queue,                                                  \
                                [&](uint64_t old) { return old == expected ? value : old; }); \
    });                                                                                       \
  }
GANTRY_QUEUE_UPDATES(relaxed)
GANTRY_QUEUE_UPDATES(scacquire)
GANTRY_QUEUE_UPDATES(screlease)
GANTRY_QUEUE_UPDATES(scacq_screl)

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* queue,
                                                          hsa_amd_queue_priority_t /*priority*/) {
  return enter(__func__, [&](Call& call) {
    return call->find_queue(queue) != nullptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue,
                                                                      int enable) {
  return enter(__func__, [&](Call& call) {
    Queue* found = call->find_queue(queue);
    if (found == nullptr) {
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    }
    found->set_profiling(enable != 0);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
  return enter(__func__, [&](Call& call) {
    call->profiles_copies = enable;
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_profiling_get_dispatch_time(
    hsa_agent_t agent, hsa_signal_t signal, hsa_amd_profiling_dispatch_time_t* time) {
  return enter(__func__, [&](Call& call) {
    const Agent* gpu = call->agents.find(agent);
    if (gpu == nullptr || !gpu->is_gpu()) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    return time != nullptr ? read_times(call, signal, true, time->start, time->end)
                           : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_profiling_get_async_copy_time(
    hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t* time) {
  return enter(__func__, [&](Call& call) {
    return time != nullptr ? read_times(call, signal, call->profiles_copies, time->start, time->end)
                           : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  });
}

}  // namespace gantry::sim::hsa
