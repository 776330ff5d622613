// A group of work-items: whose turn it is, and who is waiting for whom.
#pragma once

#include <span>
#include <vector>

#include "simulators/level_zero/executor/work_item.h"

namespace gantry::sim::ze {

class WorkGroup {
 public:
  WorkGroup(Launch& launch, uint64_t index);

  // Gives a turn to each work-item that can run, and returns what that cost, in ticks.
  uint64_t run_round();
  bool is_finished() const { return unfinished_ == 0; }

  uint64_t index() const { return index_; }
  // Null unless the bytes lie inside one work-group variable or argument.
  std::byte* reach(uint64_t address, uint64_t bytes);

 private:
  void settle_sub_group(std::span<WorkItem> lanes);
  void settle_work_group();
  void release(std::span<WorkItem* const> members, uint64_t lanes);
  void report_divergence();

  Launch& launch_;
  uint64_t index_;
  std::vector<std::byte> memory_;
  std::vector<WorkItem> items_;
  std::vector<WorkItem*> runnable_;
  size_t unfinished_;
  size_t waiting_for_group_ = 0;
  size_t waiting_for_sub_group_ = 0;
};

}  // namespace gantry::sim::ze
