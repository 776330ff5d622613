// OMPT's device and target events. libomp starts the tool and keeps its callbacks, which are looked
// up at each event because a tool may set them at any time.
#include <algorithm>
#include <array>

#include "libomptarget/abi/libomp.h"
#include "libomptarget/ompt/ompt.h"
#include "libomptarget/ompt/ompt_device.h"
#include "plugins-nextgen/common/devices/platform.h"
#include "runtime/observers/activity.h"

// Calls `initialize` if a tool is active. A libomp that was built without OMPT lacks it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void ompt_libomp_connect(
    ompt_start_tool_result_t* result);

#define GANTRY_CALLBACK(event) find_callback<ompt_callback_##event##_t>(ompt_callback_##event)

namespace gantry {
namespace {

using Kind = Operation::Kind;

constexpr ompt_callbacks_t kEvents[] = {
    ompt_callback_device_initialize,
    ompt_callback_device_finalize,
    ompt_callback_device_load,
    ompt_callback_device_unload,
    ompt_callback_target,
    ompt_callback_target_emi,
    ompt_callback_target_data_op,
    ompt_callback_target_data_op_emi,
    ompt_callback_target_submit,
    ompt_callback_target_submit_emi,
};

ompt_target_t target_kind(const Subject& subject) {
  constexpr ompt_target_t kKinds[] = {ompt_target_enter_data, ompt_target_exit_data,
                                      ompt_target_update, ompt_target};
  const ompt_target_t kind =
      kKinds[static_cast<size_t>(subject.construct.value_or(ConstructKind{}))];
  return subject.nowait ? static_cast<ompt_target_t>(kind + ompt_target_nowait - ompt_target)
                        : kind;
}

// OpenMP 5.2 has no type for a fill.
std::optional<ompt_target_data_op_t> data_type(const Operation& operation) {
  switch (operation.kind) {
    case Kind::kAllocate:
      return ompt_target_data_alloc;
    case Kind::kFree:
      return ompt_target_data_delete;
    case Kind::kAssociate:
      return ompt_target_data_associate;
    case Kind::kDisassociate:
      return ompt_target_data_disassociate;
    case Kind::kCopy:
      return operation.from.device == nullptr ? ompt_target_data_transfer_to_device
                                              : ompt_target_data_transfer_from_device;
    default:
      return std::nullopt;
  }
}

// OMPT has no event for a launch outside a construct, such as the C API's.
bool is_region_kernel(const Activity& activity, const Operation& operation) {
  return operation.kind == Kind::kKernel && activity.subject.construct;
}

ompt_data_t* target_data(Activity& activity) {
  return reinterpret_cast<ompt_data_t*>(&activity.ompt_data);
}

class Tool final : public Observer {
 public:
  Tool(ompt_function_lookup_t lookup, int (*host_number)())
      : get_callback_(reinterpret_cast<ompt_get_callback_t>(lookup("ompt_get_callback"))),
        get_task_data_(reinterpret_cast<TaskData>(lookup("ompt_get_task_data"))),
        get_target_task_data_(reinterpret_cast<TaskData>(lookup("ompt_get_target_task_data"))),
        host_number_(host_number) {}

  // A tool that watches only the host, as a race detector does, leaves offloading as it is.
  bool is_interested() override {
    return std::ranges::any_of(kEvents, [&](ompt_callbacks_t event) {
      return find_callback<ompt_callback_t>(event) != nullptr;
    });
  }

  void activity_begins(Activity& activity) override {
    // libomp has data only for the threads that it knows.
    if (!activity.subject.nowait) {
      abi::__kmpc_global_thread_num(nullptr);
    }
    introduce(activity.subject.device);
    if (activity.subject.construct) {
      activity.ompt_id = ++last_id_;
      dispatch_target(activity, ompt_scope_begin);
    }
  }

  void operation_begins(Activity& activity, Operation& operation) override {
    introduce(operation.from.device);
    operation.ompt_id = ++last_id_;
    dispatch_operation(activity, operation, ompt_scope_begin);
  }

  void operation_submitted(Activity& activity, Operation& operation) override {
    dispatch_operation(activity, operation, ompt_scope_end);
  }

  void activity_ends(Activity& activity) override {
    const DeviceHandle* handle = activity.subject.device;
    OmptDevice* device = handle != nullptr ? devices_[handle->number()].load() : nullptr;
    if (device != nullptr && device->is_tracing() && !has_finished_) {
      trace(activity, *device);
    }
    if (activity.subject.construct) {
      dispatch_target(activity, ompt_scope_end);
    }
  }

