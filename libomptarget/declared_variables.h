// The `declare target` variables of the images that are loaded on one device.
//
// A variable that a program and its libraries all define has a copy in each image, and the copies
// act as one. The table points at the live copy, which is that of the image whose kernel ran last.
// A kernel of another image first claims the variable, by copying it over. Kernels that have such
// variables in common take turns, since we cannot tell which of them writes.
//
// All of it is guarded by the mapping table's lock.
#pragma once

#include <map>

#include "libomptarget/mapping/data_environment.h"

namespace gantry {

class DeclaredVariables {
 public:
  struct Copy {
    AddressRange host;
    uintptr_t device;
    const char* symbol;  // the program's, which outlasts the owner
  };

  // One image's variables.
  struct Owner {
    std::vector<Copy> copies;
    std::vector<Copy> contested;  // those that can change, and that another image has too
    std::atomic<bool> has_contested = false;  // may be read without the lock
  };

  explicit DeclaredVariables(DataEnvironment& environment) : environment_(environment) {}

  // These two take the lock. `owner` stays where it is in between.
  Status add(Owner& owner);
  Status remove(Owner& owner);

  // Makes `owner`'s copies the live ones, and lists the device's copies that must come first.
  static void claim(const DataEnvironment::Access& access, const Owner& owner,
                    std::vector<Transfer::Rect>& moves);

 private:
  struct Holder {
    Owner* owner;
    uintptr_t device;
    const char* symbol;
  };

  void refresh_contested(Owner& owner);

  DataEnvironment& environment_;
  std::map<uintptr_t, std::vector<Holder>> holders_;  // by host address
};

}  // namespace gantry
