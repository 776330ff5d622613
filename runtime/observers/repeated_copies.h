// Finds data that is mapped and uploaded again though the host has not changed it since the device
// last had it. A `target data` region would have kept it there. Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>

#include "runtime/observers/operation.h"
#include "support/system/disk_cache.h"

namespace gantry {

class RepeatedCopies {
 public:
  // Of the host's side of a copy that is due to a mapping: before an upload, or after a download.
  static DiskCache::Digest fingerprint(const Operation& copy);

  void note(const Operation& copy, const DiskCache::Digest& contents, const std::string& source);
  // A sentence for each variable, the costliest first.
  std::vector<std::string> advice() const;

 private:
  struct Waste {
    uint64_t uploads = 0;
    uint64_t bytes = 0;
    std::set<std::string> sources;
  };

  // By device, host address and size.
  std::map<std::tuple<int, uintptr_t, size_t>, DiskCache::Digest> last_copied_;
  std::map<std::string, Waste> waste_;  // by variable
};

// "'a[0:n]'", or for a copy that has no name its size.
std::string label_of(const Operation& copy);

}  // namespace gantry
