// Sets of addresses: what a command has touched.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gantry::sim::ze {

struct Range {
  uint64_t begin;
  uint64_t end;
};

class RangeSet {
 public:
  // Quickest when ranges come in rising order.
  void add(uint64_t address, uint64_t bytes);
  bool empty() const { return ranges_.empty(); }
  // The lowest address that both hold.
  std::optional<uint64_t> first_shared(const RangeSet& other) const;

 private:
  std::vector<Range> ranges_;  // sorted, with gaps between them
};

struct Footprint {
  RangeSet reads;
  RangeSet writes;
  RangeSet synchronised;  // by atomic or volatile accesses, which race with nothing
  std::optional<uint64_t> written_for_host;  // one of the writes to memory that the host can read
};

}  // namespace gantry::sim::ze
