// The code inside a device image, and what it asks of a GPU. Nothing here trusts the image.
#pragma once

#include <set>
#include <string>

#include "plugins-nextgen/level_zero/loader.h"
#include "support/bytes.h"

namespace gantry::level_zero {

// Points into the image.
struct Program {
  ze_module_format_t format = ZE_MODULE_FORMAT_IL_SPIRV;
  Bytes code;
  std::string_view compile_flags;
  std::string_view link_flags;

  // A native binary does not say, so it is taken to need nothing, and to print.
  uint32_t spirv_version = 0;  // as ZE_MAKE_VERSION spells it
  ze_device_module_flags_t needs = 0;
  bool calls_printf = true;
  // SPIR-V has no variable for dynamic shared memory. These kernels take a pointer to work-group
  // memory after their other parameters.
  std::optional<std::set<std::string>> kernels_with_shared_memory;
};

// The image is a SPIR-V module, or clang's ELF wrapper round one or round a native binary.
Result<Program> read_program(Bytes image);

// Such as "double precision". Empty if the GPU claims all that the program needs.
std::string shortcomings(const Program& program, const ze_device_module_properties_t& gpu);

std::string build_flags(const Program& program, std::string_view user_flags);

}  // namespace gantry::level_zero
