// OpenMP's allocators. Every memory space is the device's heap.
#include "device/libc/failure.h"
#include "device/libc/heap.h"
#include "device/openmp/task_state.h"

namespace gantry::device {
namespace {

struct AllocatorTrait {
  int32_t key;
  uintptr_t value;
};

constexpr int32_t kAlignmentTrait = 2;
constexpr int32_t kFallbackTrait = 5;
constexpr uintptr_t kAbortFallback = 13;
constexpr uintptr_t kDefaultTraitValue = UINTPTR_MAX;
constexpr uintptr_t kNullAllocator = 0;

// A handle from omp_init_allocator holds its traits, above the numbers of the predefined ones.
constexpr uintptr_t kAbortsOnFailure = uintptr_t{1} << 16;
constexpr int kAlignmentShift = 32;

// Less one, the largest alignment that an allocator of this image has been given.
uint64_t alignment_mask = 0;

class Allocator {
 public:
  explicit Allocator(uintptr_t handle)
      : handle_(handle == kNullAllocator ? current_controls().allocator : handle) {}

  uint64_t alignment(uint64_t least = 1) const {
    return max<uint64_t>(handle_ >> kAlignmentShift, least);
  }

  void* checked(void* block) const {
    if (block == nullptr && (handle_ & kAbortsOnFailure) != 0) {
      fail("the device's heap has no room for omp_alloc; raise LIBOMPTARGET_HEAP_SIZE");
    }
    return block;
  }

 private:
  uintptr_t handle_;
};

}  // namespace

extern "C" {

uintptr_t omp_init_allocator(uintptr_t /*space*/, int32_t count, const AllocatorTrait* traits) {
  uintptr_t alignment = 1;
  bool aborts = false;
  for (int32_t i = 0; i < count; ++i) {
    if (traits[i].key == kAlignmentTrait && traits[i].value != kDefaultTraitValue) {
      alignment = traits[i].value;
    } else if (traits[i].key == kFallbackTrait) {
      aborts = traits[i].value == kAbortFallback;
    }
  }
  if (__builtin_popcountll(alignment) != 1 || alignment > UINT32_MAX) {
    return kNullAllocator;
  }
  atomic_or<Scope::kDevice>(&alignment_mask, alignment - 1);
  return alignment << kAlignmentShift | (aborts ? kAbortsOnFailure : 0);
}

void omp_destroy_allocator(uintptr_t /*handle*/) {}

void omp_set_default_allocator(uintptr_t handle) {
  own_task_state().controls.allocator = handle;
}

uintptr_t omp_get_default_allocator() {
  return current_controls().allocator;
}

void* omp_aligned_alloc(size_t alignment, size_t bytes, uintptr_t handle) {
  Allocator allocator(handle);
  return bytes == 0 ? nullptr
                    : allocator.checked(allocate_block(bytes, allocator.alignment(alignment)));
}

void* omp_alloc(size_t bytes, uintptr_t handle) {
  return omp_aligned_alloc(1, bytes, handle);
}

void* omp_aligned_calloc(size_t alignment, size_t count, size_t bytes_each, uintptr_t handle) {
  Allocator allocator(handle);
  if (count == 0 || bytes_each == 0) {
    return nullptr;
  }
  return allocator.checked(
      allocate_cleared_block(count, bytes_each, allocator.alignment(alignment)));
}

void* omp_calloc(size_t count, size_t bytes_each, uintptr_t handle) {
  return omp_aligned_calloc(1, count, bytes_each, handle);
}

void omp_free(void* block, uintptr_t /*handle*/) {
  release_block(block);
}

void* omp_realloc(void* block, size_t bytes, uintptr_t handle, uintptr_t /*old_handle*/) {
  if (bytes == 0) {
    release_block(block);
    return nullptr;
  }
  Allocator allocator(handle);
  return allocator.checked(resize_block(block, bytes, allocator.alignment()));
}

// The allocate and uses_allocators clauses.
void* __kmpc_aligned_alloc(int32_t, size_t alignment, size_t bytes, void* handle) {
  void* block =
      allocate_block(bytes, Allocator(reinterpret_cast<uintptr_t>(handle)).alignment(alignment));
  if (block == nullptr) {
    fail("the device's heap has no room for an allocate clause; raise LIBOMPTARGET_HEAP_SIZE");
  }
  return block;
}

void* __kmpc_alloc(int32_t thread, size_t bytes, void* handle) {
  return __kmpc_aligned_alloc(thread, 1, bytes, handle);
}

void __kmpc_free(int32_t, void* block, void* /*handle*/) {
  release_block(block);
}

// The link's calls for a local whose allocator it does not know. `block` is null at first.
void* __gantry_align_local(void** block, void* usual, uint64_t bytes) {
  uint64_t mask = atomic_load<Scope::kDevice>(&alignment_mask);
  if ((reinterpret_cast<uintptr_t>(usual) & mask) == 0) {
    return usual;
  }
  release_block(*block);
  return *block = __kmpc_aligned_alloc(0, mask + 1, bytes, nullptr);
}

void __gantry_release_local(void* block) {
  release_block(block);
}

void* __kmpc_init_allocator(int32_t, void* /*space*/, int32_t count, const AllocatorTrait* traits) {
  return reinterpret_cast<void*>(omp_init_allocator(0, count, traits));
}

void __kmpc_destroy_allocator(int32_t, void* /*handle*/) {}

}  // extern "C"
}  // namespace gantry::device
