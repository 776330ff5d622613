#include "plugins-nextgen/common/memory/allocator.h"

#include <algorithm>
#include <bit>

#include "support/log.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

using Request = Allocator::Request;

constexpr size_t kCacheLine = 64;
constexpr size_t kSmallestSlab = 64 * kKiB;
constexpr size_t kLargestCached = size_t{1} << 56;
// Drivers hand out whole pages of up to this size, and pack only smaller allocations into one.
constexpr size_t kLargePage = 2 * kMiB;

// Arrays of one size must fill 95% of a device. So a block may lose one part in this many to its
// alignment, and a slab one part in that many to its last page.
constexpr size_t kBlockBytesPerWastedByte = 64;
constexpr size_t kSlabBytesPerWastedByte = 50;

// The padding goes with the block, since a sliver between two blocks would serve for nothing.
Request padded(Request request) {
  const bool is_small = request.bytes <= Allocator::kLargestSmall;
  const size_t step = is_small ? std::min(request.alignment, kCacheLine) : request.alignment;
  return {align_up(request.bytes, step), request.alignment};
}

// What a slab may lose at its start, because the plugin aligns it no better than to a page.
size_t slack_for(Request request) {
  return request.alignment - std::min<size_t>(request.alignment, GANTRY_MAX_ALIGNMENT);
}

// Small blocks of all sizes fill one another's gaps, so the size of this one hardly matters.
size_t small_slab_bytes(Request request, size_t most) {
  return std::bit_ceil(std::max(request.bytes + slack_for(request), std::min(most, kLargePage)));
}

// The fewest pages that blocks like this one would nearly fill, or else as many blocks as `most`
// bytes hold. A larger slab would save calls, but one block would keep more alive.
size_t large_slab_bytes(Request request, size_t most) {
  const size_t slack = slack_for(request);
  const size_t least = align_up(request.bytes + slack, kLargePage);
  for (size_t bytes = least; bytes <= std::max(most, request.bytes + request.bytes / 8);
       bytes += kLargePage) {
    if (slack + (bytes - slack) % request.bytes <= bytes / kSlabBytesPerWastedByte) {
      return bytes;
    }
  }
  const size_t blocks = std::max<size_t>(most / request.bytes, 1);
  return align_up(blocks * request.bytes + slack, GANTRY_MAX_ALIGNMENT);
}

size_t configured_slab_bytes(Request request, const Allocator::Limits& limits) {
  // A slab that could not be kept while idle would be made anew for every allocation.
  const size_t most = std::max<size_t>(limits.idle_bytes / request.bytes, 1);
  const size_t wanted = std::max<size_t>(limits.blocks_per_slab, kSmallestSlab / request.bytes);
  return std::min(wanted, most) * request.bytes + slack_for(request);
}

Arena::Span span_of(Slab& slab) {
  return {slab.base, slab.base + slab.bytes, &slab};
}

}  // namespace

size_t affordable_alignment(size_t bytes, size_t offset, size_t wanted) {
  size_t alignment = wanted;
  while (bytes > Allocator::kLargestSmall &&
         padding_for(bytes, offset, alignment) > bytes / kBlockBytesPerWastedByte) {
    alignment /= 2;
  }
  return alignment;
}

Allocator::Limits Allocator::Limits::from_settings(const gantry_pool_tuning& plugin) {
  if (plugin.is_given) {
    return {plugin.largest_cached_bytes, plugin.idle_bytes, plugin.blocks_per_slab};
  }
  return {settings().number(Setting::kMemoryManagerThreshold),
          settings().number(Setting::kCacheLimit)};
}

Allocator::Allocator(DeviceHandle& device, gantry_memory_kind kind, Limits limits)
    : device_(device), kind_(kind), limits_(limits) {}

Allocator::~Allocator() {
  for (const auto& [base, slab] : slabs_by_base_) {
    give_back(base);
  }
}

// ---- Allocating ---------------------------------------------------------------------------------

// Null for a size that is not cached.
Arena* Allocator::arena_for(size_t bytes) {
  static_assert(std::tuple_size_v<decltype(arenas_)> ==
                std::bit_width(kLargestCached / kLargestSmall));
  if (bytes > std::min(limits_.largest_cached, kLargestCached)) {
    return nullptr;
  }
  return &arenas_[std::bit_width((bytes - 1) / kLargestSmall)];
}

Result<Allocator::Block> Allocator::allocate(size_t bytes, size_t alignment) {
  Request request = {bytes, alignment};
  Arena* const arena = arena_for(bytes);
  if (arena != nullptr) {
    request = padded(request);
    std::scoped_lock lock(mutex_);
    if (const Arena::Span* hole = arena->find_smallest(request.bytes, alignment)) {
      return take(*hole, request);
    }
  }
  Result<Block> block = allocate_in_new_slab(arena, request);
  if (block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return allocate_in_any_hole({bytes, alignment}, block.status());
  }
  return block;
}

