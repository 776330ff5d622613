// The words that say where an image's code finds one variable or `indirect` function.
// compiler/client/image_symbols.h has their layout.
#pragma once

#include "plugins-nextgen/common/modules/module.h"

namespace gantry {

// Empty if the image has no such variable.
Result<std::optional<DeviceVariable>> find_optional(const Module& module, const std::string& name);

Result<std::vector<uintptr_t>> download_words(Device& device, const DeviceVariable& variable);

// Empty if the image reaches the entry directly.
Result<std::optional<DeviceVariable>> find_address_record(const Module& module,
                                                          const std::string& entry);

// Has the image use `address` for something of `bytes` bytes, in its code and in each place of an
// initialiser that still points into the former. No kernel of the image may be running.
Status redirect(Device& device, const DeviceVariable& record, uintptr_t address, size_t bytes);

}  // namespace gantry
