#include "simulators/hsa/machine/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "simulators/hsa/rules.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint64_t kWindowBytes = 256 * kGiB;

struct sigaction earlier_action;

void* map_anonymous(size_t size, int protection) {
  void* pages = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED ? pages : nullptr;
}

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

DeviceWindow reserve_window() {
  uint64_t begin = as_address(map_anonymous(kWindowBytes, PROT_NONE));
  if (begin == 0) {
    stop(fmt::format("cannot reserve {} GiB of addresses for device memory; raise ulimit -v",
                     kWindowBytes / kGiB));
  }
  madvise(as_pointer(begin), kWindowBytes, MADV_DONTDUMP);
  struct sigaction action{};
  action.sa_sigaction = on_segmentation_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
  return {begin, begin + kWindowBytes};
}

}  // namespace

Pages::Pages(size_t size) : size_(align_up(size, kPageBytes) + kPageBytes) {
  data_ = static_cast<std::byte*>(map_anonymous(size_, PROT_READ | PROT_WRITE));
  if (data_ != nullptr) {
    madvise(data_, size_, MADV_DONTFORK);
  }
}

Pages::Pages(Pages&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (data_ != nullptr) {
    munmap(data_, size_);
  }
}

const DeviceWindow& DeviceWindow::get() {
  static const DeviceWindow kWindow = reserve_window();
  return kWindow;
}

bool host_has_mapped(uint64_t address, size_t size) {
  uint64_t page = address - address % kPageBytes;
  return address + size >= address && msync(as_pointer(page), address + size - page, MS_ASYNC) == 0;
}

bool host_allows(uint64_t page, Access access) {
  // Linux has had this advice since 5.14. Before, only a missing page can be told.
  static const bool kCanPopulate = madvise(nullptr, 0, MADV_POPULATE_READ) == 0;
  if (!kCanPopulate) {
    return host_has_mapped(page, kPageBytes);
  }
  int advice = access == Access::kRead ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
  return madvise(as_pointer(page), kPageBytes, advice) == 0;
}

}  // namespace gantry::sim::hsa
