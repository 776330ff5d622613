// What an AMDGPU code object, version 5 or 6, says about itself. Its bytes may be anything.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/images/amdgpu/target_id.h"
#include "support/status.h"

namespace gantry::amdgpu {

// The hidden arguments that get a value. The others are zero: offsets and remainders, because grids
// start at zero and hold whole blocks, and the buffers of services that only HIP and OpenCL offer.
enum class HiddenValue {
  kBlocksX,
  kBlocksY,
  kBlocksZ,
  kThreadsX,
  kThreadsY,
  kThreadsZ,
  kDimensions,
  kDynamicSharedBytes,
  kQueue,
};

// It lies inside its kernel's `argument_bytes`.
struct ArgumentSlot {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

struct HiddenArgument {
  HiddenValue value;
  ArgumentSlot slot;  // of 8 bytes at most
};

struct KernelMetadata {
  std::string name;
  std::string descriptor_symbol;
  std::vector<ArgumentSlot> arguments;
  std::vector<HiddenArgument> hidden_arguments;
  uint32_t argument_bytes = 0;
  uint32_t argument_alignment = 0;  // a power of two
  uint32_t shared_bytes = 0;
  uint32_t private_bytes = 0;
  bool has_dynamic_stack = false;
  uint32_t wave_size = 0;  // 32 or 64
  uint32_t max_threads = 0;
  uint32_t vector_registers = 0;
  uint32_t scalar_registers = 0;
  uint32_t spilled_vector_registers = 0;

  // Some of those may have gone to accumulator registers, and so to no memory.
  uint32_t spill_bytes() const { return std::min(spilled_vector_registers, private_bytes / 4) * 4; }
};

struct CodeObject {
  // These fail with GANTRY_ERROR_INVALID_IMAGE, and say what is wrong.
  static Result<CodeObject> read(Bytes image);
  // Of an object that need not be linked yet. It fills only `target` and `kernels`.
  static Result<CodeObject> read_metadata(Bytes image);
  Status add_metadata(Bytes note);

  uint32_t version = 0;
  TargetId target;
  std::vector<KernelMetadata> kernels;
  std::vector<std::string> undefined_symbols;
};

}  // namespace gantry::amdgpu
