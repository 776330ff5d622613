// The code inside a SPIR-V image, and what it asks of a GPU. Nothing here trusts the image.
//
// Any thread may call anything here.
#pragma once

#include <string>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry::spirv {

struct Version {
  uint32_t major = 0;
  uint32_t minor = 0;

  auto operator<=>(const Version&) const = default;
};

// What a driver claims, of the things that differ between GPUs.
struct Support {
  Version version;
  bool half_precision = false;
  bool double_precision = false;
  bool atomics_of_64_bits = false;
};

// Points into the image.
struct Program {
  // The image is a SPIR-V module, or clang's ELF wrapper round one or round a native binary.
  static Result<Program> read(Bytes image);

  // Such as "double precision". Empty if the GPU claims all that the program needs.
  std::string missing_from(const Support& gpu) const;

  bool is_native = false;
  Bytes code;
  std::string_view compile_flags;
  std::string_view link_flags;

  // A native binary does not say, so it is taken to need nothing, and to print.
  Support needs;
  bool calls_printf = true;
};

}  // namespace gantry::spirv
