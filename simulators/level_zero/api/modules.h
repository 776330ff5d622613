// Modules and their kernels.
#pragma once

#include <optional>

#include "simulators/level_zero/api/call.h"
#include "simulators/level_zero/program/binary.h"
#include "simulators/level_zero/program/program.h"

namespace gantry::sim::ze {

struct Module : Object {
  static constexpr std::string_view kKind = "module";

  const abi::Module& description() const { return program.description(); }

  Device* device = nullptr;
  Binary binary;
  Program program;
  std::vector<std::shared_ptr<Allocation>> globals;
  std::vector<uint64_t> global_addresses;
};

struct Kernel : Object {
  static constexpr std::string_view kKind = "kernel";

  // An argument, or the group size.
  struct Setting {
    bool is_set = false;
    std::thread::id awaits_append_by;
    // Those who set it and had not appended when another thread set it.
    std::set<std::thread::id> taken_from;
    uint64_t work_group_bytes = 0;
  };

  Module& module() const { return static_cast<Module&>(*parent); }

  const abi::Kernel* description = nullptr;
  std::vector<std::byte> arguments;
  std::vector<Setting> settings;  // one per argument, and then the group size
  Extent group_size{1, 1, 1};
  ze_kernel_indirect_access_flags_t indirect_access = 0;
};

// Takes the kernel's state as it is now, for a launch on `device`.
ze_result_t prepare_launch(Call& call, Kernel& kernel, const Device& device, const Extent& groups,
                           Command& command);

}  // namespace gantry::sim::ze
