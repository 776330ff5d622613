#include "simulators/level_zero/api/call.h"

#include <pthread.h>

#include <atomic>
#include <cstring>

const gantry::sim::Options& gantry::sim::options() {
  static const auto* const kOptions = new Options(value_or_stop(Options::read(ze::kEnvironment)));
  return *kOptions;
}

namespace gantry::sim::ze {
namespace {

constexpr uint32_t kLingerOdds = 16;

constinit std::atomic<Machine*> own_machine = nullptr;
constinit bool is_forked_child = false;

// The parent's machine is abandoned: its lock may be held by a thread that the child lacks.
void forget_machine() {
  own_machine = nullptr;
  is_forked_child = true;
}

[[gnu::destructor]] void print_stats() {
  if (own_machine != nullptr && !is_forked_child && options().stats) {
    Counter::print_all();
  }
}

}  // namespace

void Call::start_machine() {
  static constinit std::mutex starting;
  std::scoped_lock lock(starting);
  [[maybe_unused]] static const int kWatchesForks =
      pthread_atfork(nullptr, nullptr, forget_machine);
  if (own_machine == nullptr) {
    own_machine = new Machine(value_or_stop(Platform::read(options())));
  }
}

Call::Call(Counter& counter)
    : name_(counter.name()),
      is_made_to_fail_(counter.add_and_check_failure()),
      machine_(own_machine) {
  if (machine_ != nullptr) {
    lock_ = machine_->engine.lock();
  } else if (is_forked_child) {
    broken(kUsedAfterFork, "a child process called {} before zeInit", name_);
  }
}

Call::~Call() {
  if (claimed_ != nullptr) {
    claimed_->is_in_call = false;
  }
}

void Call::refuse_handle(const void* handle, std::string_view kind) const {
  std::string problem = fmt::format("{} was given {}, which is no live {}", name_, handle, kind);
  broken(is_forked_child ? kUsedAfterFork : kInvalidHandle, "{}", problem);
  stop(problem);
}

void Call::enter(Object& object, std::string_view kind) {
  if (object.is_in_call) {
    broken(kSimultaneousCalls, "{} was called while another thread was calling on the {}", name_,
           kind);
    return;
  }
  object.is_in_call = true;
  claimed_ = &object;
  std::thread::id before = std::exchange(object.last_caller, std::this_thread::get_id());
  object.has_had_several_callers |= before != std::thread::id() && before != object.last_caller;
  // Our own lock would hide every overlap.
  if (object.has_had_several_callers && machine_->random.one_in(kLingerOdds)) {
    lock_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(1));
    lock_ = machine_->engine.lock();
  }
}

Device& Call::device_in(const Context& context, ze_device_handle_t handle) {
  auto& device = get<Device>(handle);
  if (!is_among(device, context.devices)) {
    broken(kWrongContext, "{} names a device that the context was not created for", name_);
  }
  return device;
}

void Call::check_unused(const Object& object, std::string_view kind, const Rule& rule) const {
  if (object.users != 0) {
    broken(rule, "{}: the host has not seen {} of the commands that use the {} complete", name_,
           object.users, kind);
  }
}

ze_result_t Call::wait(const Device* const& device, uint64_t timeout,
                       const std::function<bool()>& is_done) {
  auto is_lost = [&] { return device != nullptr && device->root->is_lost; };
  if (!machine_->engine.wait(lock_, timeout, [&] { return is_done() || is_lost(); })) {
    return ZE_RESULT_NOT_READY;
  }
  return is_lost() ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

ze_result_t give_bytes(std::string_view bytes, size_t* size, void* buffer) {
  if (buffer != nullptr && *size != 0) {
    *size = bytes.copy(static_cast<char*>(buffer), *size);
  } else {
    *size = bytes.size();
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t give_text(const std::string& text, size_t* size, char* buffer) {
  std::string fitting = buffer != nullptr && *size != 0 ? text.substr(0, *size - 1) : text;
  return give_bytes({fitting.c_str(), fitting.size() + 1}, size, buffer);
}

const Context& context_of(const Object& object) {
  const Object* ancestor = &object;
  while (ancestor->parent != nullptr) {
    ancestor = ancestor->parent.get();
  }
  return static_cast<const Context&>(*ancestor);
}

}  // namespace gantry::sim::ze
