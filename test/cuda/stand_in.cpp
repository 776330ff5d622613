#include "test/cuda/stand_in.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

// A card's primary context. Its handle outlives a reset.
struct CUctx_st {
  unsigned long long id = 0;  // zero while it is destroyed
  std::map<CUlimit, size_t> limits;
  bool has_used_heap = false;
};

namespace {

// A stream, an event, a module or a function.
struct Handle {
  CUcontext context;
  unsigned long long context_id;
  float recorded_at = 0;           // of an event
  bool is_on_copy_engine = false;  // of a stream
  // A stream waits until that word has this value.
  uint64_t* awaited_word = nullptr;
  uint64_t awaited_value = 0;

  bool is_stalled() const {
    return awaited_word != nullptr && std::atomic_ref(*awaited_word).load() < awaited_value;
  }
};

struct Range {
  size_t bytes;
  CUmemorytype type;
  bool is_registered;  // or else it is the driver's own
  CUcontext context;
  unsigned long long id;
};

struct State {
  std::mutex mutex;
  std::array<CUctx_st, 2> contexts;
  std::map<uintptr_t, Range> ranges;
  unsigned long long last_id = 0;
  CUresult next_result = CUDA_SUCCESS;
  CUstream capturing = nullptr;
  bool capture_is_spoilt = false;
  float milliseconds = 0;  // the cards' clock
  std::atomic<bool> launches_block = false;
  std::atomic<int> stalls = 0;
};

State& state = *new State;
// Plain data, since exit handlers call in after the destructors of thread-local objects.
thread_local std::array<CUcontext, 8> stack;
thread_local size_t depth = 0;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUcontext current() {
  return depth > 0 ? stack.at(depth - 1) : nullptr;
}

CUresult check_alive(CUcontext context) {
  if (context == nullptr) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  return context->id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

enum class DuringCapture { kAllowed, kForbidden };
using enum DuringCapture;

// A call that works in the current context, on `handle` if it has one.
template <class Work>
CUresult call(DuringCapture rule, const void* handle, Work work) {
  std::scoped_lock lock(state.mutex);
  const auto* made = static_cast<const Handle*>(handle);
  if (handle != CU_STREAM_PER_THREAD && made != nullptr && made->context->id != made->context_id) {
    std::fputs("libcuda's stand-in: a handle of a destroyed context was used\n", stderr);
    std::abort();
  }
  if (state.next_result != CUDA_SUCCESS) {
    return std::exchange(state.next_result, CUDA_SUCCESS);
  }
  if (const CUresult alive = check_alive(current()); alive != CUDA_SUCCESS) {
    return alive;
  }
  if (state.capturing != nullptr && rule == kForbidden &&
      (capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL || handle == state.capturing)) {
    state.capture_is_spoilt = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  }
  return work();
}

CUresult call(DuringCapture rule, const void* handle = nullptr) {
  return call(rule, handle, [] { return CUDA_SUCCESS; });
}

bool is_stalled(CUstream stream) {
  return stream != nullptr && stream != CU_STREAM_PER_THREAD &&
         reinterpret_cast<Handle*>(stream)->is_stalled();
}

// Says whether the stream was on the copy engine.
bool move_to_engine(CUstream stream, bool is_copy_engine) {
  return stream != nullptr && stream != CU_STREAM_PER_THREAD &&
         std::exchange(reinterpret_cast<Handle*>(stream)->is_on_copy_engine, is_copy_engine);
}

template <class T, class Value>
CUresult answer(T* place, Value value) {
  *place = static_cast<T>(value);
  return CUDA_SUCCESS;
}

template <class T>
CUresult make(T** handle, const void* parent = nullptr) {
  return call(kAllowed, parent, [&] {
    return answer(handle, reinterpret_cast<T*>(new Handle{current(), current()->id}));
  });
}

CUresult destroy(void* handle) {
  return call(kAllowed, handle, [&] {
    delete static_cast<Handle*>(handle);
    return CUDA_SUCCESS;
  });
}

void* pointer(uintptr_t address) {
  return reinterpret_cast<void*>(address);
}

auto find_overlap(uintptr_t begin, size_t bytes) {
  auto after = state.ranges.lower_bound(begin + bytes);
  if (after == state.ranges.begin()) {
    return state.ranges.end();
  }
  auto last = std::prev(after);
  return last->first + last->second.bytes > begin ? last : state.ranges.end();
}

CUresult allocate(void* place, size_t bytes, CUmemorytype type) {
  return call(kForbidden, nullptr, [&] {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    state.ranges[reinterpret_cast<uintptr_t>(block)] = {bytes, type, false, current(),
                                                        ++state.last_id};
    std::memcpy(place, static_cast<void*>(&block), sizeof block);
    return CUDA_SUCCESS;
  });
}

// The addresses are not used again, so that a late access always faults.
void take_pages_away(uintptr_t address, const Range& range) {
  if (!range.is_registered) {
    mprotect(pointer(address), range.bytes, PROT_NONE);
  }
}

CUresult release(uintptr_t address, bool is_registered) {
  return call(kForbidden, nullptr, [&] {
    auto found = state.ranges.find(address);
    if (found == state.ranges.end() || found->second.is_registered != is_registered) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    take_pages_away(address, found->second);
    state.ranges.erase(found);
    return CUDA_SUCCESS;
  });
}

CUresult copy(void* to, const void* from, size_t bytes, CUstream stream) {
  return call(kAllowed, stream, [&] {
    std::memcpy(to, from, bytes);
    return CUDA_SUCCESS;
  });
}

}  // namespace

void gantry::stand_in::fail_next_call(CUresult result) {
  std::scoped_lock lock(state.mutex);
  state.next_result = result;
}

void gantry::stand_in::use_heap() {
  std::scoped_lock lock(state.mutex);
  current()->has_used_heap = true;
}

void gantry::stand_in::make_launches_block(bool blocks) {
  state.launches_block = blocks;
}

int gantry::stand_in::count_stalls() {
  return state.stalls;
}

// Which of a function's names there are depends on the driver's version, and not on the header's.
#undef cuDeviceGetUuid
#undef cuEventElapsedTime
#undef cuStreamWaitValue64
#undef cuStreamWriteValue64

extern "C" {

CUresult cuInit(unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult, const char**) {
  return CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult, const char**) {
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  return answer(count, state.contexts.size());
}
CUresult cuDeviceGet(CUdevice* device, int index) {
  return answer(device, index);
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return answer(bytes, 1 << 30);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) {
  return answer(can, 1);
}
CUresult cuDeviceGetName(char* name, int bytes, CUdevice) {
  std::snprintf(name, bytes, "Stand-in");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return answer(uuid, CUuuid{{1, static_cast<char>(device)}});
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return answer(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
      return answer(value, 0);
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
      return answer(value, device + 1);
    default:
      return answer(value, 32);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  std::scoped_lock lock(state.mutex);
  *context = &state.contexts.at(device);
  if ((*context)->id == 0) {
    **context = {.id = ++state.last_id, .limits = {{CU_LIMIT_MALLOC_HEAP_SIZE, 8 << 20}}};
  }
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) {
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  std::scoped_lock lock(state.mutex);
  CUcontext context = &state.contexts.at(device);
  context->id = 0;
  std::erase_if(state.ranges, [&](const auto& each) {
    if (each.second.context == context) {
      take_pages_away(each.first, each.second);
    }
    return each.second.context == context;
  });
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return answer(context, current());
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return answer(&stack.at(depth++), context);
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context != nullptr) {
    *context = current();
  }
  depth -= depth > 0 ? 1 : 0;
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context) {
  cuCtxPopCurrent(nullptr);
  return context != nullptr ? cuCtxPushCurrent(context) : CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return call(kAllowed, nullptr, [&] { return answer(device, current() - state.contexts.data()); });
}
CUresult cuCtxEnablePeerAccess(CUcontext, unsigned) {
  return call(kAllowed);
}
CUresult cuCtxGetLimit(size_t* value, CUlimit which) {
  return call(kAllowed, nullptr, [&] { return answer(value, current()->limits[which]); });
}
CUresult cuCtxSetLimit(CUlimit which, size_t value) {
  return call(kForbidden, nullptr, [&] {
    const bool is_too_late = which == CU_LIMIT_MALLOC_HEAP_SIZE && current()->has_used_heap;
    return is_too_late ? CUDA_ERROR_INVALID_VALUE : answer(&current()->limits[which], value);
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return allocate(address, bytes, CU_MEMORYTYPE_DEVICE);
}
CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned) {
  return cuMemAlloc(address, bytes);
}
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) {
  return allocate(static_cast<void*>(address), bytes, CU_MEMORYTYPE_HOST);
}
CUresult cuMemFree(CUdeviceptr address) {
  return release(address, false);
}
CUresult cuMemFreeHost(void* address) {
  return release(reinterpret_cast<uintptr_t>(address), false);
}
CUresult cuMemHostUnregister(void* address) {
  return release(reinterpret_cast<uintptr_t>(address), true);
}
CUresult cuMemHostRegister(void* address, size_t bytes, unsigned) {
  return call(kForbidden, nullptr, [&] {
    const auto begin = reinterpret_cast<uintptr_t>(address);
    if (find_overlap(begin, bytes) != state.ranges.end()) {
      return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    }
    state.ranges[begin] = {bytes, CU_MEMORYTYPE_HOST, true, current(), ++state.last_id};
    return CUDA_SUCCESS;
  });
}
CUresult cuMemGetInfo(size_t* left, size_t* total) {
  *total = 1 << 30;
  return call(kAllowed, nullptr, [&] { return answer(left, *total); });
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* asked, void** answers,
                                CUdeviceptr address) {
  std::scoped_lock lock(state.mutex);
  auto found = find_overlap(address, 1);
  const auto [start, range] =
      found != state.ranges.end() ? *found : decltype(state.ranges)::value_type();
  for (unsigned i = 0; i < count; ++i) {
    auto* wide = static_cast<uint64_t*>(answers[i]);
    switch (asked[i]) {
      case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        *wide = range.id;
        break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *wide = start;
        break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *wide = range.bytes;
        break;
      default:
        *static_cast<unsigned*>(answers[i]) =
            asked[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? static_cast<unsigned>(range.type) : 0;
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy(pointer(to), from, bytes, stream);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  move_to_engine(stream, true);
  return copy(to, pointer(from), bytes, stream);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(pointer(to), pointer(from), bytes, stream);
}
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes,
                           CUstream stream) {
  return cuMemcpyDtoDAsync(to, from, bytes, stream);
}
// The real one too may refuse any pitch.
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D*, CUstream stream) {
  return call(kAllowed, stream, [] { return CUDA_ERROR_INVALID_VALUE; });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  move_to_engine(stream, false);
  return copy(pointer(to), std::vector(bytes, value).data(), bytes, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return make(stream);
}
CUresult cuStreamDestroy(CUstream stream) {
  return destroy(stream);
}
CUresult cuStreamQuery(CUstream stream) {
  return call(kForbidden, stream,
              [&] { return is_stalled(stream) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return call(kForbidden, stream);
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent, unsigned) {
  return call(kAllowed, stream);
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call(kAllowed, stream,
              [&] { return answer(context, reinterpret_cast<Handle*>(stream)->context); });
}
// These two need an option of the kernel's module, which is off by default.
CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr, cuuint64_t, unsigned) {
  return call(kAllowed, stream, [] { return CUDA_ERROR_NOT_SUPPORTED; });
}
CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr, cuuint64_t, unsigned) {
  return call(kAllowed, stream, [] { return CUDA_ERROR_NOT_SUPPORTED; });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return call(kAllowed, stream, [&] { return answer(&state.capturing, stream); });
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph*) {
  return call(kAllowed, stream, [] {
    state.capturing = nullptr;
    return std::exchange(state.capture_is_spoilt, false) ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                                                         : CUDA_SUCCESS;
  });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  return make(event);
}
CUresult cuEventDestroy(CUevent event) {
  return destroy(event);
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return call(kAllowed, event, [&] {
    state.milliseconds += gantry::stand_in::kEventMilliseconds;
    return answer(&reinterpret_cast<Handle*>(event)->recorded_at, state.milliseconds);
  });
}
CUresult cuEventQuery(CUevent event) {
  return call(kForbidden, event);
}
CUresult cuEventSynchronize(CUevent event) {
  return call(kForbidden, event);
}
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  auto time_of = [](CUevent event) { return reinterpret_cast<Handle*>(event)->recorded_at; };
  return call(kAllowed, start, [&] { return answer(milliseconds, time_of(end) - time_of(start)); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void*, unsigned, CUjit_option*, void**) {
  return make(module);
}
CUresult cuModuleUnload(CUmodule module) {
  return destroy(module);
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char*) {
  return make(function, module);
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char*) {
  static uint64_t every_variable = 0;
  if (bytes != nullptr) {
    *bytes = sizeof every_variable;
  }
  return call(kAllowed, module,
              [&] { return answer(address, reinterpret_cast<uintptr_t>(&every_variable)); });
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction function) {
  return call(kAllowed, function, [&] { return answer(value, 32); });
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute, int) {
  return call(kAllowed, function);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int,
                                                     size_t) {
  return call(kAllowed, function, [&] { return answer(blocks, 1); });
}
CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream stream, void**, void**) {
  using namespace gantry::stand_in;
  while (state.launches_block && is_stalled(stream)) {
    std::this_thread::yield();
  }
  return call(kAllowed, function, [&] {
    const bool is_late = move_to_engine(stream, false) || !is_stalled(stream);
    state.milliseconds += kKernelMilliseconds + (is_late ? kLatencyMilliseconds : 0);
    return CUDA_SUCCESS;
  });
}

#if DRIVER_VERSION >= 13000
// Unlike the first version, it tells the parts of a card apart.
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return answer(uuid, CUuuid{{2, static_cast<char>(device)}});
}
CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}
CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr word, cuuint64_t value, unsigned) {
  return call(kAllowed, stream, [&] {
    ++state.stalls;
    auto* waiting = reinterpret_cast<Handle*>(stream);
    waiting->awaited_word = static_cast<uint64_t*>(pointer(word));
    return answer(&waiting->awaited_value, value);
  });
}
CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr to, cuuint64_t value, unsigned) {
  return copy(pointer(to), &value, sizeof value, stream);
}
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  std::scoped_lock lock(state.mutex);
  const CUresult alive = check_alive(context);
  return alive == CUDA_SUCCESS ? answer(id, context->id) : alive;
}
#endif

CUresult cuDriverGetVersion(int* version) {
  return answer(version, DRIVER_VERSION);
}

}  // extern "C"
