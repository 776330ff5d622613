// Who last wrote each byte of an allocation, and who has read it since. Each new access is checked
// against them for a missing barrier or fence. The machine's lock guards it.
#pragma once

#include <map>

#include "simulators/hsa/isa/global_memory.h"
#include "simulators/hsa/machine/order.h"

namespace gantry::sim::hsa {

// An operation, and what it knew when it started.
struct Accessor {
  OperationRef operation;
  Knowledge knowledge;
};

class AccessHistory {
 public:
  explicit AccessHistory(bool fine_grained) : fine_grained_(fine_grained) {}

  void record(const Accessor& accessor, Access access, uint64_t begin, uint64_t end);
  // For accesses that are too scattered to be worth recording.
  void forget(uint64_t begin, uint64_t end);

 private:
  struct Segment {
    uint64_t end;
    OperationRef writer;
    std::vector<OperationRef> readers;
  };
  using Segments = std::map<uint64_t, Segment>;

  // Returns the first segment that begins at or after `address`.
  Segments::iterator split_at(uint64_t address);
  void record_read(const Accessor& accessor, uint64_t begin, uint64_t end);
  void record_write(const Accessor& accessor, uint64_t begin, uint64_t end);
  void check(const Accessor& accessor, Access access, const Operation& earlier,
             Access earlier_access, uint64_t address) const;

  bool fine_grained_;
  Segments segments_;
};

}  // namespace gantry::sim::hsa