size_t Allocator::largest_pack() const {
  return std::min(limits_.largest_cached, kLargePage);
}

// Whether the arena should fill its holes before it grows, though each hole may cost a copy.
bool Allocator::is_mostly_holes(const Arena& arena) {
  return arena.reserved_bytes() >= std::max(kLargePage, 4 * arena.used_bytes());
}

Result<Allocator::Block> Allocator::allocate_pack(Request all, Request first) {
  if (all.bytes > largest_pack()) {
    return allocate(all.bytes, all.alignment);
  }
  all = {align_up(all.bytes, kPackGranule), std::max(all.alignment, kPackGranule)};
  Arena& arena = arenas_.front();
  auto take_from_largest = [&]() -> Block {
    const Arena::Span* hole = arena.find_largest(first.bytes, first.alignment);
    if (hole == nullptr) {
      return {};
    }
    const size_t room = hole->end - align_up(hole->begin, first.alignment);
    return take(*hole, {std::min(room, all.bytes), first.alignment});
  };

  std::unique_lock lock(mutex_);
  if (const Arena::Span* hole = arena.find_smallest(all.bytes, all.alignment)) {
    return take(*hole, all);
  }
  if (is_mostly_holes(arena)) {
    if (const Block block = take_from_largest(); block.slab != nullptr) {
      return block;
    }
  }
  lock.unlock();
  Result<Block> block = allocate_in_new_slab(&arena, all);
  if (!block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return block;
  }
  lock.lock();
  if (const Block part = take_from_largest(); part.slab != nullptr) {
    return part;
  }
  lock.unlock();
  return allocate(first.bytes, first.alignment);
}

Allocator::Block Allocator::take(const Arena::Span& hole, Request request) {
  Slab& slab = *hole.slab;
  if (slab.used_bytes == 0) {
    idle_bytes_ -= slab.bytes;
    used_slabs_.splice(used_slabs_.end(), idle_slabs_, slab.place);
  }
  slab.used_bytes += request.bytes;
  const uintptr_t begin = align_up(hole.begin, request.alignment);
  slab.arena->take(hole, {begin, begin + request.bytes, &slab});
  return {as_pointer(begin), request.bytes, &slab};
}

// `most` gives way to the request itself.
size_t Allocator::slab_bytes_for(const Arena* arena, Request request, size_t most) const {
  if (arena == nullptr || most == 0) {
    return request.bytes + slack_for(request);
  }
  if (limits_.blocks_per_slab != 0) {
    return configured_slab_bytes(request, limits_);
  }
  return arena == &arenas_.front() ? small_slab_bytes(request, most)
                                   : large_slab_bytes(request, most);
}

Result<Allocator::Block> Allocator::allocate_in_new_slab(Arena* arena, Request request) {
  // An arena at most doubles, so a program that uses little holds little.
  size_t most = kSmallestSlab;
  if (arena != nullptr) {
    std::scoped_lock lock(mutex_);
    most = std::max(most, arena->reserved_bytes());
  }
  size_t bytes = slab_bytes_for(arena, request, most);
  Result<Block> block = try_new_slab(arena, bytes, request);
  if (!block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return block;
  }
  // Several kinds may draw on the same memory.
  trim();
  device_.release_caches();
  for (const size_t least = slab_bytes_for(arena, request, 0);;) {
    const size_t smaller = slab_bytes_for(arena, request, bytes / 2);
    bytes = smaller < bytes ? smaller : least;
    block = try_new_slab(arena, bytes, request);
    if (bytes == least || !block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
      return block;
    }
  }
}

Result<Allocator::Block> Allocator::try_new_slab(Arena* arena, size_t slab_bytes, Request request) {
  GANTRY_TRY(device_.health());
  const size_t alignment =
      arena != nullptr ? GANTRY_MAX_ALIGNMENT : request.alignment - slack_for(request);
  void* base = nullptr;
  GANTRY_TRY(
      device_.check(device_.table().mem_alloc(device_.get(), kind_, slab_bytes, alignment, &base)));
  log(GANTRY_LOG_TRACE, "device {}: alloc {} at {}", device_.number(), slab_bytes, base);

  std::scoped_lock lock(mutex_);
  std::list<Slab>& slabs = arena != nullptr ? idle_slabs_ : used_slabs_;
  const auto place = slabs.insert(slabs.end(), {this, as_address(base), slab_bytes, arena});
  Slab& slab = *place;
  slab.place = place;
  slabs_by_base_.emplace(slab.base, &slab);
  if (arena == nullptr) {
    slab.used_bytes = request.bytes;
    return Block{as_pointer(align_up(slab.base, request.alignment)), request.bytes, &slab};
  }
  idle_bytes_ += slab.bytes;
  arena->add_slab(span_of(slab));
  return take(*arena->find_at(slab.base), request);
}

