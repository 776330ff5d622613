// The library's memory and its fatal errors. Any thread may call anything here.
//
// Compiled code frees what the library allocates, and the reverse, so both use `malloc`.
#pragma once

#include "device/fortran/descriptor.h"

extern "C" {
void* malloc(size_t bytes);
void free(void* block);
[[noreturn]] void _FortranAReportFatalUserError(const char* message, const char* file, int line);
}

namespace gantry::device::fortran {

// Where compiled code says that a call comes from.
using File = const char*;
using Line = int;

inline void require(bool condition, const char* fault) {
  if (!condition) [[unlikely]] {
    _FortranAReportFatalUserError(fault, nullptr, 0);
  }
}

constexpr const char* kNoRoom =
    "the device's heap has no room for a Fortran array; raise LIBOMPTARGET_HEAP_SIZE";

// Null would mean that an array with no elements is not allocated.
inline char* try_allocate(int64_t bytes) {
  return static_cast<char*>(malloc(bytes != 0 ? bytes : 1));
}

template <class T = char>
T* allocate(int64_t bytes = sizeof(T)) {
  char* block = try_allocate(bytes);
  require(block != nullptr, kNoRoom);
  return reinterpret_cast<T*>(block);
}

// For one whose type and extents are set.
inline void allocate_elements(Descriptor& array) {
  array.base = allocate(array.set_strides(array.element_bytes));
}

inline void copy_bytes(void* to, const void* from, int64_t bytes) {
  const uintptr_t low_bits =
      (reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) % 4;
  // A GPU copies memory of unknown alignment a byte at a time.
  if (low_bits == 0) {
    for (int64_t i = 0; i < bytes / 4; ++i) {
      static_cast<uint32_t*>(to)[i] = static_cast<const uint32_t*>(from)[i];
    }
  } else {
    for (int64_t i = 0; i < bytes; ++i) {
      static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
    }
  }
}

// A copy of the elements on the heap, with no gaps.
inline char* packed_copy(const Descriptor& array) {
  const int64_t count = array.count();
  char* copy = allocate(count * array.element_bytes);
  for (int64_t i = 0; i < count; ++i) {
    copy_bytes(copy + i * array.element_bytes, array.element(i), array.element_bytes);
  }
  return copy;
}

}  // namespace gantry::device::fortran
