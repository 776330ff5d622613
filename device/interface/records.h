// The records that Gantry's host runtime and its device runtime share. Compiled code never opens
// them. Both sides include this file, so it uses nothing but the compiler's own headers.
#pragma once

#include <stdint.h>

namespace gantry::device {

// Images outlive the host library that they were built beside. Raise this with any change here
// that either side could misread. The host serves every version from the first.
constexpr uint32_t kFirstInterfaceVersion = 1;
constexpr uint32_t kInterfaceVersion = 3;

// ---- The heap: one for each device, behind malloc and everything that the runtime allocates -----

constexpr uint64_t kGranuleBytes = 16;
constexpr uint64_t kGranulesPerWord = 64;
constexpr uint64_t kBytesPerHeapWord = kGranuleBytes * kGranulesPerWord;
// A granule's number fits in 32 bits.
constexpr uint64_t kMaxHeapBytes = kGranuleBytes * UINT32_MAX;

struct Heap {
  char* granules;
  uint64_t* taken;  // a bit for each granule, all clear at first
  uint32_t words;   // of `taken`
};

// ---- Output: a buffer for each device, and one for version 1, in coherent host memory -----------

// What the first thread to fail says before it traps. Every text ends in a NUL.
struct Failure {
  enum State : uint32_t { kNone, kBeingWritten, kWritten };
  enum Kind : uint32_t { kError, kAssertion };

  uint32_t state;
  Kind kind;
  uint32_t block;
  uint32_t thread;
  uint32_t line;  // this and the two texts after `message` are for assertions
  char message[512];
  char file[256];
  char function[256];
};

// A ring of 8-byte words follows this header. Each call of printf adds a record to it:
//
//   a header word: the record's length in words, with the flags below
//   the format, as a string
//   for each argument that the format takes, a word, or for %s a string
//
// A string is a word that holds its length, then its bytes, padded to whole words. Positions count
// words and only grow. The host clears what it has read. Both sides only load and store here, since
// some GPUs have no atomic operation on the host's memory. What threads contend for is in Counters.
//
// A thread reserves its words whether or not they fit yet, and writes them as the host makes room.
// A long record goes in parts that follow one another, each with a header word of its own.
//
// Version 1 updates the buffer with atomic operations. It has no parts, and drops a record that
// does not fit. It counts on `reserved` staying within the ring, so the two versions cannot share a
// buffer.
struct OutputBuffer {
  static constexpr uint64_t kComplete = uint64_t{1} << 63;
  static constexpr uint64_t kToStderr = uint64_t{1} << 62;
  static constexpr uint64_t kContinues = uint64_t{1} << 61;  // in the next part
  static constexpr uint64_t kLengthMask = UINT32_MAX;
  // With its header. No ring is shorter.
  static constexpr uint64_t kLongestPart = 64;

  // Written by the device.
  uint64_t claimed;   // in version 1: `reserved`, plus requests that may not fit
  uint64_t reserved;  // the end of a record, and at least that of every call that has returned
  uint64_t dropped;   // in version 1: records that did not fit
  Failure failure;
  uint32_t has_trapped;  // set in place of a trap, by a GPU that has no such instruction

  // Written by the host.
  alignas(128) uint64_t consumed;
  uint64_t ring_words;  // a power of two
};

// ---- What threads contend for: one for each device, in its own memory, all zero at first --------

struct Counters {
  static constexpr uint64_t kIsPublishing = uint64_t{1} << 63;
  static constexpr uint64_t kLocks = 1024;

