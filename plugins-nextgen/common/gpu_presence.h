// Tells a machine with no GPU from the rest, without the milliseconds that a vendor's library
// takes to start. It serves only for advice: no device is ever left out on its word.
#pragma once

namespace gantry {

// Any thread may call it.
bool machine_may_have_gpu();

}  // namespace gantry
