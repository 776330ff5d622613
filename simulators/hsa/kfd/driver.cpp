#include "simulators/hsa/kfd/driver.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/hsa/isa/clock.h"
#include "simulators/hsa/kfd/aql_queue.h"
#include "simulators/hsa/kfd/sdma_queue.h"

namespace gantry::sim::hsa::kfd {
namespace {

constinit std::atomic<Driver*> started = nullptr;

Counter requests("driver-requests");

template <class Request>
Request& as(void* arguments) {
  return *static_cast<Request*>(arguments);
}

[[gnu::destructor]] void print_stats() {
  if (started != nullptr && options().stats) {
    Counter::print_all();
  }
}

}  // namespace

const Platform& platform() {
  static const auto* const kPlatform = new Platform(value_or_stop(Platform::read(options())));
  return *kPlatform;
}

// ROCr opens the driver under a lock of its own, which it also takes round a fork.
Driver& Driver::start() {
  [[maybe_unused]] static const int kWatchesForks =
      pthread_atfork(nullptr, nullptr, [] { started = nullptr; });
  if (started == nullptr) {
    started = new Driver;
  }
  return *started;
}

Driver* Driver::behind(int descriptor) {
  Driver* driver = started;
  struct stat theirs{};
  struct stat ours{};
  const bool is_ours = driver != nullptr && fstat(descriptor, &theirs) == 0 &&
                       fstat(driver->memory_.file(), &ours) == 0 && theirs.st_dev == ours.st_dev &&
                       theirs.st_ino == ours.st_ino;
  return is_ours ? driver : nullptr;
}

Driver::Driver() : memory_(platform()) {
  for (const Chip* chip : platform().gpus) {
    // It opens a library, which the scheduler's thread could not do while the program waits for a
    // kernel inside a library's constructor.
    Disassembler::for_chip(*chip);
    gpus_.push_back({platform(), static_cast<unsigned>(gpus_.size()), *chip, memory_, events_});
  }
}

int Driver::open(unsigned gpu) {
  // ROCr takes descriptor 0 for none.
  const int descriptor = fcntl(memory_.file(), F_DUPFD_CLOEXEC, 1);
  const std::unique_lock lock = scheduler_.pause();
  gpu_by_descriptor_[descriptor] = gpu;
  return descriptor;
}

unsigned Driver::gpu_behind(int descriptor) {
  const std::unique_lock lock = scheduler_.pause();
  return gpu_by_descriptor_[descriptor];
}

int Driver::answer(unsigned number, void* arguments) {
  requests.add();
  switch (number) {
    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
      return events_.create(as<kfd_ioctl_create_event_args>(arguments));
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
      return events_.destroy(as<kfd_ioctl_destroy_event_args>(arguments).event_id);
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
      scheduler_.hurry();
      return events_.set(as<kfd_ioctl_set_event_args>(arguments).event_id);
    case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
      return events_.reset(as<kfd_ioctl_reset_event_args>(arguments).event_id);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
      scheduler_.hurry();
      return events_.wait(as<kfd_ioctl_wait_events_args>(arguments));
    default:
      const std::unique_lock lock = scheduler_.pause();
      return answer_while_paused(number, arguments);
  }
}

int Driver::answer_while_paused(unsigned number, void* arguments) {
  switch (number) {
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
      as<kfd_ioctl_get_version_args>(arguments) = {KFD_IOCTL_MAJOR_VERSION, kMinorVersion};
      return 0;
    case kRuntimeEnableRequest:
      // Otherwise ROCr tries to dump the GPU's state itself, through the debugger's interface.
      as<RuntimeEnableArguments>(arguments).capabilities = kDriverDumpsCore;
      return 0;
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
      return get_apertures(as<kfd_ioctl_get_process_apertures_new_args>(arguments));
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
      return set_xnack(as<kfd_ioctl_set_xnack_mode_args>(arguments));
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
      return get_clocks(as<kfd_ioctl_get_clock_counters_args>(arguments));

    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
      return for_gpu(arguments, &Driver::allocate);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
      return memory_.free(as<kfd_ioctl_free_memory_of_gpu_args>(arguments).handle);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):  // which has the same fields
      return set_mapped(as<kfd_ioctl_map_memory_to_gpu_args>(arguments),
                        number == _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU));
    case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
      return for_gpu(arguments, &Driver::get_available_memory);
    case _IOC_NR(AMDKFD_IOC_SVM):
      return memory_.share(as<kfd_ioctl_svm_args>(arguments));

    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
      return for_gpu(arguments, &Driver::create_queue);
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
      return update_queue(as<kfd_ioctl_update_queue_args>(arguments));
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
      return scheduler_.queues.erase(as<kfd_ioctl_destroy_queue_args>(arguments).queue_id) != 0
                 ? 0
                 : EINVAL;

