#include "simulators/hsa/machine/access_history.h"

#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

constexpr size_t kMostReaders = 8;

const char* past_tense(Access access) {
  return access == Access::kRead ? "read" : "wrote";
}

}  // namespace

void AccessHistory::record(const Accessor& accessor, Access access, uint64_t begin, uint64_t end) {
  if (access == Access::kRead) {
    record_read(accessor, begin, end);
  } else {
    record_write(accessor, begin, end);
  }
}

void AccessHistory::forget(uint64_t begin, uint64_t end) {
  auto last = split_at(end);
  segments_.erase(split_at(begin), last);
}

AccessHistory::Segments::iterator AccessHistory::split_at(uint64_t address) {
  auto next = segments_.lower_bound(address);
  if (next == segments_.begin() || std::prev(next)->second.end <= address) {
    return next;
  }
  Segment& straddling = std::prev(next)->second;
  next = segments_.emplace_hint(next, address, straddling);
  straddling.end = address;
  return next;
}

void AccessHistory::record_read(const Accessor& accessor, uint64_t begin, uint64_t end) {
  split_at(end);
  auto next = split_at(begin);
  for (uint64_t at = begin; at < end; ++next) {
    if (next == segments_.end() || next->first > at) {
      uint64_t gap_end = next == segments_.end() ? end : std::min(next->first, end);
      next = segments_.emplace_hint(next, at, Segment{gap_end});
    }
    Segment& segment = next->second;
    if (segment.writer != nullptr) {
      check(accessor, Access::kRead, *segment.writer, Access::kWrite, at);
    }
    // Whoever comes after this reader also comes after the readers that it knows of.
    std::erase_if(segment.readers, [&](const OperationRef& reader) {
      return accessor.knowledge.is_complete(*reader);
    });
    if (segment.readers.size() < kMostReaders) {
      segment.readers.push_back(accessor.operation);
    }
    at = segment.end;
  }
}

void AccessHistory::record_write(const Accessor& accessor, uint64_t begin, uint64_t end) {
  split_at(end);
  auto next = split_at(begin);
  while (next != segments_.end() && next->first < end) {
    const auto& [at, segment] = *next;
    if (segment.writer != nullptr) {
      check(accessor, Access::kWrite, *segment.writer, Access::kWrite, at);
    }
    for (const OperationRef& reader : segment.readers) {
      check(accessor, Access::kWrite, *reader, Access::kRead, at);
    }
    next = segments_.erase(next);
  }
  segments_.emplace_hint(next, begin, Segment{end, accessor.operation});
}

void AccessHistory::check(const Accessor& accessor, Access access, const Operation& earlier,
                          Access earlier_access, uint64_t address) const {
  const auto& [operation, knowledge] = accessor;
  bool may_be_synchronized = fine_grained_ ? operation->synchronizes || earlier.synchronizes
                                           : operation->synchronizes && earlier.synchronizes;
  if (&earlier == operation.get() || earlier.abandoned || may_be_synchronized) {
    return;
  }
  auto report = [&](const Rule& rule, std::string_view problem) {
    broken(rule, "{} {} {:#x}, which {} {}, {}", operation->name, past_tense(access), address,
           earlier.name, past_tense(earlier_access), problem);
  };
  if (!knowledge.is_complete(earlier)) {
    report(kMissingBarrier, "and nothing orders the two");
    return;
  }
  if (fine_grained_ || earlier_access == Access::kRead) {
    return;
  }
  const Agent* gpu = operation->gpu;
  bool same_gpu = gpu != nullptr && gpu == earlier.gpu;
  if (!knowledge.is_released(earlier, gpu)) {
    report(kMissingRelease,
           same_gpu ? "with no release between" : "with no system-scope release between");
  } else if (gpu != nullptr && access == Access::kRead && !knowledge.is_acquired(earlier, *gpu)) {
    report(kMissingAcquire,
           same_gpu ? "with no acquire between" : "with no system-scope acquire between");
  }
}

}  // namespace gantry::sim::hsa
