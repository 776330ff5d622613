#include "support/system/core_set.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "support/file.h"
#include "support/text.h"

namespace gantry {
namespace {

bool parse_core(std::string_view text, size_t& core) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), core);
  return failure == std::errc() && end == text.end();
}

}  // namespace

CoreSet CoreSet::of(pid_t process) {
  CoreSet set;
  return sched_getaffinity(process, sizeof set.cores_, &set.cores_) == 0 ? set : CoreSet();
}

CoreSet CoreSet::of_process() {
  return of(getpid());
}

CoreSet CoreSet::of_parent() {
  return of(getppid());
}

CoreSet CoreSet::parse(std::string_view list) {
  CoreSet set;
  for (std::string_view range : split(trim(list), ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    size_t first = 0;
    size_t last = 0;
    if (ends.size() > 2 || !parse_core(ends.front(), first) || !parse_core(ends.back(), last)) {
      return {};
    }
    for (size_t core = first; core <= last && core < CPU_SETSIZE; ++core) {
      CPU_SET(core, &set.cores_);
    }
  }
  return set;
}

CoreSet CoreSet::near(std::string_view pci_address, const std::string& devices) {
  const std::string path = fmt::format("{}/{}/local_cpulist", devices, pci_address);
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // Such a file holds a page at most, and is shorter than the size that it claims.
  char text[4096];
  const ssize_t length = read(file.get(), text, sizeof text);
  return length > 0 ? parse({text, static_cast<size_t>(length)}) : CoreSet();
}

CoreSet CoreSet::narrowed_to(const CoreSet& preferred, size_t wanted) const {
  CoreSet both;
  CPU_AND(&both.cores_, &cores_, &preferred.cores_);
  return both.size() >= wanted ? both : *this;
}

// Ranks may be bound to cores of their own, to a socket that they share, or not at all.
size_t CoreSet::share(const CoreSet& job, size_t ranks) const {
  CoreSet all;
  CPU_OR(&all.cores_, &cores_, &job.cores_);
  return std::min(size(), all.size() / ranks);
}

}  // namespace gantry
