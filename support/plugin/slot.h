// Lets a plugin written in C++ fill its table with functions that return Status.
#pragma once

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry {

template <auto Function>
struct SlotAdapter;

template <class... Args, Status (*Function)(Args...)>
struct SlotAdapter<Function> {
  static gantry_status call(Args... arguments) noexcept { return Function(arguments...).release(); }
};

// As in `.mem_alloc = slot<mem_alloc>`.
template <auto Function>
constexpr auto slot = &SlotAdapter<Function>::call;

}  // namespace gantry
