#include "support/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <system_error>

#include "support/text.h"

namespace gantry {

Status system_failure(std::string_view path) {
  const int code = errno;
  return error(code == ENOENT ? GANTRY_ERROR_NOT_FOUND : GANTRY_ERROR_FAILED, "{}: {}",
               in_quotes(path), std::generic_category().message(code));
}

uint64_t largest_file() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

Result<std::vector<std::byte>> read_file(const std::string& path, uint64_t most_bytes) {
  // Opening a pipe would otherwise wait for its writer.
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts{};
  if (file.get() < 0 || fstat(file.get(), &facts) != 0) {
    return system_failure(path);
  }
  if (!S_ISREG(facts.st_mode)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is not a regular file", in_quotes(path));
  }
  if (std::cmp_greater(facts.st_size, most_bytes)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} has {}, and the limit is {}", in_quotes(path),
                 format_size(facts.st_size), format_size(most_bytes));
  }
  std::vector<std::byte> contents(facts.st_size);
  errno = EIO;  // for a file that ends early
  if (!file.transfer_all(std::span(contents), read)) {
    return system_failure(path);
  }
  return contents;
}

}  // namespace gantry