  // libomp finalises the tool first and us afterwards, too late for the tool to hear of it.
  void finalize_devices() {
    std::scoped_lock lock(mutex_);
    for (OmptDevice* device : devices_) {
      if (device == nullptr || !is_interested()) {
        continue;
      }
      device->flush_trace();
      if (auto finalize = GANTRY_CALLBACK(device_finalize)) {
        finalize(device->handle.number());
      }
    }
    stop();
  }

  ompt_data_t* current_task() const { return get_task_data_(); }

  void stop() { has_finished_ = true; }

 private:
  using TaskData = ompt_data_t* (*)();

  template <class Callback>
  Callback find_callback(ompt_callbacks_t event) const {
    ompt_callback_t callback = nullptr;
    const bool is_set = !has_finished_ && get_callback_(event, &callback) != 0;
    return is_set ? reinterpret_cast<Callback>(callback) : nullptr;
  }

  // Other threads wait until the tool knows the device.
  void introduce(const DeviceHandle* handle) {
    if (handle == nullptr || is_introduced_[handle->number()]) {
      return;
    }
    std::scoped_lock lock(mutex_);
    std::atomic<OmptDevice*>& device = devices_[handle->number()];
    if (device != nullptr) {
      return;
    }
    device = new OmptDevice(*handle);
    if (auto initialize = GANTRY_CALLBACK(device_initialize)) {
      initialize(handle->number(), handle->info().architecture, device, OmptDevice::look_up,
                 nullptr);
    }
    is_introduced_[handle->number()] = true;
  }

  // A `nowait` construct is no task of libomp's, and any thread may see it through.
  ompt_data_t* task_data(const Activity& activity) const {
    void* encountering = activity.subject.encountering_task;
    return encountering != nullptr ? static_cast<ompt_data_t*>(encountering) : get_task_data_();
  }

  ompt_data_t* target_task_data(Activity& activity) const {
    return activity.subject.nowait ? reinterpret_cast<ompt_data_t*>(&activity.ompt_target_task_data)
                                   : get_target_task_data_();
  }

  int number_of(const Operation::Place& place) const {
    return place.device != nullptr ? place.device->number() : host_number_();
  }

  void dispatch_target(Activity& activity, ompt_scope_endpoint_t endpoint) {
    const Subject& subject = activity.subject;
    if (auto emi = GANTRY_CALLBACK(target_emi)) {
      emi(target_kind(subject), endpoint, subject.device->number(), task_data(activity),
          target_task_data(activity), target_data(activity), subject.caller);
    } else if (auto plain = GANTRY_CALLBACK(target)) {
      plain(target_kind(subject), endpoint, subject.device->number(), task_data(activity),
            activity.ompt_id, subject.caller);
    }
  }

  void dispatch_operation(Activity& activity, Operation& operation,
                          ompt_scope_endpoint_t endpoint) {
    const bool begins = endpoint == ompt_scope_begin;
    if (data_type(operation)) {
      dispatch_data(activity, operation, endpoint);
    } else if (is_region_kernel(activity, operation)) {
      if (auto emi = GANTRY_CALLBACK(target_submit_emi)) {
        emi(endpoint, target_data(activity), &operation.ompt_id, activity.subject.request.teams[0]);
      } else if (auto plain = GANTRY_CALLBACK(target_submit); plain != nullptr && begins) {
        plain(activity.ompt_id, operation.ompt_id, activity.subject.request.teams[0]);
      }
    } else if (operation.kind == Kind::kLoadImage && !begins) {
      // An image's address on the host serves as its id.
      if (auto load = GANTRY_CALLBACK(device_load)) {
        load(number_of(operation.to), nullptr, -1, nullptr, operation.bytes,
             as_pointer(operation.from.address), nullptr, operation.from.address);
      }
    } else if (operation.kind == Kind::kUnloadImage && begins) {
      if (auto unload = GANTRY_CALLBACK(device_unload)) {
        unload(number_of(operation.to), operation.from.address);
      }
    }
  }

  // Tools look for freed memory where LLVM's runtime puts it, in the source.
  ompt_record_target_data_op_t describe_data(const Activity& activity,
                                             const Operation& operation) const {
    const bool frees = operation.kind == Kind::kFree;
    const Operation::Place& source = frees ? operation.to : operation.from;
    const Operation::Place& destination = frees ? operation.from : operation.to;
    return {operation.ompt_id,
            data_type(operation).value_or(ompt_target_data_alloc),
            as_pointer(source.address),
            number_of(source),
            as_pointer(destination.address),
            number_of(destination),
            operation.bytes,
            OmptDevice::time_of(operation.span.end),
            activity.subject.caller};
  }

