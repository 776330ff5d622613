// What a translated module and the driver agree on. The translator writes these records into the
// module as arrays of 8-byte words, and makes it call the functions that are named here.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::sim::ze::abi {

// ---- Memory -------------------------------------------------------------------------------------

// SPIR's address spaces.
enum class Space : uint32_t { kPrivate, kGlobal, kConstant, kWorkGroup, kGeneric };

enum class Access : uint32_t {
  kRead,
  kWrite,
  kSynchronise,  // volatile; and atomic, once that has been checked
  kAtomic,
};

// Each work-group variable, and then each work-group argument, has a slot of addresses to itself.
// They are the same in every group, and no process can map them.
constexpr uint64_t kWorkGroupBase = uint64_t{1} << 62;
constexpr uint64_t kWorkGroupSlotBytes = uint64_t{1} << 32;

constexpr uint64_t work_group_address(uint64_t slot) {
  return kWorkGroupBase + slot * kWorkGroupSlotBytes;
}

constexpr uint64_t kMaxPrivateBytes = uint64_t{448} << 10;

// ---- The description of a module ----------------------------------------------------------------

template <class T>
struct Table {
  const T* items;
  uint64_t size;

  const T* begin() const { return items; }
  const T* end() const { return items + size; }
  const T& operator[](uint64_t index) const { return items[index]; }
};

enum class ParameterKind : uint64_t { kValue, kGlobalPointer, kWorkGroupPointer };

struct Parameter {
  ParameterKind kind;
  uint64_t offset;
  uint64_t bytes;
};

struct Kernel {
  const char* name;
  void (*entry)(const std::byte* arguments);
  Table<Parameter> parameters;
  uint64_t argument_bytes;
  Table<uint64_t> work_group_slots;  // the variables that it can reach
  uint64_t private_bytes;
  uint64_t required_group_size[3];  // this and the next are zero if nothing is required
  uint64_t required_sub_group_size;
};

struct Variable {
  const char* name;
  const char* host_access_name;  // may be empty
  uint64_t is_exported;
  uint64_t bytes;
  uint64_t alignment;
};

struct Module {
  Table<Kernel> kernels;
  Table<Variable> globals;
  Table<Variable> work_group_variables;
  // Both arrays have an item per global. The storage holds zeros.
  void (*initialise)(std::byte* const* storage, const uint64_t* device_addresses);
};

constexpr const char* kModuleSymbol = "sim.module";

// ---- Calls from a module to the driver ----------------------------------------------------------

// void* (uint64_t address, uint64_t bytes, Space, Access): checks an access, and gives its storage.
constexpr const char* kReach = "sim.reach";
// void (): at each call and each turn of a loop. Checks the stack, and lets others run.
constexpr const char* kTick = "sim.tick";
// void (uint64_t target): before a call through a pointer.
constexpr const char* kCheckCall = "sim.check_call";
// uint64_t (uint64_t index): the device address of a global.
constexpr const char* kGlobalAddress = "sim.global_address";
// Space (uint64_t address)
constexpr const char* kSpaceOf = "sim.space_of";
// void ()
constexpr const char* kTrap = "sim.trap";
// uint64_t (): nanoseconds.
constexpr const char* kClock = "sim.clock";
// int32_t (uint64_t format, const uint64_t* values, uint64_t count): integers are extended with
// zeros, reals to double, and vectors are laid out flat.
constexpr const char* kPrintf = "sim.printf";
// uint64_t (const Collective*)
constexpr const char* kCollective = "sim.collective";
// uint64_t (uint32_t dimension): followed by the name of a built-in variable.
constexpr const char* kVariablePrefix = "BuiltIn";
// Followed by the name of an OpenCL.std function, all of whose reals are doubles.
constexpr const char* kMathsPrefix = "ocl_";

// SPIR-V's Scope and GroupOperation.
enum class Scope : uint64_t { kWorkGroup = 2, kSubGroup = 3 };
enum class Scan : uint64_t { kReduce, kInclusive, kExclusive, kClustered };

enum class Combine : uint64_t {
  kNothing,
  kShuffle,
  kFirst,
  kAdd,
  kMul,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor
};
enum class Number : uint64_t { kUnsigned, kSigned, kDouble };

// One work-item's part in a barrier or in an operation across a group.
struct Collective {
  Scope scope;
  uint64_t site;  // zero if the whole group must take part; otherwise those who come here do
  Combine combine;
  Number number;
  Scan scan;
  uint64_t value;
  uint64_t operand;  // the lane to read, the size of a cluster, or what an exclusive scan starts at
};

}  // namespace gantry::sim::ze::abi