  uint64_t reserved;  // the end of the last record in the ring
  // What OutputBuffer::reserved is known to hold, with the flag while a thread raises it. Waiting
  // threads keep reading this, so it has a cache line to itself.
  alignas(128) uint64_t published;
  alignas(128) uint64_t host_calls;
  uint64_t fortran_statements;
  uint32_t failure_state;  // a Failure::State
  // Where the GPU has no atomic operation on the host's memory, one of these is held instead.
  uint32_t locks[kLocks];
};

// ---- What the host writes into an image when it loads it ----------------------------------------

// An image that has this symbol was linked with Gantry's device runtime.
constexpr const char* kEnvironmentSymbol = "__gantry_device_environment";

struct Environment {
  uint32_t interface_version;  // set in the image, and checked by the host
  int32_t device_number;
  int32_t device_count;
  int32_t max_teams;  // OMP_NUM_TEAMS, or zero
  uint64_t clock_hz;
  Heap heap;
  OutputBuffer* output;
  // Version 1 ends here.
  Counters* counters;
  uint32_t lacks_host_atomics;
};

// ---- What the link tells the host about a kernel ------------------------------------------------

// The symbol is the kernel's name and this. A kernel whose figures are all zero has none.
constexpr const char* kNeedsSuffix = "_gantry_needs";

struct KernelNeeds {
  // One if its threads wait for one another, which the lanes of a warp in lockstep cannot do. Each
  // thread then takes a whole warp.
  uint32_t is_sparse;
  uint32_t stack_bytes;  // for each thread, if the back end cannot tell
  // Locals that lie on the heap. Those of variable length count with a guess.
  uint32_t heap_bytes_per_team;
  uint32_t heap_bytes_per_thread;
  // One if it has a further parameter, after all others. Unless that is zero, its first thread
  // stores the low byte, as it starts, at the address that the other bytes give.
  uint32_t takes_start_mark;
  // One if it makes no call of the host, and touches no memory but the image's, the runtime's, and
  // that which its list of KernelPointer leads to.
  uint32_t lists_its_pointers;
  // One if nothing but its speed could tell that it has fewer teams than the program asked for.
  uint32_t may_have_fewer_teams;
  // One if it is a combined loop whose body is so short that starting a team would take longer.
  uint32_t is_light;
  // A bit for each of the first 32 parameters after the hidden one, set if it points to data that
  // is accessed only a few times, and never atomically: in all, or by each thread for each of its
  // iterations of a combined loop.
  uint32_t touched_once;
  uint32_t touched_once_by_each;
  // Some of `touched_once`. For each the kernel has a further parameter, which may hold the first
  // 8 bytes of that data, to spare it a load. One more follows those, with the bits of the
  // parameters for which it does.
  uint32_t takes_first_words;
};

// How many launches such a byte tells apart, and so how its address is aligned.
constexpr uint64_t kStartMarks = 256;

// The symbol of that list is the kernel's name and this. An empty list has none.
constexpr const char* kPointersSuffix = "_gantry_pointers";

struct KernelPointer {
  static constexpr uint32_t kItself = UINT32_MAX;

  uint32_t argument;  // the hidden first one is not counted
  uint32_t offset;    // of the pointer in what the argument points to, unless it is the argument

  constexpr bool operator<(const KernelPointer& other) const {
    return argument != other.argument ? argument < other.argument : offset < other.offset;
  }
};

// Before a kernel that recurses is launched, the host stores the stack's true size in this 32-bit
// variable. It is zero until then.
constexpr const char* kStackBytesSymbol = "__gantry_stack_bytes";

// ---- What the host passes to a launch -----------------------------------------------------------

// A kernel's hidden first argument. It is a value and not a record, so a launch uploads nothing.
//
// The address is that of the stream's reduction buffer, or null if the kernel has no teams
// reduction. A record for each team lies above it. Below it lie 32-bit counters, which are zero
// between launches.
class LaunchWord {
 public:
  static constexpr uint64_t kBufferAlignment = 256;
  static constexpr uint32_t kMaxIterationsPerThread = 32;
  // The fewest partial results that one team combines, if there are that many.
  static constexpr uint32_t kLeastFanIn = 16;

  constexpr explicit LaunchWord(uint64_t bits) : bits_(bits) {}
  constexpr LaunchWord(uint64_t buffer, uint32_t iterations_per_thread, bool slices_loop)
      : bits_(buffer | (iterations_per_thread - 1) | (slices_loop ? kSlicesLoop : 0)) {}

  constexpr uint64_t bits() const { return bits_; }
  constexpr uint64_t buffer() const { return bits_ & ~(kBufferAlignment - 1); }
  // In each chunk of a `distribute parallel for` that has no dist_schedule clause.
  constexpr uint32_t iterations_per_thread() const { return bits_ % kMaxIterationsPerThread + 1; }
  // Whether each team should take one run of such a loop's iterations, as suits a CPU's caches. A
  // kernel may ignore it.
  constexpr bool slices_loop() const { return (bits_ & kSlicesLoop) != 0; }

  // A lock, and one for each inner node of the tree of partial results, which has at most 8 levels.
  static constexpr uint64_t counters_for(uint64_t teams) { return teams / (kLeastFanIn - 1) + 9; }

 private:
  static constexpr uint64_t kSlicesLoop = kMaxIterationsPerThread;

  uint64_t bits_;
};

}  // namespace gantry::device
