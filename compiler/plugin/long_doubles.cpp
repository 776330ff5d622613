// Lets a CUDA or HIP kernel mention `long double` in the host's layout. gantry-link decides what
// becomes of it, since only there is it known which functions a kernel runs.
#include <clang/Basic/TargetInfo.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {
namespace {

// The field is protected, and has no setter.
struct FloatFields : clang::TargetInfo {
  static constexpr auto kHasWideFloats = &FloatFields::HasFloat128;
};

}  // namespace

void accept_long_doubles(clang::TargetInfo& target) {
  target.*FloatFields::kHasWideFloats = true;
}

}  // namespace gantry::plugin
