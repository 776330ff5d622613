// A variable on one device, of a program or of a module. Any thread may call anything here.
#pragma once

#include <functional>

#include "plugins-nextgen/common/devices/device.h"
#include "runtime/objects/handles.h"

namespace gantry {

class Symbol {
 public:
  static constexpr HandleKind kHandleKind = {"symbol"};

  Symbol(Device& on, std::string linker_name, size_t size, bool constant)
      : device(on), name(std::move(linker_name)), bytes(size), read_only(constant) {}
  virtual ~Symbol() = default;

  // Calls `use(device address)`. Meanwhile the variable stays where it is, and for good if `use`
  // gives the address to the program.
  virtual Status access(bool gives_address, const std::function<Status(uintptr_t)>& use) = 0;

  Device& device;
  const std::string name;
  const size_t bytes;
  const bool read_only;
};

}  // namespace gantry
