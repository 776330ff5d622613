// How the numbers that identify a device are spelt.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gantry {

// From OpenMP's "Additional Definitions".
constexpr int32_t kVendorAmd = 1;
constexpr int32_t kVendorIntel = 8;
constexpr int32_t kVendorNvidia = 11;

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

// As xpu-smi prints that of an Intel GPU: the last byte first.
inline std::string spell_uuid_reversed(std::span<const uint8_t> uuid) {
  const std::vector<uint8_t> reversed(uuid.rbegin(), uuid.rend());
  return spell_uuid(std::as_bytes(std::span(reversed)));
}

}  // namespace gantry
