// What the dynamic linker knows about a host address. Any thread may ask.
#pragma once

#include <string>

#include "support/address_range.h"

namespace gantry {

// All zero for an address outside every loaded object.
struct HostObject {
  AddressRange extent;  // of the executable or shared object
  bool is_executable;
  bool address_is_constant;
};

HostObject find_host_object(uintptr_t address);

// The absolute path of this library's folder. The first call fixes it, since the program may change
// directory.
const std::string& library_folder();

}  // namespace gantry
