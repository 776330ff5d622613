#include "libomptarget/constructs/interop.h"

#include "compiler/client/interop_preference.h"
#include "runtime/process/host_objects.h"

namespace gantry {
namespace {

constinit std::array<std::atomic<const char*>, ForeignRuntime::kMostIds> offered_names{};

}  // namespace

void ForeignRuntime::offer(int id, const char* name) {
  offered_names[id] = name;
}

bool ForeignRuntime::owns_code(uintptr_t address) {
  const AddressRange object = find_host_object(address).extent;
  return std::ranges::any_of(offered_names, [&](const std::atomic<const char*>& name) {
    return object.contains(as_address(name.load()));
  });
}

std::optional<ForeignRuntime> ForeignRuntime::choose(uintptr_t word, const DeviceHandle& device) {
  // The CUDA runtime's streams are the driver's.
  constexpr int kCuda = 1;
  constexpr int kCudaDriver = 2;
  uint32_t list = word >> 32 == compiler::kPreferenceMark ? word : 0;
  for (; list != 0; list >>= compiler::kPreferenceBits) {
    const int id = static_cast<int>(list % kMostIds);
    if (const char* name = offered_names[id]) {
      return ForeignRuntime{id, name};
    }
    if ((id == kCuda ? kCudaDriver : id) == device.info().foreign_runtime_id) {
      break;
    }
  }
  return std::nullopt;
}

Interop::~Interop() {
  if (offered_ && stream_ != nullptr) {
    std::ignore = release_handle<UserStream>(as_address(queue_));
  }
}

ForeignRuntime Interop::runtime() const {
  const gantry_device_info& info = device().info();
  return offered_.value_or(ForeignRuntime{info.foreign_runtime_id, info.foreign_runtime});
}

Result<void*> Interop::native_handle(gantry_native_kind kind) {
  if (kind == GANTRY_NATIVE_QUEUE && (offered_ || device().has_native_handles())) {
    std::scoped_lock lock(mutex_);
    GANTRY_TRY(make_stream());
    return queue_;
  }
  if (!offered_) {
    return target_.device.handle().native_handle(kind);
  }
  if (kind != GANTRY_NATIVE_DEVICE) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the runtime has only devices and streams");
  }
  return as_pointer(device().number());
}

Status Interop::make_stream() {
  GANTRY_TRY(device().health());
  if (stream_ == nullptr) {
    GANTRY_ASSIGN(auto made, UserStream::create(target_.device, UserStream::Kind::kIndependent));
    GANTRY_ASSIGN(queue_, offered_ ? as_pointer(add_handle(made)) : made->native_handle());
    stream_ = std::move(made);
  }
  return {};
}

Result<Interop::Step> Interop::begin_step(bool blocks_later_work) {
  GANTRY_TRY(device().health());
  std::scoped_lock lock(mutex_);
  Step step;
  if (stream_ != nullptr) {
    GANTRY_ASSIGN(step.earlier_work, stream_->record());
  }
  if (blocks_later_work) {
    GANTRY_TRY(make_stream());
    step.finished = std::make_shared<HostEvent>(target_.device.handle());
    GANTRY_TRY(stream_->await(step.finished));
  }
  return step;
}

void Interop::finish_step(const Step& step) {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> due = std::exchange(callbacks_, {});
  lock.unlock();
  for (const std::function<void()>& callback : due) {
    callback();
  }
  if (step.finished != nullptr) {
    step.finished->signal();
  }
}

void Interop::add_callback(std::function<void()> callback) {
  std::scoped_lock lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

}  // namespace gantry
