#include "hip/copies.h"

#include <algorithm>
#include <iterator>

#include "hip/streams.h"

namespace gantry::hip {
namespace {

hipError_t fill(void* to, int value, const gantry_rows& rows, hipStream_t given, uint32_t wait) {
  Stream stream{};
  HIP_TRY(require(rows.count <= 1 || rows.to_pitch >= rows.bytes, hipErrorInvalidPitchValue));
  HIP_TRY(find_stream(given, stream));
  return as_hip(gantry_stream_fill(stream.handle, to, static_cast<uint8_t>(value), &rows, wait));
}

// The addresses say whose the memory is.
hipError_t copy_between(void* to, int to_device, const void* from, int from_device, size_t bytes,
                        hipStream_t stream, uint32_t wait) {
  HIP_TRY(check_device(to_device));
  HIP_TRY(check_device(from_device));
  return copy(to, from, {bytes, 1}, hipMemcpyDeviceToDevice, stream, wait);
}

}  // namespace

hipError_t copy(void* to, const void* from, const gantry_rows& rows, hipMemcpyKind kind,
                hipStream_t given, uint32_t wait) {
  constexpr uint32_t kSides[] = {0, GANTRY_TRANSFER_TO_DEVICE, GANTRY_TRANSFER_FROM_DEVICE,
                                 GANTRY_TRANSFER_TO_DEVICE | GANTRY_TRANSFER_FROM_DEVICE, 0};
  const auto direction = static_cast<unsigned>(kind);
  HIP_TRY(require(direction < std::size(kSides), hipErrorInvalidMemcpyDirection));
  HIP_TRY(require(rows.count <= 1 || std::min(rows.to_pitch, rows.from_pitch) >= rows.bytes,
                  hipErrorInvalidPitchValue));
  Stream stream{};
  HIP_TRY(find_stream(given, stream));
  return as_hip(gantry_stream_transfer(stream.handle, to, from, &rows, kSides[direction] | wait));
}

GANTRY_HIP_EXPORT hipError_t hipMemcpy(void* to, const void* from, size_t bytes,
                                       hipMemcpyKind kind) {
  return call([&] { return copy(to, from, {bytes, 1}, kind, nullptr, kSynchronous); });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes,
                                            hipMemcpyKind kind, hipStream_t stream) {
  return call([&] { return copy(to, from, {bytes, 1}, kind, stream, 0); });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes,
                                                 hipMemcpyKind kind, hipStream_t stream) {
  HIP_TRY(hipMemcpyAsync(to, from, bytes, kind, stream));
  return hipStreamSynchronize(stream);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from,
                                         size_t from_pitch, size_t width, size_t height,
                                         hipMemcpyKind kind) {
  return call([&] {
    return copy(to, from, {width, height, to_pitch, from_pitch}, kind, nullptr, kSynchronous);
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from,
                                              size_t from_pitch, size_t width, size_t height,
                                              hipMemcpyKind kind, hipStream_t stream) {
  return call(
      [&] { return copy(to, from, {width, height, to_pitch, from_pitch}, kind, stream, 0); });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t bytes,
                                                hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes,
                                                hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                                                size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyPeer(void* to, int to_device, const void* from,
                                           int from_device, size_t bytes) {
  return call(
      [&] { return copy_between(to, to_device, from, from_device, bytes, nullptr, kSynchronous); });
}

GANTRY_HIP_EXPORT hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from,
                                                int from_device, size_t bytes, hipStream_t stream) {
  return call([&] { return copy_between(to, to_device, from, from_device, bytes, stream, 0); });
}

GANTRY_HIP_EXPORT hipError_t hipMemset(void* to, int value, size_t bytes) {
  return call([&] { return fill(to, value, {bytes, 1}, nullptr, kSynchronous); });
}

GANTRY_HIP_EXPORT hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return call([&] { return fill(to, value, {bytes, 1}, stream, 0); });
}

GANTRY_HIP_EXPORT hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t bytes) {
  return hipMemset(to, value, bytes);
}

GANTRY_HIP_EXPORT hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width,
                                         size_t height) {
  return call([&] { return fill(to, value, {width, height, pitch}, nullptr, kSynchronous); });
}

GANTRY_HIP_EXPORT hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width,
                                              size_t height, hipStream_t stream) {
  return call([&] { return fill(to, value, {width, height, pitch}, stream, 0); });
}

}  // namespace gantry::hip
