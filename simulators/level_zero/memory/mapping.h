// Anonymous pages, which cost nothing until they are touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <utility>

namespace gantry::sim::ze {

constexpr size_t kPageBytes = 4096;

class Mapping {
 public:
  Mapping() = default;
  // Empty if the system refuses.
  explicit Mapping(size_t bytes, int protection = PROT_READ | PROT_WRITE) {
    void* start =
        mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED) {
      data_ = static_cast<std::byte*>(start);
      bytes_ = bytes;
    }
  }
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping() {
    if (data_ != nullptr) {
      munmap(data_, bytes_);
    }
  }

  bool empty() const { return data_ == nullptr; }
  std::byte* data() const { return data_; }
  size_t size() const { return bytes_; }

 private:
  std::byte* data_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace gantry::sim::ze
