// Makes one variable of an inline or templated one that several programs define.
//
// On each device the first program to be used has the variable, and the others' code is pointed at
// it. A `__constant__` one keeps a copy in each program instead. Any thread may call anything here.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hip/program.h"

namespace gantry::hip {

// Comes before the program's first kernel there.
hipError_t share_variables(const std::shared_ptr<Program>& program, int device);
// With no device, on all of them. A program lasts while others use a variable of its.
void stop_sharing(const Program& program, std::optional<int> device);

enum class Sharing { kNone, kByPointer, kByCopies };
Sharing sharing_of(const Program& program, int device, const std::string& name, size_t bytes);
// Where the host writes such a variable.
std::vector<void*> find_shared(int device, const std::string& name, size_t bytes);

}  // namespace gantry::hip
