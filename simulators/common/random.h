// The seeded choices of a simulator. Each owner has its own generator, so that the choices of one
// queue do not depend on how threads were scheduled.
#pragma once

#include <cstdint>

namespace gantry::sim {

// SplitMix64. The standard distributions would give other numbers with another C++ library.
class Random {
 public:
  // `stream` tells apart the generators that share a seed.
  Random(uint64_t seed, uint64_t stream) : state_(seed) { state_ = next() ^ stream; }

  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    uint64_t mixed = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  uint32_t below(uint32_t limit) { return ((next() >> 32) * limit) >> 32; }
  bool one_in(uint32_t odds) { return below(odds) == 0; }

 private:
  uint64_t state_;
};

}  // namespace gantry::sim