    // These set up what the interpreter has no use for.
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
      return 0;
    default:
      return ENOTTY;
  }
}

template <class Request>
int Driver::for_gpu(void* arguments, int (Driver::*handle)(Gpu&, Request&)) {
  auto& request = as<Request>(arguments);
  const uint32_t index = request.gpu_id - kFirstGpuId;
  return index < gpus_.size() ? (this->*handle)(gpus_[index], request) : EINVAL;
}

int Driver::get_apertures(kfd_ioctl_get_process_apertures_new_args& request) const {
  auto* apertures = static_cast<kfd_process_device_apertures*>(
      as_pointer(request.kfd_process_device_apertures_ptr));
  const uint32_t room = std::exchange(request.num_of_nodes, gpus_.size());
  for (uint32_t index = 0; index < std::min(room, request.num_of_nodes); ++index) {
    apertures[index] = {.lds_base = kSharedAperture,
                        .lds_limit = kSharedAperture + UINT32_MAX,
                        .scratch_base = kPrivateAperture,
                        .scratch_limit = kPrivateAperture + UINT32_MAX,
                        .gpuvm_base = 4 * kPageBytes,
                        .gpuvm_limit = (uint64_t{1} << 47) - 1,
                        .gpu_id = kFirstGpuId + index};
  }
  return 0;
}

// A negative mode is a question.
int Driver::set_xnack(kfd_ioctl_set_xnack_mode_args& request) {
  if (request.xnack_enabled >= 0 && !scheduler_.queues.empty()) {
    return EBUSY;
  }
  if (request.xnack_enabled > 0 && !std::ranges::all_of(platform().gpus, &Chip::has_xnack)) {
    return EPERM;
  }
  if (request.xnack_enabled >= 0) {
    memory_.xnack = request.xnack_enabled != 0;
  }
  request.xnack_enabled = memory_.xnack ? 1 : 0;
  return 0;
}

int Driver::set_mapped(kfd_ioctl_map_memory_to_gpu_args& request, bool is_mapped) {
  const auto* ids = static_cast<const uint32_t*>(as_pointer(request.device_ids_array_ptr));
  for (; request.n_success < request.n_devices; ++request.n_success) {
    const uint32_t gpu = ids[request.n_success] - kFirstGpuId;
    if (gpu >= gpus_.size() || memory_.set_mapped(request.handle, gpu, is_mapped) != 0) {
      return EINVAL;
    }
  }
  return 0;
}

// ROCr 5.2 asks it of the CPU too.
int Driver::get_clocks(kfd_ioctl_get_clock_counters_args& request) const {
  const uint32_t index = request.gpu_id - kFirstGpuId;
  request.gpu_clock_counter = index < gpus_.size() ? gpus_[index].ticks() : 0;
  request.cpu_clock_counter = request.system_clock_counter = system_ticks();
  request.system_clock_freq = kSystemTicksPerSecond;
  return 0;
}

int Driver::allocate(Gpu& gpu, kfd_ioctl_alloc_memory_of_gpu_args& request) {
  return memory_.allocate(gpu.index, request);
}

int Driver::get_available_memory(Gpu& gpu, kfd_ioctl_get_available_memory_args& request) {
  request.available = memory_.available(gpu.index);
  return 0;
}

// A queue's id is also the place of its doorbell.
int Driver::create_queue(Gpu& gpu, kfd_ioctl_create_queue_args& request) {
  const std::span<uint64_t> doorbells = memory_.doorbells(gpu.index);
  uint32_t id = 0;
  while (scheduler_.queues.contains(id)) {
    ++id;
  }
  if (id >= doorbells.size()) {
    return ENOMEM;
  }
  if (request.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE) {
    return EINVAL;
  }
  if (request.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) {
    scheduler_.queues[id] =
        std::make_unique<AqlQueue>(gpu, doorbells[id], request, Random(options().seed, id));
  } else {
    scheduler_.queues[id] = std::make_unique<SdmaQueue>(gpu, doorbells[id], request);
  }
  request.queue_id = id;
  request.doorbell_offset = Memory::doorbell_offset(gpu.index) + id * sizeof(uint64_t);
  return 0;
}

int Driver::update_queue(const kfd_ioctl_update_queue_args& request) {
  auto found = scheduler_.queues.find(request.queue_id);
  if (found == scheduler_.queues.end()) {
    return EINVAL;
  }
  found->second->is_suspended = request.queue_percentage == 0;
  return 0;
}

}  // namespace gantry::sim::hsa::kfd
