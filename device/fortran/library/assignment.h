// Assignment of whole descriptors. Any thread may call anything here.
#pragma once

#include "device/fortran/library/derived_types.h"

namespace gantry::device::fortran {

// Gives elements that hold nothing yet the values of `from`, which may be a scalar, and allocatable
// components of their own. The two do not overlap.
void construct(const Descriptor& to, const Descriptor& from);

}  // namespace gantry::device::fortran
