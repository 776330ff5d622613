#include "simulators/hsa/machine/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

void* map_anonymous(size_t size, int protection) {
  void* pages = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED ? pages : nullptr;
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

}  // namespace gantry::sim::hsa
