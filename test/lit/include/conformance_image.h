#pragma once

#include "expect.h"

// The conformance suite's image for this target. It lies in %build/test/kernels.
static inline const char* conformance_image(void) {
  return has_feature("gfx90a")    ? "gfx90a-v5.hsaco"
         : has_feature("gfx942")  ? "gfx942-v5.hsaco"
         : has_feature("gfx1100") ? "gfx1100-v5.hsaco"
         : has_feature("spirv64") ? "spirv64.spv"
         : has_feature("cuda")    ? "sm_90.cubin"
                                  : "x86-64.so";
}
