// How the numbers that identify a device are spelt.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>

namespace gantry {

// As Linux names its folder under /sys/bus/pci/devices.
inline std::string spell_pci_address(uint32_t domain, uint32_t bus, uint32_t device,
                                     uint32_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

inline std::string spell_uuid(std::span<const std::byte> uuid) {
  std::string text;
  for (size_t i = 0; i < uuid.size(); ++i) {
    const bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<uint8_t>(uuid[i]));
  }
  return text;
}

}  // namespace gantry
