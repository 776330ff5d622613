// The calls of gantry.h that are about OpenMP's variables and work.
#include "libomptarget/constructs/interop.h"
#include "libomptarget/devices/program_symbols.h"
#include "libomptarget/devices/registry.h"
#include "libomptarget/tasks/event_use.h"
#include "libomptarget/tasks/work_order.h"
#include "runtime/api/call.h"
#include "runtime/objects/user_event.h"

namespace gantry {
namespace {

Result<TargetDevice*> open_target(int number) {
  if (Registry::get().policy() == abi::kOffloadDisabled) {
    return Status(GANTRY_ERROR_UNAVAILABLE, "there are no devices: OMP_TARGET_OFFLOAD is disabled");
  }
  GANTRY_TRY(open_device(number).take_status());
  return &Registry::get().device(number);
}

template <class Key>
Status look_up(int device, Key key, gantry_symbol_handle* symbol) {
  GANTRY_TRY(require(symbol, "symbol"));
  GANTRY_ASSIGN(TargetDevice * target, open_target(device));
  Result<uint64_t> id = find_program_symbol(*target, key);
  GANTRY_TRY(on_device(target, id.take_status()));
  symbol->id = *id;
  return {};
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_symbol_by_address(int device, const void* host,
                                                         gantry_symbol_handle* symbol) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(host, "host"));
    return look_up(device, as_address(host), symbol);
  });
}

GANTRY_EXPORT gantry_error_code gantry_symbol_by_name(int device, const char* name,
                                                      gantry_symbol_handle* symbol) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(name, "name"));
    return look_up(device, std::string_view(name), symbol);
  });
}

GANTRY_EXPORT gantry_error_code gantry_offer_foreign_runtime(int id, const char* name) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(name, "name"));
    if (id <= 0 || id >= ForeignRuntime::kMostIds) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is not the id of a foreign runtime", id);
    }
    ForeignRuntime::offer(id, name);
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_record_event(int device, gantry_event_handle* event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(event, "event"));
    GANTRY_ASSIGN(TargetDevice * target, open_target(device));
    require_work_order();
    return add_event(target->device, record_work(target->device), event);
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_wait_event(int device, gantry_event_handle event) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(TargetDevice * target, open_target(device));
    GANTRY_ASSIGN(auto awaited, find_event_of(target->device, event));
    require_work_order();
    return on_device(target, make_later_work_wait(target->device, awaited));
  });
}

}  // namespace gantry
