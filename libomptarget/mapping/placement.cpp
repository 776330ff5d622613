#include "libomptarget/mapping/placement.h"

#include <array>
#include <bit>

#include "libomptarget/abi/source_names.h"

namespace gantry {
namespace {

using Request = Allocator::Request;

constexpr size_t kCacheLine = 64;
constexpr size_t kGpuTransaction = 128;
// A host address cannot tell a declared alignment from an accident. Declarations are few, so this
// much goes to alignments that would waste too much of the device if every array had them.
constexpr size_t kMostExcessPadding = 2 * kMiB;

// The compiler does not say how a type is aligned. The host's address bounds that, and so does the
// size, so the device's copy of the base gets all the alignment that is left.
size_t alignment_of(const Placement& placement) {
  const size_t bytes = placement.host.bytes();
  const size_t limit = bytes <= kMiB ? Allocator::kLargestAlignment : GANTRY_MAX_ALIGNMENT;
  const size_t by_size = std::max(std::bit_ceil(std::min(bytes, limit)), kCacheLine);
  const size_t of_type = size_t{1} << std::countr_zero(placement.base | by_size);
  // A declaration can ask for more than the size, as in `alignas(256) int flag`.
  const size_t of_variable =
      size_t{1} << std::countr_zero(placement.base | placement.host.begin | GANTRY_MAX_ALIGNMENT);
  const size_t alignment = std::max(of_type, of_variable);
  return bytes >= 4 * kGpuTransaction ? std::max(alignment, kGpuTransaction) : alignment;
}

uintptr_t offset_of(const Placement& placement) {
  return placement.host.begin - placement.base;
}

// The first address from `start` on that puts the base on its alignment.
uintptr_t position_from(uintptr_t start, const Placement& placement) {
  return align_up(start - offset_of(placement), placement.alignment) + offset_of(placement);
}

// Even an empty private copy has an address of its own.
uintptr_t end_from(uintptr_t start, const Placement& placement) {
  return position_from(start, placement) + std::max<size_t>(placement.host.bytes(), 1);
}

Request request_for(const Placement& placement) {
  return {end_from(0, placement), placement.alignment};
}

bool is_packed(const Placement& placement) {
  return is_small(placement) && placement.alignment <= GANTRY_MAX_ALIGNMENT;
}

Status place_alone(Placement& placement, Allocator& allocator, MappingTable& table) {
  const size_t bytes = placement.host.bytes();
  const size_t affordable = affordable_alignment(bytes, offset_of(placement), placement.alignment);
  size_t excess = 0;
  if (affordable < placement.alignment) {
    excess = padding_for(bytes, offset_of(placement), placement.alignment);
    if (table.excess_padding() + excess > kMostExcessPadding) {
      placement.alignment = affordable;
      excess = 0;
    }
  }
  const Request request = request_for(placement);
  Result<Allocator::Block> block = allocator.allocate(request.bytes, request.alignment);
  if (!block.ok()) {
    return block.status().within(describe_variable(placement.name, placement.host));
  }
  placement.storage =
      table.adopt({*block, table.new_allocation_tag(), static_cast<uint32_t>(excess)});
  placement.device = position_from(block->begin(), placement);
  return {};
}

// Links the small things in the order to, tofrom, from and neither, and gives the first.
Placement* order_pack(std::span<Placement> placements) {
  static_assert(abi::kTo == 1 && abi::kFrom == 2);
  constexpr std::array<size_t, 4> kRunOfMotion = {3, 0, 2, 1};
  std::array<Placement*, 4> firsts{};
  std::array<Placement**, 4> ends = {&firsts[0], &firsts[1], &firsts[2], &firsts[3]};
  for (Placement& placement : placements) {
    if (placement.storage == nullptr) {
      Placement**& end = ends[kRunOfMotion[placement.flags & (abi::kTo | abi::kFrom)]];
      *end = &placement;
      end = &placement.next_in_pack;
    }
  }
  Placement* first = nullptr;
  for (size_t run = firsts.size(); run-- > 0;) {
    *ends[run] = first;
    first = firsts[run];
  }
  return first;
}

// For `first`, and as many of those after it as `most` bytes hold.
Request measure(const Placement& first, size_t most) {
  Request all = request_for(first);
  for (const Placement* next = first.next_in_pack; next != nullptr; next = next->next_in_pack) {
    const size_t end = end_from(all.bytes, *next);
    if (end > most) {
      break;
    }
    all = {end, std::max(all.alignment, next->alignment)};
  }
  return all;
}

// Places all that fit from `next` on, and advances it. Gives the rest of the block. Each takes the
// padding before it, so that nothing else can come to lie where the pack's upload writes.
Allocator::Block fill(Allocator::Block block, Placement*& next, MappingTable& table, Pack& pack) {
  const void* const tag = table.new_allocation_tag();
  uintptr_t start = block.begin();
  AddressRange returning;
  for (; next != nullptr; next = next->next_in_pack) {
    const uintptr_t end = end_from(start, *next);
    if (end > block.end()) {
      break;
    }
    const bool takes_sliver =
        next->next_in_pack == nullptr && block.end() - end < Allocator::kPackGranule;
    const uintptr_t owned_end = takes_sliver ? block.end() : end;
    next->device = position_from(start, *next);
    next->storage = table.adopt({block.part(start, owned_end), tag});
    if ((next->flags & abi::kFrom) != 0) {
      returning = {returning.bytes() > 0 ? returning.begin : next->device, end};
    }
    start = owned_end;
  }
  if (pack.first_part.bytes() == 0) {
    pack.first_part = {block.begin(), start};
  }
  pack.returning = pack.returning.bytes() > 0 ? pack.returning : returning;
  return block.part(start, block.end());
}

Result<Pack> place_packed(Placement* next, Allocator& allocator, MappingTable& table) {
  Pack pack;
  for (Request all = {}; next != nullptr;) {
    // Measuring anew after each small hole would take quadratic time.
    const Request first = request_for(*next);
    if (all.bytes < first.bytes || all.alignment < first.alignment) {
      all = measure(*next, allocator.largest_pack());
    }
    Result<Allocator::Block> block = allocator.allocate_pack(all, first);
    if (!block.ok()) {
      return block.status().within(describe_variable(next->name, next->host));
    }
    const Allocator::Block rest = fill(*block, next, table, pack);
    all.bytes -= std::min(all.bytes, block->bytes - rest.bytes);
    allocator.release(rest);
  }
  return pack;
}

Result<Pack> place_all(std::span<Placement> placements, Allocator& allocator, Allocator& for_pack,
                       MappingTable& table) {
  for (Placement& placement : placements) {
    placement.alignment = alignment_of(placement);
    if (!is_packed(placement)) {
      GANTRY_TRY(place_alone(placement, allocator, table));
    }
  }
  return place_packed(order_pack(placements), for_pack, table);
}

}  // namespace

bool is_small(const Placement& placement) {
  return placement.host.bytes() <= Allocator::kLargestSmall;
}

Result<Pack> assign_storage(std::span<Placement> placements, Allocator& allocator,
                            Allocator& for_pack, MappingTable& table) {
  Result<Pack> pack = place_all(placements, allocator, for_pack, table);
  if (!pack.ok()) {
    for (const Placement& placement : placements) {
      if (placement.storage != nullptr) {
        release_block(table.disown(*placement.storage));
      }
    }
  }
  return pack;
}

}  // namespace gantry
