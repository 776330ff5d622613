// Arithmetic on addresses and sizes, and checked access to bytes that came from outside.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace gantry {

using Bytes = std::span<const std::byte>;

constexpr size_t kKiB = size_t{1} << 10;
constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kGiB = size_t{1} << 30;

inline Bytes as_bytes(const void* data, size_t size) {
  return {static_cast<const std::byte*>(data), size};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline uintptr_t as_address(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

inline void* as_pointer(uintptr_t address) {
  return reinterpret_cast<void*>(address);
}

// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

constexpr uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

// Empty unless the whole range lies inside `bytes`.
inline std::optional<Bytes> slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    return std::nullopt;
  }
  return bytes.subspan(offset, size);
}

// Empty unless the whole value lies inside `bytes`. It need not be aligned.
template <class T>
std::optional<T> read_at(Bytes bytes, uint64_t offset) {
  std::optional<Bytes> source = slice(bytes, offset, sizeof(T));
  if (!source) {
    return std::nullopt;
  }
  T value;
  std::memcpy(&value, source->data(), sizeof(T));
  return value;
}

// Fills a fixed-size text field, cutting `text` short if need be.
template <size_t N>
void set_text(char (&field)[N], std::string_view text) {
  field[text.copy(field, N - 1)] = '\0';
}

}  // namespace gantry
