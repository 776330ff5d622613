// gantry.h: copies and fills on streams.
#include "runtime/api/call.h"
#include "runtime/objects/stream_copies.h"
#include "runtime/objects/user_memory.h"

namespace gantry {
namespace {

Status check_side(Device& device, const char* name, AddressRange range, bool is_on_device) {
  GANTRY_TRY(require(as_pointer(range.begin), name));
  if (range.end < range.begin) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "`{}` runs past the end of memory", name);
  }
  return is_on_device ? UserMemory::of(&device).check(range).within(fmt::format("`{}`", name))
                      : Status();
}

// The flags say which sides must be the device's.
gantry_error_code copy(const char* name, gantry_stream_handle stream, uint32_t flags, void* to,
                       const void* from, size_t bytes) {
  return stream_call(name, stream, [&](UserStream& found) -> Status {
    if (bytes == 0) {
      return {};
    }
    Device& device = found.device();
    const AddressRange written = AddressRange::of(as_address(to), bytes);
    const AddressRange read = AddressRange::of(as_address(from), bytes);
    GANTRY_TRY(device.handle().health());
    GANTRY_TRY(check_side(device, "to", written, (flags & GANTRY_TRANSFER_TO_DEVICE) != 0));
    GANTRY_TRY(check_side(device, "from", read, (flags & GANTRY_TRANSFER_FROM_DEVICE) != 0));
    if (written.overlaps(read)) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "`to` and `from` overlap"};
    }
    return copy_on_stream(found, name, {written.begin, read.begin, bytes, 1, bytes, bytes}, flags);
  });
}

// Runs `use(stream, rect)` unless there is nothing to do.
template <class Use>
gantry_error_code with_rows(const char* name, gantry_stream_handle stream, void* to,
                            const void* from, const gantry_rows* rows, Use use) {
  return stream_call(name, stream, [&](UserStream& found) -> Status {
    GANTRY_TRY(require(rows, "rows"));
    const auto [bytes, count, to_pitch, from_pitch] = *rows;
    if (bytes == 0 || count == 0) {
      return {};
    }
    return use(found, {as_address(to), as_address(from), bytes, count, count > 1 ? to_pitch : bytes,
                       count > 1 ? from_pitch : bytes});
  });
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_upload(gantry_stream_handle stream, void* to,
                                                     const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_TRANSFER_TO_DEVICE, to, from, bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_download(gantry_stream_handle stream, void* to,
                                                       const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_TRANSFER_FROM_DEVICE, to, from, bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_copy(gantry_stream_handle stream, void* to,
                                                   const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_TRANSFER_TO_DEVICE | GANTRY_TRANSFER_FROM_DEVICE, to, from,
              bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_transfer(gantry_stream_handle stream, void* to,
                                                       const void* from, const gantry_rows* rows,
                                                       uint32_t transfer_flags) {
  const char* const name = __func__;
  return with_rows(name, stream, to, from, rows, [&](UserStream& on, const Transfer::Rect& rect) {
    return copy_on_stream(on, name, rect, transfer_flags);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_fill(gantry_stream_handle stream, void* to,
                                                   uint8_t value, const gantry_rows* rows,
                                                   uint32_t transfer_flags) {
  const char* const name = __func__;
  return with_rows(name, stream, to, nullptr, rows,
                   [&](UserStream& on, const Transfer::Rect& rect) {
                     return fill_on_stream(on, name, rect, value, transfer_flags);
                   });
}

GANTRY_EXPORT gantry_error_code gantry_stream_prefetch(gantry_stream_handle stream,
                                                       const void* address, size_t bytes,
                                                       bool to_host) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    const AddressRange range = AddressRange::of(as_address(address), bytes);
    GANTRY_TRY(found.device().handle().health());
    GANTRY_TRY(check_side(found.device(), "address", range, false));
    return bytes > 0 ? prefetch_on_stream(found, range, to_host) : Status();
  });
}

}  // namespace gantry
