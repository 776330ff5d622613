// The functions that loaded objects take from other objects, as the dynamic linker has bound them.
//
// Any thread may call anything here, on objects that are fully loaded and that stay so meanwhile.
#pragma once

#include <span>
#include <string_view>

#include "support/status.h"

namespace gantry {

// Whether any object that is linked against libomptarget imports one of these.
bool any_client_imports(std::span<const std::string_view> names);
// The same for the object that holds `address`.
bool object_imports(uintptr_t address, std::span<const std::string_view> names);

struct Replacement {
  std::string_view name;
  void* function;
};

// Has the object that holds `address` call other functions in the place of these.
Status rebind_imports(uintptr_t address, std::span<const Replacement> replacements);
// The same for every object that is linked against libomptarget.
Status rebind_clients_import(const Replacement& replacement);

}  // namespace gantry
