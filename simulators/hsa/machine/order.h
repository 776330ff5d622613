// What is certain to have happened before what.
//
// Every packet and copy is an Operation. Each operation, each signal and the host carry Knowledge:
// the operations that are certain to be complete, and how far their writes have been released and
// acquired. Knowledge passes only along the orderings that HSA promises, so a rule that is checked
// against it is caught in every run, not just in those where the timing happens to go wrong.
//
// The host counts as one party, because the locks between its threads cannot be seen from here.
// The machine's lock guards all of this.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "simulators/hsa/machine/agent.h"

namespace gantry::sim::hsa {

struct Operation {
  uint64_t id;
  const Agent* gpu;  // null unless it is a packet
  std::string name;
  bool synchronizes = false;  // a kernel that may order itself against others with atomics
  bool abandoned = false;     // its queue was stopped, so it will never complete
};
using OperationRef = std::shared_ptr<Operation>;

// A set of operations. Each GPU numbers its own in sequence, so a set is a few ranges.
class IdSet {
 public:
  struct Range {
    uint64_t begin;
    uint64_t end;
  };

  bool contains(uint64_t id) const;
  void add(Range range);
  // Adds those of `other` that lie in `within`.
  void merge(const IdSet& other, Range within = {0, UINT64_MAX});

 private:
  std::vector<Range> ranges_;  // sorted, and no two touch
};

class Knowledge {
 public:
  void merge(const Knowledge& other);
  void complete(const Operation& operation);
  void release(const Agent& gpu, hsa_fence_scope_t scope);
  void acquire(const Agent& gpu, hsa_fence_scope_t scope);

  bool is_complete(const Operation& operation) const { return complete_.contains(operation.id); }
  // `reader` is null for the host or a copy engine.
  bool is_released(const Operation& writer, const Agent* reader) const;
  bool is_acquired(const Operation& writer, const Agent& reader) const;

 private:
  IdSet complete_;
  IdSet released_to_agent_;
  IdSet released_to_system_;
  std::vector<IdSet> acquired_;  // by GPU
};

class Order {
 public:
  // `gpu` is null for a copy, or for something that the host does.
  OperationRef begin(const Agent* gpu, std::string name);

  Knowledge& host() { return host_; }

  // Whether the host may take back what the operation used.
  bool is_settled(const Operation& operation) const {
    return failed_ || operation.abandoned || host_.is_complete(operation);
  }
  // After a fault some work never completes, and a program must be able to clean up regardless.
  void note_failure() { failed_ = true; }
  bool has_failed() const { return failed_; }

 private:
  std::array<uint64_t, kMaxDevices + 1> counts_{};
  Knowledge host_;
  bool failed_ = false;
};

// The operations that have used something, for as long as the host has not seen them complete.
class Users {
 public:
  void add(const OperationRef& operation, const Order& order);
  // Null if there is none.
  const Operation* find_unsettled(const Order& order);

 private:
  std::list<OperationRef> operations_;
};

}  // namespace gantry::sim::hsa
