// A kernel, its arguments, and one run of it. Only the queue's borrower submits a launch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "plugins-nextgen/common/launch/launch_environment.h"

namespace gantry {

class CopiedOutput;

// All that a launch needs, gathered once. Immutable, and valid as long as its module.
struct Kernel {
  std::string name;
  const char* lasting_name;  // outlives the module, for the report of a fault
  gantry_kernel* handle;
  KernelTraits traits;
  CopiedOutput* copied_output = nullptr;        // if its image prints through one
  std::vector<device::KernelPointer> pointers;  // if it lists them
};

// One run of a kernel. What it refers to need only last until it has been submitted.
struct Launch {
  Status submit(Queue& queue, uint32_t work_flags, LaunchTimestamps* timestamps = nullptr) const;

  const Kernel& kernel;
  LaunchShape shape;
  std::span<void* const> values;  // the address of each argument
  std::span<const uint32_t> sizes;
};

// Every parameter of an OpenMP kernel takes 8 bytes. Kept from launch to launch for its capacity.
class KernelArguments {
 public:
  // `hidden` is whether the kernel takes the launch environment first, as a target region does.
  void reset(bool hidden) {
    hidden_ = hidden;
    values_.assign(hidden ? 1 : 0, 0);
    packed_ = {};
  }
  void add(uintptr_t value) { values_.push_back(value); }
  // For a CUDA-style kernel instead: a struct of all its parameters, which outlives the launch.
  void set_packed(Bytes packed) { packed_ = packed; }

  // The environment is that of the stream on which it will run.
  Result<Launch> prepare(LaunchEnvironment& environment, const Kernel& kernel,
                         const LaunchShape& shape);

 private:
  bool hidden_ = false;
  std::vector<uintptr_t> values_;
  Bytes packed_;
  std::vector<void*> addresses_;
  std::vector<uint32_t> sizes_;
};

}  // namespace gantry
