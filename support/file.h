// Open files, and reading one whole. Any thread may call anything here.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

// Owns a descriptor, which is negative if the file could not be opened.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  int get() const { return descriptor_; }

  // `transfer` is read or write.
  template <class Byte, class Transfer>
  bool transfer_all(std::span<Byte> bytes, Transfer transfer) const {
    while (!bytes.empty()) {
      const ssize_t done = transfer(descriptor_, bytes.data(), bytes.size());
      if (done > 0) {
        bytes = bytes.subspan(done);
      } else if (done == 0 || errno != EINTR) {
        return false;
      }
    }
    return true;
  }

 private:
  int descriptor_;
};

// What errno says, about that path.
Status system_failure(std::string_view path);

// Writing past this limit would end the process with SIGXFSZ.
uint64_t largest_file();

// Refuses what is not a regular file, and one of more than `most_bytes`.
Result<std::vector<std::byte>> read_file(const std::string& path, uint64_t most_bytes);

}  // namespace gantry
