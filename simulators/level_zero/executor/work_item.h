// One work-item, and what its translated code can ask of the simulator.
#pragma once

#include <array>
#include <string>

#include "simulators/common/report.h"
#include "simulators/level_zero/executor/fiber.h"
#include "simulators/level_zero/executor/launch.h"

namespace gantry::sim::ze {

class WorkItem {
 public:
  enum class State { kRunnable, kSpinning, kWaiting, kFinished, kFaulted };

  static WorkItem& running() { return *running_; }

  void join(Launch& launch, WorkGroup& group, uint32_t index);
  // Runs for at most `ticks`, and returns how many it used.
  uint64_t take_turn(int32_t ticks);

  State state() const { return state_; }
  Launch& launch() const { return *launch_; }
  const WorkGroup& group() const { return *group_; }
  uint32_t index() const { return index_; }
  std::string describe() const;

  // While it waits.
  const abi::Collective& request() const { return *request_; }
  void wake(uint64_t answer);

  // The rest is called on the work-item's own fiber.
  void tick();
  void* reach(uint64_t address, uint64_t bytes, abi::Space space, abi::Access access);
  abi::Space space_of(uint64_t address) const;
  uint64_t meet(const abi::Collective& request);
  void suspend(State state);
  // Loses the device, as a GPU's own fault would.
  [[noreturn]] void fault(std::string_view what);
  // Stops the program, or faults if the rule is waived.
  [[noreturn]] void fault(const Rule& rule, std::string_view what);

 private:
  // What an atomic or volatile access last found.
  struct Sighting {
    uint64_t address = 0;
    uint64_t value = 0;
  };

  static void run_kernel();
  void check_atomic(uint64_t address);
  void watch_for_spinning(uint64_t address, const std::byte* storage, uint64_t bytes);
  [[noreturn]] void report_stray(uint64_t address, uint64_t bytes, abi::Access access);
  void report_wrong_space(uint64_t address, abi::Space claimed);

  static inline constinit WorkItem* running_ = nullptr;

  Fiber fiber_;
  Launch* launch_ = nullptr;
  WorkGroup* group_ = nullptr;
  uint32_t index_ = 0;
  int32_t ticks_left_ = 0;
  State state_ = State::kRunnable;
  const abi::Collective* request_ = nullptr;
  uint64_t answer_ = 0;
  std::array<Sighting, 4> sightings_;
  uint32_t sighted_ = 0;
};

}  // namespace gantry::sim::ze