// The last resort, once the plugin has refused with `cause`.
Result<Allocator::Block> Allocator::allocate_in_any_hole(Request request, const Status& cause) {
  if (request.bytes <= kLargestCached) {
    std::scoped_lock lock(mutex_);
    for (const Arena& arena : arenas_) {
      if (const Arena::Span* hole = arena.find_smallest(request.bytes, request.alignment)) {
        return take(*hole, request);
      }
    }
  }
  return out_of_memory(request.bytes, cause);
}

uint64_t Allocator::free_bytes() const {
  const std::optional<uint64_t> available = device_.available_bytes();
  const uint64_t all = device_.info().memory_bytes;
  std::scoped_lock lock(mutex_);
  if (available) {
    return std::min(all, *available + idle_bytes_);
  }
  uint64_t used = 0;
  for (const Slab& slab : used_slabs_) {
    used += slab.bytes;
  }
  return all - std::min(all, used);
}

Status Allocator::out_of_memory(size_t bytes, const Status& cause) const {
  std::string room;
  if (const auto available =
          kind_ == GANTRY_MEMORY_DEVICE ? device_.available_bytes() : std::nullopt) {
    room = fmt::format(", with {} of {} free", format_size(*available),
                       format_size(device_.info().memory_bytes));
  }
  return error(GANTRY_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate {}{} ({})",
               format_size(bytes), room, cause.message());
}

// ---- Releasing ----------------------------------------------------------------------------------

void Allocator::release(Block block) {
  if (block.slab == nullptr || block.bytes == 0) {
    return;
  }
  Slab& slab = *block.slab;
  std::unique_lock lock(mutex_);
  slab.used_bytes -= block.bytes;
  if (slab.arena != nullptr) {
    slab.arena->put_back({block.begin(), block.end(), &slab});
  }
  if (slab.used_bytes > 0) {
    return;
  }
  if (slab.arena == nullptr) {
    const uintptr_t base = slab.base;
    slabs_by_base_.erase(base);
    used_slabs_.erase(slab.place);
    lock.unlock();
    give_back(base);
    return;
  }
  idle_bytes_ += slab.bytes;
  idle_slabs_.splice(idle_slabs_.end(), used_slabs_, slab.place);
  evict_down_to(limits_.idle_bytes, lock);
}

void Allocator::trim() {
  std::unique_lock lock(mutex_);
  evict_down_to(0, lock);
}

// May unlock, because a vendor's free can wait for the whole device.
void Allocator::evict_down_to(size_t idle_bytes, std::unique_lock<std::mutex>& lock) {
  if (idle_bytes_ <= idle_bytes) {
    return;
  }
  std::list<Slab> evicted;
  while (idle_bytes_ > idle_bytes) {
    Slab& oldest = idle_slabs_.front();
    idle_bytes_ -= oldest.bytes;
    oldest.arena->remove_slab(span_of(oldest));
    slabs_by_base_.erase(oldest.base);
    evicted.splice(evicted.end(), idle_slabs_, oldest.place);
  }
  lock.unlock();
  for (const Slab& slab : evicted) {
    give_back(slab.base);
  }
}

void Allocator::give_back(uintptr_t base) {
  // Work on a lost device never completes, so its memory is never safe to free.
  if (device_.is_lost()) {
    return;
  }
  log(GANTRY_LOG_TRACE, "device {}: free {}", device_.number(), as_pointer(base));
  Status freed = device_.check(device_.table().mem_free(device_.get(), kind_, as_pointer(base)));
  if (!freed.ok()) {
    log(GANTRY_LOG_WARN, "{}: memory at {} could not be freed: {}", device_.describe(),
        as_pointer(base), freed.message());
  }
}

Allocator::Use Allocator::use_of(const void* pointer) const {
  const uintptr_t address = as_address(pointer);
  std::scoped_lock lock(mutex_);
  auto after = slabs_by_base_.upper_bound(address);
  if (after == slabs_by_base_.begin()) {
    return Use::kForeign;
  }
  const Slab& slab = *std::prev(after)->second;
  if (address - slab.base >= slab.bytes) {
    return Use::kForeign;
  }
  const bool is_free = slab.arena != nullptr && slab.arena->find_at(address) != nullptr;
  return is_free ? Use::kFree : Use::kInUse;
}

}  // namespace gantry
