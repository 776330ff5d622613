// The conformance suite's kernels, for x86-64, NVPTX, AMDGPU and SPIR-V. They use no library.
//
// On the CPU a kernel is called once, whatever the grid, and every argument has 8 bytes.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define EXPORTED __attribute__((visibility("protected"), used))
#define SHARED __attribute__((address_space(3)))
#define ALONG(axis, prefix) ((axis) == 0 ? prefix##x() : (axis) == 1 ? prefix##y() : prefix##z())

#if defined(__AMDGPU__)
#define GPU 1
#define KERNEL EXPORTED __attribute__((amdgpu_kernel)) void
#define CONSTANT __attribute__((address_space(4)))

// The start of the hidden arguments, where device runtimes read the shape of a launch.
struct Hidden {
  u32 blocks[3];
  u16 threads[3];
};

static const CONSTANT struct Hidden* hidden(void) {
  return (const CONSTANT struct Hidden*)__builtin_amdgcn_implicitarg_ptr();
}
static u32 thread_id(int axis) {
  return ALONG(axis, __builtin_amdgcn_workitem_id_);
}
static u32 block_id(int axis) {
  return ALONG(axis, __builtin_amdgcn_workgroup_id_);
}
static u32 threads(int axis) {
  return hidden()->threads[axis];
}
static u32 blocks(int axis) {
  return hidden()->blocks[axis];
}
static void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#elif defined(__NVPTX__)
#define GPU 1
#define KERNEL EXPORTED __attribute__((nvptx_kernel)) void

static u32 thread_id(int axis) {
  return ALONG(axis, __nvvm_read_ptx_sreg_tid_);
}
static u32 block_id(int axis) {
  return ALONG(axis, __nvvm_read_ptx_sreg_ctaid_);
}
static u32 threads(int axis) {
  return ALONG(axis, __nvvm_read_ptx_sreg_ntid_);
}
static u32 blocks(int axis) {
  return ALONG(axis, __nvvm_read_ptx_sreg_nctaid_);
}
static void barrier(void) {
  __syncthreads();
}

#elif defined(__SPIRV__)
#define GPU 1
// The back end makes invalid code of the list of what is `used`.
#undef EXPORTED
#define EXPORTED
#define KERNEL __attribute__((device_kernel)) void
#define GLOBAL __attribute__((address_space(1)))

// The back end makes instructions of these, by their mangled names.
#define BUILT_IN __attribute__((overloadable))
BUILT_IN unsigned long __spirv_BuiltInLocalInvocationId(int axis);
BUILT_IN unsigned long __spirv_BuiltInWorkgroupId(int axis);
BUILT_IN unsigned long __spirv_BuiltInWorkgroupSize(int axis);
BUILT_IN unsigned long __spirv_BuiltInNumWorkgroups(int axis);
BUILT_IN void __spirv_ControlBarrier(int execution_scope, int memory_scope, int semantics);
BUILT_IN void __spirv_MemoryBarrier(int scope, int semantics);

#define thread_id(axis) ((u32)__spirv_BuiltInLocalInvocationId(axis))
#define block_id(axis) ((u32)__spirv_BuiltInWorkgroupId(axis))
#define threads(axis) ((u32)__spirv_BuiltInWorkgroupSize(axis))
#define blocks(axis) ((u32)__spirv_BuiltInNumWorkgroups(axis))

static void barrier(void) {
  enum { kWorkgroup = 2, kAcquireReleaseWorkgroupMemory = 0x108 };
  __spirv_ControlBarrier(kWorkgroup, kWorkgroup, kAcquireReleaseWorkgroupMemory);
}

#else
#define GPU 0
#define KERNEL EXPORTED void

static u32 thread_id(int axis) {
  return 0;
}
static u32 block_id(int axis) {
  return 0;
}
static u32 threads(int axis) {
  return 1;
}
static u32 blocks(int axis) {
  return 1;
}
#endif

// SPIR-V alone must be told which memory a kernel's pointers and variables are in.
#ifndef GLOBAL
#define GLOBAL
#endif

// ---- Data and order -----------------------------------------------------------------------------

KERNEL nothing(void) {}

KERNEL add(GLOBAL u64* to, const GLOBAL u64* from, u64 addend, u64 count) {
  u64 stride = (u64)blocks(0) * threads(0);
  for (u64 i = (u64)block_id(0) * threads(0) + thread_id(0); i < count; i += stride) {
    to[i] = from[i] + addend;
  }
}

// The result depends on the order of launches, and the delay lets a later one overtake if it can.
KERNEL append_digit(volatile GLOBAL u64* number, u64 digit, u64 delay) {
  u64 before = *number;
  for (u64 i = 0; i < delay; ++i) {
    before = *number;
  }
  *number = before * 31 + digit;
}

