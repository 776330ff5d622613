// HIP's calls on __device__, __constant__ and __managed__ variables.
#include "hip/copies.h"
#include "hip/registry.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

hipError_t find_current(const void* symbol, Variable& variable) {
  HIP_TRY(check_device(this_thread.device));
  return find_variable(symbol, this_thread.device, variable);
}

// `other` is the side that is not the variable.
hipError_t copy_symbol(bool writes, const void* symbol, void* other, size_t bytes, size_t offset,
                       hipMemcpyKind kind, hipStream_t given, uint32_t wait) {
  Stream stream{};
  Variable variable{};
  HIP_TRY(find_stream(given, stream));
  HIP_TRY(find_variable(symbol, stream.device, variable));
  HIP_TRY(require(offset <= variable.bytes && bytes <= variable.bytes - offset));
  HIP_TRY(require(kind != hipMemcpyHostToHost, hipErrorInvalidMemcpyDirection));
  const hipMemcpyKind usual = writes ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost;
  kind = kind == hipMemcpyDefault ? usual : kind;
  variable.copies.resize(writes ? variable.copies.size() : 1);
  for (void* start : variable.copies) {
    void* const place = static_cast<std::byte*>(start) + offset;
    HIP_TRY(copy(writes ? place : other, writes ? other : place, {bytes, 1}, kind, given, wait));
  }
  return hipSuccess;
}

}  // namespace

GANTRY_HIP_EXPORT hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return call([&] {
    Variable variable{};
    HIP_TRY(require(address != nullptr));
    HIP_TRY(find_current(symbol, variable));
    if (variable.copies.size() > 1) {
      print_error(
          "hipGetSymbolAddress: several files define this __constant__ variable, and each has its "
          "own copy; compile them with -fgpu-rdc, or use hipMemcpyToSymbol");
      return hipErrorNotSupported;
    }
    *address = variable.copies.front();
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&] {
    Variable variable{};
    HIP_TRY(require(bytes != nullptr));
    HIP_TRY(find_current(symbol, variable));
    *bytes = variable.bytes;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                                               size_t offset, hipMemcpyKind kind) {
  return call([&] {
    return copy_symbol(true, symbol, const_cast<void*>(from), bytes, offset, kind, nullptr,
                       kSynchronous);
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from,
                                                    size_t bytes, size_t offset, hipMemcpyKind kind,
                                                    hipStream_t stream) {
  return call([&] {
    return copy_symbol(true, symbol, const_cast<void*>(from), bytes, offset, kind, stream, 0);
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes,
                                                 size_t offset, hipMemcpyKind kind) {
  return call(
      [&] { return copy_symbol(false, symbol, to, bytes, offset, kind, nullptr, kSynchronous); });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes,
                                                      size_t offset, hipMemcpyKind kind,
                                                      hipStream_t stream) {
  return call([&] { return copy_symbol(false, symbol, to, bytes, offset, kind, stream, 0); });
}

}  // namespace gantry::hip
