// The machine that gantry-sim asked for.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "simulators/common/options.h"
#include "support/bytes.h"

namespace gantry::sim::ze {

// A kind of device. Each is named after the chip that it is modelled on.
struct Chip {
  std::string_view name;
  uint32_t pci_id;
  bool is_integrated;
  bool has_double;
  bool can_emulate_double;
  bool has_host_atomics;
  // An in-order immediate list makes the events that it signals counter-based.
  bool converts_events;
  uint32_t copy_groups;
  uint32_t sub_devices;
  uint32_t max_group_size;
  uint64_t work_group_bytes;
  // The longest copies from and to a host allocation that the driver does on the calling thread.
  uint64_t host_upload_bytes = 0;
  uint64_t host_download_bytes = 0;
};

inline constexpr std::array kChips{
    Chip{"pvc", 0x0bd5, false, true, false, false, true, 2, 2, 1024, 128 * kKiB, 50 * kKiB, 128},
    Chip{"bmg", 0xe20b, false, true, false, true, true, 1, 0, 1024, 128 * kKiB, 64 * kKiB,
         4 * kKiB},
    Chip{"dg2", 0x56a0, false, false, true, false, false, 1, 0, 1024, 64 * kKiB, 50 * kKiB, 128},
    Chip{"skl", 0x1912, true, true, false, true, false, 0, 0, 256, 64 * kKiB},
    Chip{"tgllp", 0x9a49, true, false, false, true, false, 0, 0, 512, 64 * kKiB},
};

constexpr uint32_t version(uint32_t major, uint32_t minor) {
  return major << 16 | minor;
}

// A release of the driver.
struct Generation {
  std::string_view name;
  uint32_t api_version;
  uint32_t spirv_version;
  uint32_t driver_version;

  bool has_in_order_lists() const { return api_version >= version(1, 7); }
  bool emulates_double() const { return api_version >= version(1, 7); }
};

inline constexpr std::array kGenerations{
    Generation{"new", version(1, 7), version(1, 4), 0x01037000},
    Generation{"old", version(1, 3), version(1, 3), 0x01036000},
};

constexpr Environment kEnvironment("LEVEL_ZERO");
constexpr const char* kDriverVariable = "DRIVER";
constexpr const char* kNoPeerAccessVariable = "NO_PEER_ACCESS";
constexpr const char* kComputeUnitsVariable = "COMPUTE_UNITS";
constexpr const char* kMemoryVariable = "MEMORY_MIB";
constexpr const char* kSaveModulesVariable = "SAVE_MODULES";

constexpr uint64_t kMaxComputeUnits = 1024;
constexpr uint64_t kMaxMemoryMiB = 65536;

struct Platform {
  // One that ZE_AFFINITY_MASK leaves visible.
  struct Gpu {
    const Chip* chip;
    uint32_t index;
    std::vector<uint32_t> tiles;  // a chip without sub-devices has one
  };

  std::vector<Gpu> gpus;
  const Generation* generation = kGenerations.data();
  bool no_peer_access = false;
  // Per tile. Few, because runtimes size their default grids by it.
  uint32_t compute_units = 2;
  uint64_t memory_mib = 16384;

  // Also checks that `common` names only chips and rules that exist.
  static Result<Platform> read(const Options& common);
};

}  // namespace gantry::sim::ze
