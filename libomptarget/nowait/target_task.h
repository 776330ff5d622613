// The task that the compiler makes of a `nowait` construct: a routine, and the data that it
// captured.
//
// The routine either calls us with the construct, or is the region's own code, as under
// `if(false)`. Nothing tells which until it has run. So its first run is a worker's, after its
// predecessors. Once it has been seen to do nothing but call us, the thread that meets it runs it
// at once.
//
// Any thread may call anything here.
#pragma once

#include "libomptarget/nowait/device_task.h"
#include "libomptarget/nowait/site.h"
#include "libomptarget/tasks/generation.h"

namespace gantry {

class TargetTask final : public DeviceTask {
 public:
  // The arguments of __kmpc_omp_target_task_alloc.
  struct Request {
    int32_t flags;
    size_t task_bytes;
    size_t shareds_bytes;
    abi::TaskRoutine routine;
    int64_t device;
  };

  // The record for the compiler to fill in.
  static abi::Task* allocate(const Request& request);
  static bool owns(const abi::Task* record) { return record->routine == never_called; }
  static void submit(abi::Task* record, DependenceTable::DependenceList dependences);

  // For a `nowait` construct's call. False if it is the host's to run.
  static bool dispatch(int64_t device, const ConstructCall& call);

  TargetTask(const Request& request, TargetDevice* target, int default_device, Site& site);

 private:
  class LibompTask;

  static int32_t never_called(int32_t thread, abi::Task* record);

  SavedValues::Record words() const;
  void save_values();
  void learn_places(const abi::MapArrays& maps);
  bool lends_memory_to_device() const;

  void start(ReadyTasks& ready) override;
  void run_routine();
  void run_as_worker(ReadyTasks& ready);
  void run_destructors();
  bool take_call(int64_t device, ConstructCall call);

  const Request request_;
  const int default_device_;
  Site& site_;
  const SavedValues::Places* places_;  // null until they are known
  const bool is_left_to_libomp_;
  void* const encountering_task_;
  const Encounter encounter_ = Encounter::of_deferred_construct();
  const std::unique_ptr<std::byte[]> memory_;
  abi::Task* const record_;
  std::shared_ptr<Task> until_submitted_;
  SavedValues saved_;
  bool runs_early_ = false;  // its routine runs on a thread that must not wait
};

}  // namespace gantry
