#include "libomptarget/mapping/placement.h"

#include <bit>

#include "libomptarget/base/report.h"

namespace gantry {
namespace {

constexpr size_t kLargestPacked = 32 * kKiB;
constexpr size_t kCacheLine = 64;
constexpr size_t kGpuTransaction = 128;

// The compiler does not say how a type is aligned. The host's address bounds that, and so does the
// size, so the device's copy of the base gets all the alignment that is left.
size_t alignment_of(const Placement& placement) {
  const size_t bytes = placement.host.bytes();
  // More than a page costs padding, which would push a large array into the next size class.
  const size_t limit = bytes <= kMiB ? 64 * kKiB : GANTRY_MAX_ALIGNMENT;
  const size_t by_size = std::max(std::bit_ceil(std::min(bytes, limit)), kCacheLine);
  const size_t of_type = size_t{1} << std::countr_zero(placement.base | by_size);
  // A declaration can ask for more than the size, as in `alignas(256) int flag`.
  const size_t of_variable =
      size_t{1} << std::countr_zero(placement.base | placement.host.begin | GANTRY_MAX_ALIGNMENT);
  const size_t alignment = std::max(of_type, of_variable);
  return bytes >= 4 * kGpuTransaction ? std::max(alignment, kGpuTransaction) : alignment;
}

// The first address from `start` on that puts the base on its alignment.
uintptr_t position_from(uintptr_t start, const Placement& placement) {
  const uintptr_t offset = placement.host.begin - placement.base;
  return align_up(start - offset, alignment_of(placement)) + offset;
}

bool is_packed(const Placement& placement) {
  return placement.host.bytes() <= kLargestPacked &&
         alignment_of(placement) <= GANTRY_MAX_ALIGNMENT;
}

Status place_alone(Placement& placement, Allocator& allocator, MappingTable& table) {
  const size_t alignment = alignment_of(placement);
  const size_t slack = alignment > GANTRY_MAX_ALIGNMENT ? alignment : position_from(0, placement);
  Result<Allocator::Block> block = allocator.allocate(
      placement.host.bytes() + slack, std::min<size_t>(alignment, GANTRY_MAX_ALIGNMENT));
  if (!block.ok()) {
    return block.status().within(describe_variable(placement.name, placement.host));
  }
  placement.storage = table.adopt(*block);
  placement.device = position_from(as_address(block->address), placement);
  return {};
}

Result<Pack> place_packed(std::span<Placement> placements, AddressRange offered,
                          Allocator& allocator, MappingTable& table) {
  constexpr uint64_t kBoth = abi::kTo | abi::kFrom;
  size_t bytes = 0;
  size_t alignment = 1;
  AddressRange returning;
  const Placement* first = nullptr;
  for (uint64_t motion : {uint64_t{abi::kTo}, kBoth, uint64_t{abi::kFrom}, uint64_t{0}}) {
    for (Placement& placement : placements) {
      if ((placement.flags & kBoth) != motion || placement.storage != nullptr) {
        continue;
      }
      first = first != nullptr ? first : &placement;
      placement.device = position_from(bytes, placement);
      bytes = placement.device + placement.host.bytes();
      alignment = std::max(alignment, alignment_of(placement));
      if ((motion & abi::kFrom) != 0) {
        returning = {returning.bytes() > 0 ? returning.begin : placement.device, bytes};
      }
    }
  }
  if (first == nullptr) {
    return Pack();
  }
  const bool in_place = bytes < offered.bytes();
  Result<Allocator::Block> block = in_place
                                       ? Allocator::Block{as_pointer(offered.begin)}
                                       : allocator.allocate(std::max<size_t>(bytes, 1), alignment);
  if (!block.ok()) {
    return block.status().within(describe_variable(first->name, first->host));
  }
  const uintptr_t start = as_address(block->address);
  Storage* storage = table.adopt(*block);
  for (Placement& placement : placements) {
    if (placement.storage == nullptr) {
      placement.storage = storage;
      placement.device += start;
    }
  }
  return Pack{bytes, in_place, AddressRange::of(start + returning.begin, returning.bytes())};
}

Result<Pack> place_all(std::span<Placement> placements, AddressRange offered, Allocator& allocator,
                       MappingTable& table) {
  for (Placement& placement : placements) {
    if (!is_packed(placement)) {
      GANTRY_TRY(place_alone(placement, allocator, table));
    }
  }
  return place_packed(placements, offered, allocator, table);
}

}  // namespace

Result<Pack> place(std::span<Placement> placements, AddressRange offered, Allocator& allocator,
                   MappingTable& table) {
  Result<Pack> pack = place_all(placements, offered, allocator, table);
  if (!pack.ok()) {
    for (const Placement& placement : placements) {
      if (placement.storage != nullptr) {
        allocator.release(table.disown(*placement.storage));
      }
    }
  }
  return pack;
}

}  // namespace gantry
