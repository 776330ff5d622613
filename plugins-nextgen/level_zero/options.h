// The plugin's settings, read once by `init`.
#pragma once

#include <array>
#include <string>

#include "gantry/plugin.h"
#include "support/images/spirv/program.h"

namespace gantry::level_zero {

// In the order of LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE's choices. The two kinds of "async" are the
// same here: every command of a queue needs the one before it.
enum class CommandMode { kInOrder, kAsync, kAsyncOrdered, kSync };

struct Options {
  static Options read(const gantry_services& services);
  // All that the driver is to build that program with, for a GPU that claims so much.
  std::string flags_for(const spirv::Program& program, const spirv::Support& gpu = {}) const;

  std::string build_flags;  // the user's own
  CommandMode command_mode;
  bool use_subdevices;
  uint64_t copy_engine_bytes;
  uint64_t max_async_copy_bytes;
  uint64_t direct_copy_bytes;
  std::array<gantry_pool_tuning, GANTRY_MEMORY_KINDS> pools;
};

}  // namespace gantry::level_zero
