// A launch of a module's kernel. Any thread may call anything here, under a `Use` of the module.
#pragma once

#include "runtime/objects/user_module.h"

namespace gantry {

// The arguments are read before either returns.
Status launch_and_wait(const UserKernel& user, const LaunchShape& shape,
                       std::span<const gantry_argument> arguments);
// The stream is on the kernel's device.
Status launch_on(const std::shared_ptr<UserStream>& stream, const UserKernel& user,
                 const LaunchShape& shape, std::span<const gantry_argument> arguments);

}  // namespace gantry
