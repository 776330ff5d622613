// gantry-link's command line: its own options, among those that clang gives a device linker.
#pragma once

#include <optional>

#include "compiler/driver/request.h"
#include "compiler/passes/job.h"

namespace gantry::cc {

struct LinkRequest {
  passes::Job job;
  bool prints_pipeline = false;
  std::string output = "-";
  std::string manifest;

  // What is left for the target's own linker, in its order, with the inputs still in it.
  Arguments for_linker;
  bool has_linker_options = false;  // other than those that find inputs
  std::vector<std::string> tool_folders;
  std::optional<int> ptxas_level;
  bool verbose = false;
  bool warns_of_spills = true;
  bool keeps_files = false;
};

// Clang writes one for a very long command, with each argument in double quotes.
Arguments with_response_files(const Arguments& given);

// The name under which clang seeks the vendor's device linker.
std::string_view linker_name(Vendor vendor);

// `program` is the name that gantry-link was called by. It reads response files and looks for
// libraries, but opens no input.
Result<LinkRequest> parse_link_request(std::string_view program, const Arguments& arguments);

}  // namespace gantry::cc