// Says that it has started, then waits for the host's answer.
KERNEL handshake(GLOBAL u64* started, GLOBAL u64* answer) {
#ifdef __SPIRV__
  // Some of Intel's GPUs have no atomic load or store in the host's memory.
  enum { kCrossDevice = 0, kAcquireReleaseGlobalMemory = 0x208 };
  *(volatile GLOBAL u64*)started = 1;
  do {
    __spirv_MemoryBarrier(kCrossDevice, kAcquireReleaseGlobalMemory);
  } while (*(volatile GLOBAL u64*)answer == 0);
#else
  __atomic_store_n(started, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(answer, __ATOMIC_RELAXED) == 0) {
  }
#endif
}

KERNEL trap(void) {
#ifdef __SPIRV__
  // There is no instruction for it.
  *(volatile GLOBAL u64*)8 = 0;
#else
  __builtin_trap();
#endif
}

// ---- Arguments ----------------------------------------------------------------------------------

#define EIGHT(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7)
#define FORTY(f) EIGHT(f, a) EIGHT(f, b) EIGHT(f, c) EIGHT(f, d) EIGHT(f, e)
#define PARAMETER(name) , u64 name
#define STORE(name) *to++ = name;

KERNEL store_forty(GLOBAL u64* to FORTY(PARAMETER)){FORTY(STORE)}

// ---- Globals ------------------------------------------------------------------------------------

EXPORTED GLOBAL u64 counter = 42;
EXPORTED GLOBAL u64 zeroed[100];
EXPORTED GLOBAL u64* GLOBAL counter_address = &counter;
EXPORTED GLOBAL u64 constructed;
EXPORTED GLOBAL u64 farewell;  // an address

KERNEL bump_counter(u64 step) {
  *counter_address += step;
}

static void append_to(volatile GLOBAL u64* number, u64 digit) {
  *number = *number * 10 + digit;
}

#ifdef __SPIRV__
// SPIR-V has no priorities: the link step sorts the calls into these two kernels.
KERNEL __gantry_construct(void) {
  append_to(&constructed, 1);
  append_to(&constructed, 2);
}

KERNEL __gantry_destruct(void) {
  if (farewell) {
    append_to((GLOBAL u64*)farewell, 1);
    append_to((GLOBAL u64*)farewell, 2);
  }
}
#else
// Defined out of order, so that only their priorities can sort them.
__attribute__((constructor(2000))) static void construct_second(void) {
  append_to(&constructed, 2);
}

__attribute__((constructor(1000))) static void construct_first(void) {
  append_to(&constructed, 1);
}

__attribute__((destructor(1000))) static void destruct_second(void) {
  if (farewell) {
    append_to((GLOBAL u64*)farewell, 2);
  }
}

__attribute__((destructor(2000))) static void destruct_first(void) {
  if (farewell) {
    append_to((GLOBAL u64*)farewell, 1);
  }
}
#endif

// ---- What only a GPU has ------------------------------------------------------------------------

#if GPU
KERNEL store_mixed(u8 a, GLOBAL u64* to, u16 b, u32 c, u8 d, double e) {
  to[0] = a;
  to[1] = b;
  to[2] = c;
  to[3] = d;
  to[4] = __builtin_bit_cast(u64, e);
}

// Each thread stores the launch's shape at its own place in the grid, a byte per number.
KERNEL store_shape(GLOBAL u64* to) {
  u64 place = 0;
  u64 shape = 0;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    place = (place * blocks(axis) + block_id(axis)) * threads(axis) + thread_id(axis);
    shape = shape << 16 | blocks(axis) << 8 | threads(axis);
  }
  to[place] = shape;
}

static SHARED u64 fixed_shared[128] __attribute__((loader_uninitialized));
#ifdef __SPIRV__
#define AND_DYNAMIC_SHARED , SHARED u64* dynamic_shared
#else
#define AND_DYNAMIC_SHARED
extern SHARED u64 dynamic_shared[];
#endif

// One block of 128 threads. Each value passes through both kinds of shared memory.
KERNEL reverse(GLOBAL u64* values, u64 count AND_DYNAMIC_SHARED) {
  for (u64 i = thread_id(0); i < count; i += 128) {
    dynamic_shared[i] = values[i];
  }
  fixed_shared[thread_id(0)] = thread_id(0);
  barrier();
  for (u64 i = 127 - fixed_shared[127 - thread_id(0)]; i < count; i += 128) {
    values[i] = dynamic_shared[count - 1 - i];
  }
}

// A frame takes a little over 256 bytes.
__attribute__((noinline)) static u64 sum_down_from(u64 depth) {
  volatile u64 frame[32];
  frame[depth % 32] = depth;
  u64 below = depth > 0 ? sum_down_from(depth - 1) : 0;
  return below + frame[depth % 32];
}

KERNEL recurse(GLOBAL u64* to, u64 depth) {
  to[thread_id(0)] = sum_down_from(depth);
}
#endif
