#include "simulators/common/virtual_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "support/bytes.h"

namespace gantry::sim {
namespace {

constexpr uint64_t kWindowBytes = 256 * kGiB;

struct sigaction earlier_action;

void on_segmentation_fault(int number, siginfo_t* info, void* context) {
  uint64_t address = as_address(info->si_addr);
  // This is not safe in every signal handler, but the faulting code was touching the program's
  // data, so it holds none of the C library's locks that matter.
  if (DeviceWindow::get().contains(address)) {
    broken(kHostTouchedDeviceMemory, "the host touched {:#x}", address);
  }
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(number, info, context);
  } else if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN) {
    earlier_action.sa_handler(number);
  } else {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

uint64_t reserve_addresses() {
  void* start =
      mmap(nullptr, kWindowBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    stop(fmt::format("cannot reserve {} GiB of addresses for device memory; raise ulimit -v",
                     kWindowBytes / kGiB));
  }
  madvise(start, kWindowBytes, MADV_DONTDUMP);
  return as_address(start);
}

DeviceWindow guard_window(uint64_t start) {
  struct sigaction action{};
  action.sa_sigaction = on_segmentation_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
  return {start, start + kWindowBytes};
}

}  // namespace

const DeviceWindow& DeviceWindow::get(uint64_t unmappable_start) {
  static const DeviceWindow kWindow =
      guard_window(unmappable_start != 0 ? unmappable_start : reserve_addresses());
  return kWindow;
}

bool host_has_mapped(uint64_t address, size_t size) {
  uint64_t page = address - address % getpagesize();
  return address + size >= address && msync(as_pointer(page), address + size - page, MS_ASYNC) == 0;
}

bool host_allows(uint64_t page, bool writes) {
  // Linux has had this advice since 5.14. Before, only a missing page can be told.
  static const bool kCanPopulate = madvise(nullptr, 0, MADV_POPULATE_READ) == 0;
  if (!kCanPopulate) {
    return host_has_mapped(page, 1);
  }
  return madvise(as_pointer(page), 1, writes ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) == 0;
}

}  // namespace gantry::sim
