#include "simulators/hsa/isa/wave.h"

#include <algorithm>

#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/rules.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {

void copy_lanes(Row& to, const Row& from, LaneMask lanes) {
  if (lanes == kAllLanes) {
    to = from;
    return;
  }
  if (lanes == kLowLanes) {
    std::copy_n(from.begin(), kHalfLanes, to.begin());
    return;
  }
  for_each_lane(lanes, [&](unsigned lane) { to[lane] = from[lane]; });
}

void Scratch::grow(uint32_t address, size_t size) {
  if (address + size > align_up(bytes_per_lane_, 4)) {
    throw Fault{Fault::Kind::kApertureViolation,
                fmt::format("touched {} bytes at private address {}, and has {}", size, address,
                            bytes_per_lane_),
                &kStackOverflow};
  }
  Row poison;
  poison.fill(kPoison);
  rows_.resize(divide_up(address + size, 4), poison);
}

void Wave::throw_outside_lds(uint32_t address, size_t bytes) const {
  throw Fault{
      Fault::Kind::kApertureViolation,
      fmt::format("touched {} bytes at LDS address {}, and has {}", bytes, address, lds.size()),
      &kLdsOutOfBounds};
}

}  // namespace gantry::sim::hsa
