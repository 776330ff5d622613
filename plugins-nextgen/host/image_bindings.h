// The few functions that must act differently inside a CPU device's image than on the host.
//
// Any thread may call anything here.
#pragma once

#include <cstdint>
#include <span>

#include "support/images/elf_file.h"

namespace gantry::host {

// Device numbers run from zero to just below this.
constexpr int32_t kMaxDeviceNumber = 256;

// Rewrites `copy`, a copy of the file that `symbols` is the dynamic table of, so that the loader
// binds those functions to ours. They are thus in place before the image's constructors run. Its
// exit handlers go to `keep_exit_handler`.
void bind_imports(std::span<const ElfSymbol> symbols, int32_t device_number,
                  std::span<std::byte> copy);

}  // namespace gantry::host
