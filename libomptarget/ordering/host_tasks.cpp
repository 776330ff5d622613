#include "libomptarget/ordering/host_tasks.h"

#include <memory>

#include "libomptarget/base/libomp.h"
#include "libomptarget/process/exit_gate.h"
#include "libomptarget/process/helper_threads.h"

namespace gantry {
namespace {

using Work = std::function<void()>;

int32_t run_work(int32_t /*thread*/, abi::Task* task) {
  const Visit visit(Visit::Kind::kDeferred);
  auto* work = static_cast<Work*>(task->shareds);
  (*work)();
  std::destroy_at(work);
  return 0;
}

}  // namespace

void spawn_task(std::span<abi::Dependence> dependences, Work work) {
  const int32_t thread = abi::__kmpc_global_thread_num(&abi::kNowhere);
  // A target task goes to libomp's helper threads, so it is deferred even in serial code.
  abi::Task* task = allocate_target_task(&abi::kNowhere, thread, abi::kTaskTied, sizeof(abi::Task),
                                         sizeof(Work), run_work, abi::kDefaultDevice);
  std::construct_at(static_cast<Work*>(task->shareds), std::move(work));
  abi::__kmpc_omp_task_with_deps(&abi::kNowhere, thread, task,
                                 static_cast<int32_t>(dependences.size()), dependences.data(), 0,
                                 nullptr);
}

void await_dependences(std::span<abi::Dependence> dependences) {
  if (!dependences.empty()) {
    abi::__kmpc_omp_wait_deps(&abi::kNowhere, abi::__kmpc_global_thread_num(&abi::kNowhere),
                              static_cast<int32_t>(dependences.size()), dependences.data(), 0,
                              nullptr);
  }
}

}  // namespace gantry
