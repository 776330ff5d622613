// The device link for NVIDIA, which clang runs in place of its own clang-nvlink-wrapper. That one
// still does the optimising, and all of any link that is not a whole program.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "compiler/driver/command.h"
#include "compiler/driver/link/whole_program.h"
#include "support/system/process.h"

namespace gantry::nvptx_link {
namespace {

// The command that clang would have run.
Result<Arguments> original_link(Arguments arguments) {
  auto option = std::ranges::find_if(arguments, [](const std::string& argument) {
    return argument.starts_with(cc::kNvlinkWrapperOption);
  });
  if (option == arguments.end()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{}PATH is missing; link with gantry-cc",
                 cc::kNvlinkWrapperOption);
  }
  arguments.front() = option->substr(cc::kNvlinkWrapperOption.size());
  arguments.erase(option);
  return arguments;
}

Result<int> link_whole(const WholeProgram& plan, const Arguments& original) {
  GANTRY_ASSIGN(int status, run_program(plan.compile));
  if (status != 0) {
    return status;
  }
  std::ostringstream ptx;
  ptx << std::ifstream(plan.ptx).rdbuf();
  const bool whole = !ptx.view().empty() && is_self_contained(ptx.view());
  return run_program(whole ? plan.assemble : original);
}

Result<int> link(const Arguments& arguments) {
  GANTRY_ASSIGN(Arguments original, original_link(arguments));
  const std::optional<WholeProgram> plan = plan_whole_program(original);
  if (!plan || !find_program(plan->assemble.front())) {
    return become(original);
  }
  Result<int> status = link_whole(*plan, original);
  if (!plan->keeps_ptx) {
    std::remove(plan->ptx.c_str());
  }
  return status;
}

}  // namespace
}  // namespace gantry::nvptx_link

int main(int argc, char** argv) {
  gantry::Result<int> status = gantry::nvptx_link::link({argv, argv + argc});
  if (!status.ok()) {
    fmt::print(stderr, "nvptx-link: error: {}\n", status.status().message());
    return 1;
  }
  return *status;
}
