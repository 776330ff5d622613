#include "libomptarget/tasks/event_use.h"

#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/work_order.h"
#include "support/system/imports.h"

namespace gantry {
namespace {

constexpr std::string_view kCallsThatNeedOrder[] = {"gantry_device_record_event",
                                                    "gantry_device_wait_event"};

constinit std::atomic<bool> has_checked_imports = false;
constinit std::atomic<bool> may_have_missed_tasks = true;

}  // namespace

void check_for_event_use(const void* address) {
  // The first check covers all that was loaded with the program, before any of it has offloaded.
  if (!has_checked_imports.exchange(true)) {
    if (any_client_imports(kCallsThatNeedOrder)) {
      OrderToken::keep_order();
      may_have_missed_tasks = false;
    }
  } else if (!OrderToken::is_order_kept() &&
             object_imports(as_address(address), kCallsThatNeedOrder)) {
    OrderToken::keep_order();
  }
}

void require_work_order() {
  OrderToken::keep_order();
  if (may_have_missed_tasks.exchange(false)) {
    abi::__kmpc_omp_taskwait(&abi::kNowhere, libomp_thread());
  }
}

}  // namespace gantry
