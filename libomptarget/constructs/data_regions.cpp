#include "libomptarget/constructs/data_regions.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/system/fork.h"

namespace gantry {
namespace {

struct Record {
  std::vector<void*> bases;
  std::vector<int64_t> types;
  TargetDevice* target = nullptr;
  bool is_open = false;
  bool is_marked = false;
};

// By the address of the bases, which is on a stack. So records are used again, and never removed.
struct Records {
  ForkSafeMutex mutex;
  std::unordered_map<void**, Record> by_bases;
};

Records& records() {
  static auto* const instance = new Records;
  return *instance;
}

// The compiler drops `present` at the end.
int64_t without_present(int64_t type) {
  return type & ~int64_t{abi::kPresent};
}

// Only `target data` has one of these at both ends. Without any, `enter data map(alloc: ...)` and a
// later `exit data map(release: ...)` might pass equal arrays at one address.
bool proves_a_pair(int64_t type) {
  return (type & (abi::kTo | abi::kFrom | abi::kReturnParameter | abi::kHold)) != 0;
}

}  // namespace

DataRegionStart::DataRegionStart(const abi::MapArrays& maps, TargetDevice* target) {
  std::scoped_lock lock(records().mutex);
  Record& record = records().by_bases[maps.bases];
  record.bases.assign(maps.bases, maps.bases + maps.count);
  record.types.assign(maps.types, maps.types + maps.count);
  record.target = target;
  record.is_open = true;
  record.is_marked = maps.count > 0 && std::ranges::none_of(record.types, proves_a_pair);
  bases_to_mark_ = record.is_marked ? maps.bases : nullptr;
}

// The array's own address in its first base marks it as that of an open `target data`. Without a
// use_device clause the program never reads the bases back, and the code of an `exit data` would
// overwrite the mark.
void DataRegionStart::finish() const {
  if (bases_to_mark_ != nullptr) {
    bases_to_mark_[0] = static_cast<void*>(bases_to_mark_);
  }
}

std::optional<TargetDevice*> end_data_region(const abi::MapArrays& maps) {
  std::scoped_lock lock(records().mutex);
  const auto found = records().by_bases.find(maps.bases);
  if (found == records().by_bases.end()) {
    return std::nullopt;
  }
  Record& record = found->second;
  if (!std::exchange(record.is_open, false) ||
      !std::ranges::equal(record.types, std::span(maps.types, maps.count), {}, without_present,
                          without_present) ||
      (record.is_marked && maps.bases[0] != static_cast<void*>(maps.bases))) {
    return std::nullopt;
  }
  std::ranges::copy(record.bases, maps.bases);
  return record.target;
}

void restore_bases(const abi::MapArrays& maps) {
  std::scoped_lock lock(records().mutex);
  if (const auto found = records().by_bases.find(maps.bases); found != records().by_bases.end()) {
    maps.bases[0] = found->second.bases.front();
  }
}

}  // namespace gantry
