#pragma once

namespace gantry::sim::hsa {

// Whether this library imitates ROCr 5.2 rather than 6.3.
extern const bool kImitatesOldRocr;

}  // namespace gantry::sim::hsa
