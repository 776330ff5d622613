// Decides whether a device link for NVIDIA can be assembled as one whole program.
//
// clang always has ptxas make a relocatable object, for which it takes up to twice the registers,
// and then has nvlink link that. Where the link has nothing else to add, neither is needed.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/driver/request.h"

namespace gantry::nvptx_link {

struct WholeProgram {
  std::string ptx;         // a file that the first command writes, and the second reads
  bool keeps_ptx = false;  // under -save-temps
  Arguments compile;
  Arguments assemble;
};

// `link` is clang's command for clang-nvlink-wrapper. Empty if it has an input that is not bitcode,
// or an option that is not known here, such as -g.
std::optional<WholeProgram> plan_whole_program(const Arguments& link);

// Whether it needs no symbol from elsewhere, apart from those that the driver defines.
bool is_self_contained(std::string_view ptx);

}  // namespace gantry::nvptx_link
