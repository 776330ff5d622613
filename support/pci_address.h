// A device's place on the PCI bus, spelt as Linux names its folder under /sys/bus/pci/devices.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace gantry {

inline std::string spell_pci_address(uint32_t domain, uint32_t bus, uint32_t device,
                                     uint32_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace gantry
