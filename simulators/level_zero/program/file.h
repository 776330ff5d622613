// An open file, read and written whole. Neither moves its position.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <string_view>

namespace gantry::sim::ze {

class File {
 public:
  // Takes what open() returned. If that was a failure, reading gives nothing and writing fails.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  // Its number is never that of a standard stream, even if the program has closed those.
  static File in_memory() {
    File lowest(memfd_create("gantry-sim", MFD_CLOEXEC));
    return File(fcntl(lowest.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }

  int descriptor() const { return descriptor_; }

  std::string read_all() const {
    struct stat status{};
    std::string contents(fstat(descriptor_, &status) == 0 ? status.st_size : 0, '\0');
    ssize_t bytes = pread(descriptor_, contents.data(), contents.size(), 0);
    return bytes == std::ssize(contents) ? contents : "";
  }

  [[nodiscard]] bool write_all(std::string_view contents) const {
    return pwrite(descriptor_, contents.data(), contents.size(), 0) == std::ssize(contents);
  }

 private:
  int descriptor_;
};

}  // namespace gantry::sim::ze
