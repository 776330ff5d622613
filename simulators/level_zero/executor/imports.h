// The functions that translated code calls. All but the maths run on the caller's fiber.
#pragma once

#include <cstdint>
#include <string_view>

namespace gantry::sim::ze {

// Null if there is none of that name.
void* find_import(std::string_view name);
// As above, for an OpenCL.std function, named without abi::kMathsPrefix.
void* find_maths(std::string_view name);

int32_t device_printf(uint64_t format, const uint64_t* values, uint64_t count);

// What kernels and timestamps read.
uint64_t device_nanoseconds();

// For a function, or a lambda that captures nothing.
template <class Function>
void* address_of(Function function) {
  return reinterpret_cast<void*>(+function);
}

}  // namespace gantry::sim::ze
