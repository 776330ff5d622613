#include "libomptarget/tasks/libomp_tasks.h"

namespace gantry {
namespace {

LibompCallbacks*& callbacks_of(abi::Task* task) {
  return *static_cast<LibompCallbacks**>(task->shareds);
}

int32_t run_callback(int32_t /*thread*/, abi::Task* task) {
  callbacks_of(task)->run(task);
  return 0;
}

int32_t end_callback(int32_t /*thread*/, abi::Task* task) {
  std::unique_ptr<LibompCallbacks>(callbacks_of(task))->end();
  return 0;
}

abi::Task* allocate(int32_t flags, abi::TaskRoutine routine) {
  return abi::__kmpc_omp_task_alloc(&abi::kNowhere, libomp_thread(), flags, sizeof(abi::Task),
                                    sizeof(void*), routine);
}

// A proxy task that is completed out of order is always queued, and releases its successors only at
// a scheduling point.
void submit_behind_proxy(abi::Task* task, const void* token, int32_t proxy_flags) {
  auto complete = [](int32_t /*thread*/, abi::Task* proxy) {
    abi::__kmpc_proxy_task_completed_ooo(proxy);
    return 0;
  };
  for (abi::Task* each : {allocate(proxy_flags | abi::kTaskProxy, complete), task}) {
    abi::Dependence dependence = writing(token);
    submit_to_libomp(each, {&dependence, 1});
  }
}

}  // namespace

abi::Task* allocate_libomp_task(int32_t flags, std::unique_ptr<LibompCallbacks> callbacks) {
  abi::Task* task = allocate(flags | abi::kTaskHasDestructors, run_callback);
  task->destructors = end_callback;
  callbacks_of(task) = callbacks.release();
  return task;
}

void* detach(abi::Task* task) {
  return abi::__kmpc_task_allow_completion_event(&abi::kNowhere, libomp_thread(), task);
}

void submit_to_libomp(abi::Task* task, std::span<abi::Dependence> dependences) {
  abi::__kmpc_omp_task_with_deps(&abi::kNowhere, libomp_thread(), task,
                                 static_cast<int32_t>(dependences.size()), dependences.data(), 0,
                                 nullptr);
}

void submit_deferred(abi::Task* task, const void* token) {
  if (abi::omp_get_num_threads() > 1) {
    submit_to_libomp(task, {});
  } else {
    submit_behind_proxy(task, token, abi::kTaskTied);
  }
}

void submit_past_full_queue(abi::Task* task, const void* token) {
  submit_behind_proxy(task, token, 0);
}

void wait_in_libomp_for(abi::Dependence dependence) {
  abi::__kmpc_omp_wait_deps(&abi::kNowhere, libomp_thread(), 1, &dependence, 0, nullptr);
}

void* spawn_placeholder(std::span<abi::Dependence> dependences) {
  abi::Task* task = allocate(abi::kTaskDetachable | abi::kTaskRunsAtOnce,
                             [](int32_t /*thread*/, abi::Task* /*task*/) { return 0; });
  void* event = detach(task);
  submit_to_libomp(task, dependences);
  return event;
}

}  // namespace gantry
