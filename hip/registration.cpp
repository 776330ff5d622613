// What the code that clang writes for the host calls.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "hip/memory.h"
#include "hip/registry.h"

namespace gantry::hip {
namespace {

struct FatBinary {
  uint32_t magic;
  uint32_t version;
  const void* bundle;
};

struct Configuration {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes;
  hipStream_t stream;
};

// A launch's arguments are evaluated after its configuration, and may launch kernels themselves.
struct Configurations {
  std::array<Configuration, 16> stack;
  size_t count;
};
constinit thread_local Configurations configurations{};

// With no device, the host can still use the variable.
void* make_managed(const void* first_value, size_t bytes, size_t alignment) {
  void* block = nullptr;
  const size_t padded = bytes + alignment;
  number_devices();
  if (allocate_managed(this_thread.device, padded, block) != hipSuccess) {
    block = std::malloc(padded);
  }
  void* address =
      reinterpret_cast<void*>((reinterpret_cast<uintptr_t>(block) + alignment - 1) & -alignment);
  return std::memcpy(address, first_value, bytes);
}

// So that an interop construct can give HIP's streams, if it prefers them.
[[gnu::constructor]] void offer_hip() {
  constexpr int kForeignRuntimeHip = 5;
  gantry_offer_foreign_runtime(kForeignRuntimeHip, "hip");
}

}  // namespace

GANTRY_HIP_EXPORT Program* __hipRegisterFatBinary(const FatBinary* binary) {
  return add_program(binary->bundle);
}

GANTRY_HIP_EXPORT void __hipUnregisterFatBinary(Program* program) {
  remove_program(program);
}

// Further arguments follow in these two, and are unused.
GANTRY_HIP_EXPORT void __hipRegisterFunction(Program* program, const void* host, const char* name) {
  add_kernel(program, host, name);
}

GANTRY_HIP_EXPORT void __hipRegisterVar(Program* program, const void* host, const char* name,
                                        const char* /*name_again*/, int /*is_extern*/,
                                        size_t bytes) {
  add_variable(program, host, name, bytes, false);
}

// Host and device code alike reach the variable through a pointer, which is null at first.
GANTRY_HIP_EXPORT void __hipRegisterManagedVar(Program* program, void** pointer,
                                               const void* first_value, const char* name,
                                               size_t bytes, unsigned alignment) {
  if (*pointer == nullptr) {
    *pointer = make_managed(first_value, bytes, std::max(alignment, 1U));
  }
  add_variable(program, *pointer, name, bytes, true);
}

GANTRY_HIP_EXPORT int __hipPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes,
                                                 hipStream_t stream) {
  // An argument that throws leaves its configuration behind, so the oldest is written over.
  auto& [stack, count] = configurations;
  stack[count++ % stack.size()] = {blocks, threads, shared_bytes, stream};
  return hipSuccess;
}

GANTRY_HIP_EXPORT int __hipPopCallConfiguration(dim3* blocks, dim3* threads, size_t* shared_bytes,
                                                hipStream_t* stream) {
  static constexpr Configuration kNone = {.blocks = 0};
  auto& [stack, count] = configurations;
  const Configuration& top = count > 0 ? stack[--count % stack.size()] : kNone;
  *blocks = top.blocks;
  *threads = top.threads;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return hipSuccess;
}

}  // namespace gantry::hip
