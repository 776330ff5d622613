// Compiled once for each of the two libraries.
#include "simulators/hsa/api/version.h"

namespace gantry::sim::hsa {

const bool kImitatesOldRocr = GANTRY_OLD_ROCR;

}  // namespace gantry::sim::hsa