  void dispatch_data(Activity& activity, Operation& operation, ompt_scope_endpoint_t endpoint) {
    const ompt_record_target_data_op_t data = describe_data(activity, operation);
    const bool is_instant =
        operation.kind == Kind::kAssociate || operation.kind == Kind::kDisassociate;
    if (auto emi = GANTRY_CALLBACK(target_data_op_emi)) {
      if (!is_instant || endpoint == ompt_scope_begin) {
        emi(is_instant ? ompt_scope_beginend : endpoint, target_task_data(activity),
            target_data(activity), &operation.ompt_id, data.optype, data.src_addr,
            data.src_device_num, data.dest_addr, data.dest_device_num, data.bytes, data.codeptr_ra);
      }
      return;
    }
    // This form comes once, and an allocation's address is known only afterwards.
    const auto due = operation.kind == Kind::kAllocate ? ompt_scope_end : ompt_scope_begin;
    if (auto plain = GANTRY_CALLBACK(target_data_op); plain != nullptr && endpoint == due) {
      plain(activity.ompt_id, data.host_op_id, data.optype, data.src_addr, data.src_device_num,
            data.dest_addr, data.dest_device_num, data.bytes, data.codeptr_ra);
    }
  }

  void trace(const Activity& activity, OmptDevice& device) const {
    // With the _emi callbacks, it is the tool that numbers constructs.
    const ompt_id_t id = activity.ompt_data != 0 ? activity.ompt_data : activity.ompt_id;
    auto record_at = [&](ompt_callbacks_t type, Clock::time_point time) {
      return ompt_record_ompt_t{type,
                                OmptDevice::time_of(time),
                                static_cast<ompt_id_t>(activity.thread),
                                id,
                                {.target = {.kind = ompt_target, .endpoint = ompt_scope_begin}}};
    };
    auto add_edge = [&](ompt_scope_endpoint_t endpoint, Clock::time_point time) {
      if (activity.subject.construct) {
        const ompt_data_t* task = task_data(activity);
        ompt_record_ompt_t edge = record_at(ompt_callback_target, time);
        edge.record.target = {target_kind(activity.subject),     endpoint, device.handle.number(),
                              task != nullptr ? task->value : 0, id,       activity.subject.caller};
        device.add(edge);
      }
    };

    add_edge(ompt_scope_begin, activity.began);
    for (const Operation& operation : activity.operations) {
      if (is_region_kernel(activity, operation)) {
        ompt_record_ompt_t kernel = record_at(ompt_callback_target_submit, operation.span.begin);
        kernel.record.target_kernel = {operation.ompt_id, activity.subject.request.teams[0],
                                       static_cast<unsigned>(operation.teams),
                                       OmptDevice::time_of(operation.span.end)};
        device.add(kernel);
      } else if (data_type(operation)) {
        ompt_record_ompt_t data = record_at(ompt_callback_target_data_op, operation.span.begin);
        data.record.target_data_op = describe_data(activity, operation);
        device.add(data);
      }
    }
    add_edge(ompt_scope_end, activity.ended);
  }

  const ompt_get_callback_t get_callback_;
  const TaskData get_task_data_;
  const TaskData get_target_task_data_;
  int (*const host_number_)();

  std::atomic<bool> has_finished_ = false;
  std::atomic<ompt_id_t> last_id_ = 0;
  std::recursive_mutex mutex_;  // held while the tool is told of a device, and may use it
  std::array<std::atomic<OmptDevice*>, Platform::kMaxDevices> devices_{};
  std::array<std::atomic<bool>, Platform::kMaxDevices> is_introduced_{};
};

constinit Tool* tool = nullptr;

}  // namespace

void* current_ompt_task() {
  return tool != nullptr ? tool->current_task() : nullptr;
}

bool ompt_tool_watches_devices() {
  return tool != nullptr && tool->is_interested();
}

void connect_ompt_tool(int (*host_number)()) {
  static constinit ompt_function_lookup_t lookup = nullptr;
  static constinit ompt_start_tool_result_t connection = {
      [](ompt_function_lookup_t given, int /*initial_device*/, ompt_data_t* /*data*/) {
        lookup = given;
        return 1;
      },
      [](ompt_data_t* /*data*/) { tool->stop(); }};
  if (ompt_libomp_connect != nullptr) {
    ompt_libomp_connect(&connection);
  }
  if (lookup == nullptr) {
    return;
  }
  tool = new Tool(lookup, host_number);
  tool->start_observing();
  // The images' own handlers are registered later, and so run before this one.
  std::atexit([] { tool->finalize_devices(); });
}

}  // namespace gantry
