// What is certain to have happened before what.
//
// Knowledge passes only along the orderings that Level Zero promises, so a rule that is checked
// against it is caught in every run, and not just when the timing happens to go wrong. The host
// counts as one party, because the locks between its threads cannot be seen from here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gantry::sim::ze {

// Finished commands lie in chains, in which each is ordered after the one before.
struct Position {
  size_t chain = 0;
  uint64_t number = 0;  // rises with every command that finishes
};

// A set of finished commands: the start of each chain.
class Frontier {
 public:
  bool covers(Position position) const {
    return position.chain < numbers_.size() && position.number <= numbers_[position.chain];
  }
  void add(Position position) {
    numbers_.resize(std::max(numbers_.size(), position.chain + 1));
    numbers_[position.chain] = std::max(numbers_[position.chain], position.number);
  }
  void add(const Frontier& other) {
    for (size_t chain = other.numbers_.size(); chain-- > 0;) {
      add({chain, other.numbers_[chain]});
    }
  }

 private:
  std::vector<uint64_t> numbers_;
};

// Who can see writes once caches have been flushed.
enum class Scope { kList, kDevice, kHost };

struct Knowledge {
  void add(const Knowledge& other) {
    finished.add(other.finished);
    visible_to_devices.add(other.visible_to_devices);
    visible_to_host.add(other.visible_to_host);
  }
  void flush(Scope scope) {
    if (scope >= Scope::kDevice) {
      visible_to_devices = finished;
    }
    if (scope == Scope::kHost) {
      visible_to_host = finished;
    }
  }

  Frontier finished;
  Frontier visible_to_devices;
  Frontier visible_to_host;
};

}  // namespace gantry::sim::ze
