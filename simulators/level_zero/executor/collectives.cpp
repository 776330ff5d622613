#include "simulators/level_zero/executor/collectives.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gantry::sim::ze {
namespace {

using abi::Combine;
using Members = std::span<WorkItem* const>;

// What a shuffle reads from a lane that takes no part.
constexpr uint64_t kUndefined = 0xcdcdcdcdcdcdcdcd;

double combine_reals(Combine how, double a, double b) {
  switch (how) {
    case Combine::kAdd:
      return a + b;
    case Combine::kMul:
      return a * b;
    case Combine::kMin:
      return std::fmin(a, b);
    default:
      return std::fmax(a, b);
  }
}

uint64_t combine(const abi::Collective& request, uint64_t a, uint64_t b) {
  if (request.number == abi::Number::kDouble) {
    return std::bit_cast<uint64_t>(
        combine_reals(request.combine, std::bit_cast<double>(a), std::bit_cast<double>(b)));
  }
  bool is_less = request.number == abi::Number::kSigned
                     ? static_cast<int64_t>(a) < static_cast<int64_t>(b)
                     : a < b;
  switch (request.combine) {
    case Combine::kAdd:
      return a + b;
    case Combine::kMul:
      return a * b;
    case Combine::kMin:
      return is_less ? a : b;
    case Combine::kMax:
      return is_less ? b : a;
    case Combine::kAnd:
      return a & b;
    case Combine::kOr:
      return a | b;
    case Combine::kXor:
      return a ^ b;
    default:
      return a;
  }
}

void scan(Members members) {
  const abi::Collective& request = members.front()->request();
  uint64_t total = request.operand;
  for (WorkItem* member : members) {
    uint64_t before = total;
    uint64_t value = member->request().value;
    total = member == members.front() ? value : combine(request, total, value);
    member->wake(request.scan == abi::Scan::kExclusive ? before : total);
  }
  if (request.scan == abi::Scan::kReduce || request.scan == abi::Scan::kClustered) {
    for (WorkItem* member : members) {
      member->wake(total);
    }
  }
}

void shuffle(Members members, uint64_t lanes) {
  auto lane_of = [&](const WorkItem* member) { return member->index() % lanes; };
  for (WorkItem* member : members) {
    uint64_t wanted = member->request().operand;
    auto source = std::ranges::lower_bound(members, wanted, {}, lane_of);
    bool takes_part = source != members.end() && lane_of(*source) == wanted;
    member->wake(takes_part ? (*source)->request().value : kUndefined);
  }
}

}  // namespace

void complete_collective(Members members, uint64_t lanes) {
  const abi::Collective& request = members.front()->request();
  if (request.combine == Combine::kShuffle) {
    shuffle(members, lanes);
    return;
  }
  uint64_t cluster =
      request.scan == abi::Scan::kClustered ? std::max<uint64_t>(request.operand, 1) : lanes;
  auto cluster_of = [&](const WorkItem* member) { return member->index() / cluster; };
  while (!members.empty()) {
    auto end = std::ranges::upper_bound(members, cluster_of(members.front()), {}, cluster_of);
    scan({members.begin(), end});
    members = {end, members.end()};
  }
}

}  // namespace gantry::sim::ze
