// The C and C++ libraries' allocation. A program may define its own.
#include "device/libc/failure.h"
#include "device/libc/heap.h"

using gantry::device::kGranuleBytes;

extern "C" {

[[gnu::weak]] void* malloc(size_t bytes) {
  return gantry::device::allocate_block(bytes, kGranuleBytes);
}

[[gnu::weak]] void* calloc(size_t count, size_t bytes_each) {
  return gantry::device::allocate_cleared_block(count, bytes_each, kGranuleBytes);
}

[[gnu::weak]] void* realloc(void* block, size_t bytes) {
  return gantry::device::resize_block(block, bytes, kGranuleBytes);
}

[[gnu::weak]] void* aligned_alloc(size_t alignment, size_t bytes) {
  return __builtin_popcountll(alignment) == 1 ? gantry::device::allocate_block(bytes, alignment)
                                              : nullptr;
}

[[gnu::weak]] void free(void* block) {
  gantry::device::release_block(block);
}

}  // extern "C"

// A program that includes <new> gets clang's own forms of these, which call malloc and free.
// The compiler has already declared the operators as exported, so these go by their linker names.
namespace gantry::device {

[[gnu::weak]] void* new_object(size_t bytes) asm("_Znwm");
[[gnu::weak]] void* new_array(size_t bytes) asm("_Znam");
[[gnu::weak]] void delete_object(void* object) asm("_ZdlPv");
[[gnu::weak]] void delete_array(void* array) asm("_ZdaPv");
[[gnu::weak]] void delete_sized_object(void* object, size_t bytes) asm("_ZdlPvm");
[[gnu::weak]] void delete_sized_array(void* array, size_t bytes) asm("_ZdaPvm");

void* new_object(size_t bytes) {
  void* object = malloc(bytes);
  if (object == nullptr) {
    fail("the device's heap has no room for `new`; raise LIBOMPTARGET_HEAP_SIZE");
  }
  return object;
}

void* new_array(size_t bytes) {
  return new_object(bytes);
}

void delete_object(void* object) {
  free(object);
}

void delete_array(void* array) {
  free(array);
}

void delete_sized_object(void* object, size_t /*bytes*/) {
  free(object);
}

void delete_sized_array(void* array, size_t /*bytes*/) {
  free(array);
}

}  // namespace gantry::device
