#include "plugins-nextgen/common/copies/stager.h"

#include <algorithm>

#include "plugins-nextgen/common/memory/copy_threads.h"

namespace gantry {
namespace {

constexpr size_t kOwnBufferBytes = 2 * Stager::kReadAheadLimit;
// Copies that share a cache line of coarse-grained memory can lose each other's bytes.
constexpr size_t kSpaceAlignment = 128;

// Small enough that the host's copying overlaps the link's, large enough to hide each submission.
size_t chunk_bytes_for(size_t total) {
  return std::clamp(align_up(total / 8, 64 * kKiB), 256 * kKiB, StagingPool::kBufferBytes);
}

// Calls `visit(host, offset in the chunk, bytes)` for each piece's part of [begin, end).
template <class Visit>
void for_each_part(std::span<const Transfer::Item> pieces, uintptr_t begin, uintptr_t end,
                   Visit visit) {
  for (const Transfer::Item& piece : pieces) {
    if (piece.device >= end) {
      break;
    }
    const uintptr_t first = std::max(piece.device, begin);
    const uintptr_t last = std::min(piece.device + piece.bytes, end);
    if (first < last) {
      visit(as_pointer(piece.host + (first - piece.device)), first - begin, last - first);
    }
  }
}

}  // namespace

Result<Stager::Space> Stager::reserve(size_t bytes) {
  if (bytes > kOwnBufferBytes - own_used_) {
    GANTRY_ASSIGN(StagingPool::Loan loan, pool_.take(queue_));
    std::byte* data = loan.data();
    return Space{data, std::move(loan), GANTRY_WORK_HOST_WAITS};
  }
  if (own_buffer_.address == nullptr) {
    GANTRY_ASSIGN(own_buffer_, pinned_.allocate(kOwnBufferBytes, GANTRY_MAX_ALIGNMENT));
  }
  std::byte* data = static_cast<std::byte*>(own_buffer_.address) + own_used_;
  own_used_ += align_up(bytes, kSpaceAlignment);
  return Space{data};
}

Status Stager::submit(gantry_direction direction, std::byte* staged, uintptr_t device, size_t bytes,
                      uint32_t work_flags) {
  const bool upload = direction == GANTRY_HOST_TO_DEVICE;
  const gantry_copy copy = {direction, upload ? as_pointer(device) : staged,
                            upload ? staged : as_pointer(device), bytes};
  return queue_.copy(copy, work_flags);
}

Status Stager::move(gantry_direction direction, std::span<const Transfer::Item> pieces,
                    uintptr_t device_end, uint32_t work_flags) {
  uintptr_t begin = pieces.front().device;
  const size_t chunk_bytes = chunk_bytes_for(device_end - begin);
  while (begin < device_end) {
    const uintptr_t end = std::min(begin + chunk_bytes, device_end);
    GANTRY_ASSIGN(Space space, reserve(end - begin));
    if (direction == GANTRY_HOST_TO_DEVICE) {
      for_each_part(pieces, begin, end, [&](void* host, size_t offset, size_t bytes) {
        parallel_memcpy(device_.info(), direction, space.data + offset, host, bytes);
      });
    }
    GANTRY_TRY(submit(direction, space.data, begin, end - begin,
                      space.work_flags | (end == device_end ? work_flags : 0)));
    if (direction == GANTRY_DEVICE_TO_HOST) {
      for_each_part(pieces, begin, end, [&](void* host, size_t offset, size_t bytes) {
        queue_.then({host, space.data + offset, bytes});
      });
    }
    while (!pieces.empty() && pieces.front().device + pieces.front().bytes <= end) {
      pieces = pieces.subspan(1);
    }
    begin = end;
  }
  return {};
}

Status Stager::move_rect(gantry_direction direction, const Transfer::Rect& rect) {
  const size_t chunk_rows = chunk_bytes_for(rect.rows * rect.row_bytes) / rect.row_bytes;
  if (chunk_rows < 2) {
    return {GANTRY_ERROR_UNSUPPORTED, "the rows are too long to stage together"};
  }
  for (size_t row = 0; row < rect.rows; row += chunk_rows) {
    const size_t rows = std::min(chunk_rows, rect.rows - row);
    void* const to = as_pointer(rect.to + row * rect.to_pitch);
    const uintptr_t from = rect.from + row * rect.from_pitch;
    GANTRY_ASSIGN(Space space, reserve(rows * rect.row_bytes));
    gantry_copy_rect copy = {
        {direction, to, as_pointer(from), rect.row_bytes}, rows, rect.to_pitch, rect.from_pitch};
    if (direction == GANTRY_HOST_TO_DEVICE) {
      for (size_t i = 0; i < rows; ++i) {
        std::memcpy(space.data + i * rect.row_bytes, as_pointer(from + i * rect.from_pitch),
                    rect.row_bytes);
      }
      copy.row.from = space.data;
      copy.from_pitch = rect.row_bytes;
    } else {
      copy.row.to = space.data;
      copy.to_pitch = rect.row_bytes;
    }
    GANTRY_TRY(queue_.submit(device_.table().copy_rect, space.work_flags, &copy));
    if (direction == GANTRY_DEVICE_TO_HOST) {
      queue_.then({to, space.data, rect.row_bytes, rows, rect.to_pitch});
    }
  }
  return {};
}

bool Stager::has_room_for(size_t copies, size_t bytes) const {
  // Copies that travel together take the gaps between them along.
  return bytes == 0 || own_used_ + bytes + copies * Transfer::kLargestBridgedGap <= kOwnBufferBytes;
}

Status Stager::read_ahead(uintptr_t device, size_t bytes) {
  // A pool's buffer could be lent again before the download.
  if (bytes > kOwnBufferBytes - own_used_) {
    return {};
  }
  GANTRY_ASSIGN(Space space, reserve(bytes));
  GANTRY_TRY(submit(GANTRY_DEVICE_TO_HOST, space.data, device, bytes, GANTRY_WORK_HOST_WAITS));
  mirror_ = {device, bytes, space.data};
  return {};
}

void Stager::move_through_mirror(gantry_direction direction, const Transfer::Item& piece) {
  std::byte* mirrored = mirror_.data + (piece.device - mirror_.device);
  if (direction == GANTRY_HOST_TO_DEVICE) {
    std::memcpy(mirrored, as_pointer(piece.host), piece.bytes);
  } else {
    queue_.then({as_pointer(piece.host), mirrored, piece.bytes});
  }
}

}  // namespace gantry
