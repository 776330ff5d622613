// C++'s forms of the runtime API, which take typed pointers, variables and kernels.
#pragma once

template <class __T>
hipError_t hipMalloc(__T** __address, size_t __bytes) {
  return hipMalloc((void**)__address, __bytes);
}

template <class __T>
hipError_t hipMallocPitch(__T** __address, size_t* __pitch, size_t __width, size_t __height) {
  return hipMallocPitch((void**)__address, __pitch, __width, __height);
}

template <class __T>
hipError_t hipMallocManaged(__T** __address, size_t __bytes,
                            unsigned __flags = hipMemAttachGlobal) {
  return hipMallocManaged((void**)__address, __bytes, __flags);
}

template <class __T>
hipError_t hipMallocAsync(__T** __address, size_t __bytes, hipStream_t __stream) {
  return hipMallocAsync((void**)__address, __bytes, __stream);
}

template <class __T>
hipError_t hipHostMalloc(__T** __address, size_t __bytes, unsigned __flags = 0) {
  return hipHostMalloc((void**)__address, __bytes, __flags);
}

template <class __T>
hipError_t hipHostAlloc(__T** __address, size_t __bytes, unsigned __flags = 0) {
  return hipHostAlloc((void**)__address, __bytes, __flags);
}

template <class __T>
hipError_t hipMallocHost(__T** __address, size_t __bytes) {
  return hipMallocHost((void**)__address, __bytes);
}

template <class __T>
hipError_t hipHostGetDevicePointer(__T** __address, void* __host, unsigned __flags) {
  return hipHostGetDevicePointer((void**)__address, __host, __flags);
}

inline hipError_t hipEventCreate(hipEvent_t* __event, unsigned __flags) {
  return hipEventCreateWithFlags(__event, __flags);
}

// A variable stands for itself, even if it is a pointer. Any other pointer is a variable's address.
template <class __T>
const void* __gantry_symbol(__T& __variable) {
  return (const void*)__builtin_addressof(__variable);
}

template <class __T>
const void* __gantry_symbol(__T*&& __address) {
  return (const void*)__address;
}

#define __GANTRY_SYMBOL __gantry_symbol(static_cast<__T&&>(__symbol))

template <class __T>
hipError_t hipGetSymbolAddress(void** __address, __T&& __symbol) {
  return hipGetSymbolAddress(__address, __GANTRY_SYMBOL);
}

template <class __T>
hipError_t hipGetSymbolSize(size_t* __bytes, __T&& __symbol) {
  return hipGetSymbolSize(__bytes, __GANTRY_SYMBOL);
}

template <class __T>
hipError_t hipMemcpyToSymbol(__T&& __symbol, const void* __from, size_t __bytes,
                             size_t __offset = 0, hipMemcpyKind __kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol(__GANTRY_SYMBOL, __from, __bytes, __offset, __kind);
}

template <class __T>
hipError_t hipMemcpyToSymbolAsync(__T&& __symbol, const void* __from, size_t __bytes,
                                  size_t __offset = 0, hipMemcpyKind __kind = hipMemcpyHostToDevice,
                                  hipStream_t __stream = 0) {
  return hipMemcpyToSymbolAsync(__GANTRY_SYMBOL, __from, __bytes, __offset, __kind, __stream);
}

template <class __T>
hipError_t hipMemcpyFromSymbol(void* __to, __T&& __symbol, size_t __bytes, size_t __offset = 0,
                               hipMemcpyKind __kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(__to, __GANTRY_SYMBOL, __bytes, __offset, __kind);
}

template <class __T>
hipError_t hipMemcpyFromSymbolAsync(void* __to, __T&& __symbol, size_t __bytes, size_t __offset = 0,
                                    hipMemcpyKind __kind = hipMemcpyDeviceToHost,
                                    hipStream_t __stream = 0) {
  return hipMemcpyFromSymbolAsync(__to, __GANTRY_SYMBOL, __bytes, __offset, __kind, __stream);
}

#undef __GANTRY_SYMBOL

template <class... __A>
hipError_t hipLaunchKernel(void (*__kernel)(__A...), dim3 __blocks, dim3 __threads,
                           void** __arguments, size_t __shared_bytes = 0,
                           hipStream_t __stream = 0) {
  return hipLaunchKernel((const void*)__kernel, __blocks, __threads, __arguments, __shared_bytes,
                         __stream);
}

template <class... __A>
hipError_t hipFuncGetAttributes(hipFuncAttributes* __attributes, void (*__kernel)(__A...)) {
  return hipFuncGetAttributes(__attributes, (const void*)__kernel);
}

template <class... __A>
hipError_t hipFuncSetAttribute(void (*__kernel)(__A...), hipFuncAttribute __which, int __value) {
  return hipFuncSetAttribute((const void*)__kernel, __which, __value);
}

template <class... __A>
hipError_t hipFuncSetCacheConfig(void (*__kernel)(__A...), hipFuncCache_t __preference) {
  return hipFuncSetCacheConfig((const void*)__kernel, __preference);
}

template <class __T>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* __blocks, __T __kernel, int __threads,
                                                        size_t __shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void*)__kernel, __threads,
                                                      __shared_bytes);
}

template <class __T>
hipError_t hipOccupancyMaxPotentialBlockSize(int* __blocks, int* __threads, __T __kernel,
                                             size_t __shared_bytes = 0, int __most_threads = 0) {
  return hipOccupancyMaxPotentialBlockSize(__blocks, __threads, (const void*)__kernel,
                                           __shared_bytes, __most_threads);
}
