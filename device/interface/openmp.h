// What the OpenMP runtime and the passes of compiler/passes/openmp/ expect of each other.
#pragma once

#include <stdint.h>

namespace gantry::device {

// How a kernel's threads get through its serial code, which is all that no parallel region holds.
enum class Mode : uint32_t {
  // One thread runs it, and the others wait to be given a parallel region.
  kGeneric,
  // Thread 0 runs it, and there is no parallel region.
  kSerial,
  // All threads run it in step, and thread 0 does whatever has an effect.
  kConverted,
  // Each thread runs it on its own copies, and takes its own iterations of a `distribute` loop.
  kSpmd,
};

// What a thread does once the kernel has started.
enum class Role : uint32_t { kNone, kSerialCode, kWorker };

// Where the result of a reduction is.
enum class Total : uint32_t {
  kElsewhere,
  kHere,
  kInStep,  // with thread 0 of the caller's team, in a converted kernel
};

// A schedule of the link's own, beside clang's: the threads of all teams take a loop's iterations
// in turn.
constexpr int32_t kAcrossTeams = 1 << 10;

// As a team's size, it folds to a constant in a kernel that never asks for fewer threads.
constexpr uint32_t kWholeBlock = 0;

// Regions are numbered from 1.
constexpr uint32_t kNoMoreRegions = 0;

// Each thread stores a variable of this namespace before it loads it, and no call leaves one
// changed in a way that its caller can see. So a kernel may keep them in registers.
constexpr const char* kKnownPrefix = "_ZN6gantry6device5known";

}  // namespace gantry::device
