// Command lists.
#pragma once

#include <optional>

#include "simulators/level_zero/api/call.h"
#include "simulators/level_zero/api/limits.h"

namespace gantry::sim::ze {

struct CommandList : Object {
  static constexpr std::string_view kKind = "command list";

  Device* device = nullptr;
  const QueueGroup* group = nullptr;
  bool is_in_order = false;
  bool is_closed = false;
  std::optional<Stream> immediate;
  std::vector<std::shared_ptr<const Command>> commands;  // unless it is immediate
};

// Records the command, or submits it if the list is immediate.
ze_result_t append(Call& call, CommandList& list, Command command);

// Blocks until all of an immediate list has run, as the driver does before it copies on the CPU.
ze_result_t wait_before_host_copy(Call& call, const Stream& stream);

// `is_wait` tells a wait, even one with no timeout, from a query.
ze_result_t wait_for_signal(Call& call, Signal& signal, uint64_t timeout, bool is_wait);

// The slots that our headers may lack, if the loader's table has them.
void add_newer_list_entries(ze_api_version_t loader_version, ze_command_list_dditable_t* table);

}  // namespace gantry::sim::ze
