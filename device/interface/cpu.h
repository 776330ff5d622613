// What a kernel that was compiled for the CPU, the tool that lowers it and the CPU's plugin expect
// of one another. Kernels include this file, so it includes nothing.
//
// A kernel is a function that runs one whole block on the calling thread. Its record, an exported
// variable, has the kernel's name and kRecordSuffix.
#pragma once

namespace gantry::cpu {

// Modules outlive the library that they were compiled beside. Raise this with any change here.
constexpr unsigned kInterfaceVersion = 1;
constexpr const char* kRecordSuffix = ".grid";

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMostThreads = 1024;
constexpr unsigned kMostSharedBytes = 256 << 10;  // static and dynamic together
constexpr unsigned kMostFrameBytes = 512 << 10;
// Of the three buffers of a Block.
constexpr unsigned kBufferAlignment = 256;

struct Parameter {
  unsigned offset;
  unsigned bytes;
};

// `parameter_count` of Parameter follow it.
struct KernelRecord {
  unsigned interface_version;
  unsigned max_threads;
  unsigned static_shared_bytes;
  unsigned frame_bytes;  // what one thread keeps while it waits
  unsigned parameter_count;
};

// For a trap, `condition` is null and the rest says nothing.
struct Failure {
  const char* condition;
  const char* file;
  const char* function;
  unsigned line;
};

struct Block {
  unsigned index[3];
  unsigned threads[3];
  unsigned blocks[3];
  const char* arguments;
  char* dynamic_shared;
  char* frames;                          // one for each thread
  void (*fail)(const Failure* failure);  // never returns
};

using Kernel = void (*)(const Block* block);

// Why a thread has stopped. Of a block's threads, those with the latest reason go on.
enum Wait : unsigned { kFinished, kAtBarrier, kForLanes, kWaitKinds = 4 };

// Runs a thread from `place` until it has to wait, and gives kWaitKinds times the place to go on
// from, plus its Wait. A thread starts at place zero.
using Step = unsigned (*)(const char* arguments, char* frame, unsigned place);

}  // namespace gantry::cpu
