// The kernels and variables that programs have registered, by the host's addresses.
//
// An inline or templated one is registered by every file that uses it, and the first counts. Any
// thread may call anything here.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "hip/program.h"

namespace gantry::hip {

Program* add_program(const void* bundle);
void remove_program(Program* program);
void add_kernel(Program* program, const void* host, const char* name);
// The host's address of a `__managed__` variable is the devices' too.
void add_variable(Program* program, const void* host, const char* name, size_t bytes,
                  bool is_managed);
// Gives the device's variables their first values again.
void reset_programs(int device);

struct Kernel {
  gantry_kernel_handle handle;
  std::span<const gantry_parameter> parameters;
};

// The device exists. A thread that finds the same kernel again takes no lock.
hipError_t find_kernel(const void* host, int device, Kernel& kernel);

struct Variable {
  size_t bytes;
  // A `__constant__` variable has one in each program that defines it. Any other has just one.
  std::vector<void*> copies;
};

hipError_t find_variable(const void* host, int device, Variable& variable);

}  // namespace gantry::hip
