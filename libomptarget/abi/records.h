// The records that clang's generated code passes to us. Their layouts are the compiler's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::abi {

constexpr int64_t kDefaultDevice = -1;  // in a construct
constexpr int kInvalidDevice = -2;      // omp_invalid_device

struct Ident {
  int32_t reserved;
  int32_t flags;
  int32_t reserved_2;
  int32_t source_length;
  const char* source;  // ";file;function;line;column;;"
};

struct Image {
  const std::byte* begin;
  const std::byte* end;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

// One for each executable or shared object.
struct Descriptor {
  int32_t image_count;
  const Image* images;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

struct Entry19 {
  void* address;
  const char* name;
  uint64_t bytes;
  uint32_t flags;
  uint32_t data;
};

struct Entry22 {
  uint64_t zero;
  uint16_t version;
  uint16_t language;
  uint32_t flags;
  void* address;
  const char* name;
  uint64_t bytes;
  uint64_t data;
  void* spare;
};

constexpr uint16_t kLanguageOpenMp = 1;
// Ours, which LLVM's runtime skips. The entry's `address` and `spare` are the bounds of a table in
// clang 19's layout, which lies in a section of its own.
constexpr uint16_t kLanguageOlderTable = 0x4000;

constexpr uint32_t kEntryIndirect = 0x8;
constexpr uint32_t kEntryRequires = 0x10;
constexpr uint32_t kEntryIndirectVtable = 0x20;

constexpr uint64_t kRequiresUnifiedSharedMemory = 0x8;

// Bits 48 and up name a member's parent. We go by addresses instead, because that index wraps
// around in a mapper over a long array.
enum MapFlag : uint64_t {
  kTo = 0x1,
  kFrom = 0x2,
  kAlways = 0x4,
  kDelete = 0x8,
  kPointerAndObject = 0x10,  // the base is the address of a pointer to the object
  kTargetParameter = 0x20,
  kReturnParameter = 0x40,
  kPrivate = 0x80,
  kLiteral = 0x100,
  kImplicit = 0x200,
  kClose = 0x400,
  kPresent = 0x1000,
  kHold = 0x2000,
  kAttach = 0x4000,
  kNonContiguous = uint64_t{1} << 44,
};

using Mapper = void (*)(void* handle, void* base, void* begin, int64_t bytes, int64_t type,
                        const char* name);

// The arrays of a construct's map items. Only `bases` may be written.
struct MapArrays {
  int32_t count;
  void** bases;
  void** begins;
  const int64_t* sizes;
  const int64_t* types;
  const char* const* names;  // ";expression;file;line;column;;"; null without debug information
  const Mapper* mappers;     // may be null
  // Ours. Unless null, where each item's pointer is to be read, in the place of its base.
  const void* const* saved_pointers = nullptr;
};

constexpr size_t kMostStridedDimensions = 32;

// One dimension of a strided update, outermost first. The last is (0, 1, the element's size).
struct StridedDimension {
  uint64_t offset;  // in elements of this dimension
  uint64_t count;
  uint64_t stride;  // in bytes, times the step
};

struct KernelArguments {
  uint32_t version;
  int32_t count;
  void** bases;
  void** begins;
  const int64_t* sizes;
  const int64_t* types;
  const char* const* names;
  const Mapper* mappers;
  uint64_t trip_count;
  uint64_t flags;
  uint32_t teams[3];
  uint32_t threads[3];
  uint32_t dynamic_shared_bytes;
};
static_assert(sizeof(KernelArguments) == 104);

// What Gantry's own Fortran constructs pass, with the flag below. The rest is as in LaunchRequest.
struct KernelArgumentsWithHeap : KernelArguments {
  uint64_t heap_bytes_per_team;
  uint64_t heap_bytes_per_thread;
};

constexpr uint64_t kKernelNowait = 0x1;
constexpr uint64_t kKernelWithHeap = uint64_t{1} << 63;
// Clang 19 and 22 both say this. Their kernels take the launch environment first.
constexpr uint32_t kKernelArgumentsVersion = 3;

// libomp's record of one dependence.
struct Dependence {
  intptr_t address;
  size_t bytes;
  uint8_t flags;
};

constexpr uint8_t kDependIn = 0x1;
constexpr uint8_t kDependInOut = 0x3;
constexpr uint8_t kDependInOutSet = 0x8;
constexpr uint8_t kDependenceKinds = 0xf;  // the bits of in, out, mutexinoutset and inoutset
constexpr uint8_t kDependOnAllMemory = 0x80;

}  // namespace gantry::abi
