// OpenMP's part in the life of the runtime.
#include "runtime/process/front_end.h"

#include "libomptarget/constructs/interop.h"
#include "libomptarget/devices/registry.h"
#include "libomptarget/diagnostics/info.h"
#include "libomptarget/nowait/interception.h"
#include "libomptarget/ompt/ompt.h"
#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/host_work.h"
#include "libomptarget/tasks/work_order.h"
#include "runtime/process/exit.h"
#include "runtime/process/host_objects.h"
#include "runtime/process/runtime_entry.h"
#include "support/settings.h"

namespace gantry {
namespace {

bool has_ompt_tool() {
  return abi::omp_control_tool(abi::kToolFlush, 0, nullptr) != abi::kNoTool;
}

// libomp frees nothing when the process exits inside a parallel region, so this leaves one open.
void keep_libomp_alive() {
  if (abi::omp_get_level() == 0) {
    abi::GOMP_parallel_start([](void*) {}, nullptr, 2);
  }
}

}  // namespace

void front_end::start() {
  Registry::start();
  info_topics = settings().number(Setting::kInfo);
  intercept_tasks();
  connect_ompt_tool([] { return Registry::get().device_count(); });
}

void front_end::adopt_devices(int count) {
  Registry::get().adopt_devices(count);
}

// An event of OpenMP's work can depend on a host task, which libomp may leave to this very thread.
Status front_end::wait(const std::function<Result<bool>(Duration)>& is_over) {
  return OrderToken::is_order_kept() ? wait_among_tasks(is_over)
                                     : is_over(Queue::kForever).take_status();
}

bool front_end::owns_code(uintptr_t address) {
  const auto in_libomp = reinterpret_cast<uintptr_t>(&abi::__kmpc_get_target_offload);
  return find_host_object(in_libomp).extent.contains(address) || ForeignRuntime::owns_code(address);
}

void front_end::finish_own_work() {
  finish_own_tasks();
}

// libomp's destructor comes next, and frees state that the program's other threads may be using.
void front_end::end() {
  finish_own_tasks();
  if (!RuntimeEntry::has_had_several_threads()) {
    return;
  }
  // A tool hears of the end only if libomp shuts down, which is safe while nobody can reach it.
  if (has_ompt_tool() && RuntimeEntry::count_other_threads() == 0 && !other_threads_have_tasks()) {
    close_runtime();
  } else {
    keep_libomp_alive();
  }
}

}  // namespace gantry
