#include "runtime/process/readable_memory.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

#include "support/bytes.h"

namespace gantry {
namespace {

constexpr size_t kSmallestPage = 4 * kKiB;

// It is not libc's `write`, where a sanitizer would check the address first.
bool copy_through_pipe(void* to, AddressRange from) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
    return false;
  }
  const auto bytes = static_cast<ssize_t>(from.bytes());
  const bool is_copied =
      syscall(SYS_write, ends[1], from.begin, bytes) == bytes && read(ends[0], to, bytes) == bytes;
  close(ends[0]);
  close(ends[1]);
  return is_copied;
}

// Many containers forbid the first way. The second works anywhere, but Valgrind reports it.
bool copy_within_page(void* to, AddressRange from) {
  const iovec local = {to, from.bytes()};
  const iovec remote = {as_pointer(from.begin), from.bytes()};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) > 0 ||
         (errno != EFAULT && copy_through_pipe(to, from));
}

}  // namespace

size_t copy_readable(void* to, AddressRange from) {
  size_t copied = 0;
  while (copied < from.bytes()) {
    const uintptr_t begin = from.begin + copied;
    const AddressRange part = {begin, std::min(align_up(begin + 1, kSmallestPage), from.end)};
    if (!copy_within_page(static_cast<std::byte*>(to) + copied, part)) {
      break;
    }
    copied += part.bytes();
  }
  return copied;
}

}  // namespace gantry
