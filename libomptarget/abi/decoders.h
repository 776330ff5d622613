// Reads the records whose layout depends on the compiler's version. Nothing above this asks which
// compiler built the program, so a new version needs only a decoder in decoders.cpp.
//
// These are pure functions.
#pragma once

#include <vector>

#include "libomptarget/abi/records.h"
#include "plugins-nextgen/common/launch/launch_shape.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry::abi {

// A kernel, a variable or a requirement of a program.
struct Entry {
  void* address;
  const char* name;
  uint64_t bytes;
  uint32_t flags;
  uint64_t data;
};

// Where the versions put a file's table.
constexpr const char* kEntrySections[] = {"omp_offloading_entries", "llvm_offload_entries"};

// OpenMP's entries of a descriptor's table, whose bytes may be anything.
Result<std::vector<Entry>> decode_entries(Bytes table);

// A descriptor's table, and those of an older layout that it points to.
std::vector<Bytes> tables_of(Bytes table);

struct RegionCall {
  MapArrays maps;
  LaunchRequest launch;
  bool nowait;
};

// From the last arguments of __tgt_target_kernel.
Result<RegionCall> decode_region_call(int32_t teams, int32_t threads,
                                      const KernelArguments& arguments);

}  // namespace gantry::abi
