#include "support/system/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "support/file.h"
#include "support/text.h"

namespace gantry {
namespace {

Status write_to(const std::string& path, int flags, std::initializer_list<Bytes> parts,
                mode_t mode) {
  uint64_t bytes = 0;
  for (const Bytes part : parts) {
    bytes += part.size();
  }
  GANTRY_TRY(check_file_size(bytes));
  const File file(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | flags, mode));
  const bool written = file.get() >= 0 && std::ranges::all_of(parts, [&](Bytes part) {
                         return file.transfer_all(part, write);
                       });
  return written ? Status() : system_failure(path);
}

}  // namespace

Status replace_file(const std::string& path, std::initializer_list<Bytes> parts, mode_t mode) {
  // The time tells apart processes of the same id on different machines.
  static constinit std::atomic<uint64_t> serial = 0;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const std::string unfinished = fmt::format("{}.{}-{}-{}", path, getpid(), serial++, now.tv_nsec);
  Status outcome = write_to(unfinished, O_EXCL, parts, mode);
  if (outcome.ok() && rename(unfinished.c_str(), path.c_str()) != 0) {
    outcome = system_failure(path);
  }
  if (!outcome.ok()) {
    unlink(unfinished.c_str());
  }
  return outcome;
}

Status save_file(const std::string& path, std::string_view contents) {
  const Bytes bytes = as_bytes(contents.data(), contents.size());
  if (struct stat old{}; lstat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode)) {
    return write_to(path, O_TRUNC, {bytes}, DEFFILEMODE);
  }
  return replace_file(path, {bytes}, DEFFILEMODE);
}

Status check_file_size(uint64_t bytes) {
  if (bytes > largest_file()) {
    return error(GANTRY_ERROR_FAILED, "a file of {} would exceed the limit of `ulimit -f`",
                 format_size(bytes));
  }
  return {};
}

}  // namespace gantry
