// The machine that gantry-sim asked for.
#pragma once

#include <vector>

#include "simulators/common/options.h"
#include "simulators/hsa/chip.h"

namespace gantry::sim::hsa {

constexpr Environment kEnvironment("AMDGPU");
constexpr const char* kApuVariable = "APU";
constexpr const char* kNoPeerAccessVariable = "NO_PEER_ACCESS";
constexpr const char* kGenericIsaVariable = "GENERIC_ISA";
constexpr const char* kSvmVariable = "SVM";
constexpr const char* kComputeUnitsVariable = "COMPUTE_UNITS";
constexpr const char* kMemoryVariable = "MEMORY_MIB";

constexpr unsigned kMaxComputeUnits = 1024;
constexpr unsigned kMaxMemoryMiB = 65536;

struct Platform {
  std::vector<const Chip*> gpus;
  bool apu = false;
  bool no_peer_access = false;
  bool lists_generic_isa = false;
  bool locks_in_place = false;
  bool xnack = false;
  // Few, because runtimes size their default grids by it and every wave costs time here.
  unsigned compute_units = 4;
  uint64_t memory_mib = 4096;

  // Also checks that `common` names only chips and rules that exist.
  static Result<Platform> read(const Options& common);
};

}  // namespace gantry::sim::hsa
