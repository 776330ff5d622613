// The shared libraries that a program would load, in this process's environment.
#pragma once

#include <string>
#include <vector>

#include "support/status.h"

namespace gantry {

struct LinkedLibrary {
  bool is_libomptarget() const;
  // Whether it is Gantry's libomptarget, of this installation or of another.
  bool is_gantry() const;

  std::string name;
  std::string path;  // empty if it is not found
};

// It asks the system's dynamic linker, which runs none of the program's code.
Result<std::vector<LinkedLibrary>> linked_libraries(const std::string& program);

}  // namespace gantry
