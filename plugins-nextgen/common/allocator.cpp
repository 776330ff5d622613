#include "plugins-nextgen/common/allocator.h"

#include <algorithm>
#include <bit>

#include "support/log.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

constexpr size_t kSmallestBlock = 16;
constexpr size_t kLargestSharedBlock = 64 * kKiB;
constexpr size_t kLargestBlock = size_t{1} << 56;
constexpr size_t kStepsPerDoubling = 4;

struct SizeClass {
  size_t index;
  size_t block_bytes;
};

// Small classes are powers of two, which aligns each block to its size. Large ones take finer
// steps, to waste at most a fifth.
SizeClass classify(size_t bytes) {
  const size_t ceiling = std::bit_ceil(std::max(bytes, kSmallestBlock));
  const size_t first_index = std::countr_zero(ceiling) * kStepsPerDoubling;
  if (ceiling <= kLargestSharedBlock) {
    return {first_index, ceiling};
  }
  const size_t step = ceiling / 2 / kStepsPerDoubling;
  const size_t block_bytes = align_up(bytes, step);
  return {first_index + (ceiling - block_bytes) / step, block_bytes};
}

uint32_t blocks_per_slab(size_t block_bytes, const Allocator::Limits& limits) {
  if (limits.blocks_per_slab != 0) {
    // A slab that could not be kept while idle would be made anew for every allocation.
    const size_t most = std::clamp<size_t>(limits.idle_bytes / block_bytes, 1, UINT16_MAX);
    return std::min(std::max<size_t>(limits.blocks_per_slab, 64 * kKiB / block_bytes), most);
  }
  if (block_bytes > kLargestSharedBlock) {
    return 1;
  }
  return std::clamp(block_bytes * 256, 64 * kKiB, kMiB) / block_bytes;
}

}  // namespace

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
  for (const auto& [base, slab] : slabs_) {
    give_back(base);
  }
}

Result<Allocator::Block> Allocator::allocate(size_t bytes, size_t alignment) {
  const Slab exact = {.block_bytes = bytes, .size_class = kUncached, .capacity = 1};
  Slab shape = exact;
  if (bytes <= std::min(limits_.largest_cached, kLargestBlock)) {
    const auto [index, block_bytes] = classify(std::max(bytes, alignment));
    std::scoped_lock lock(mutex_);
    if (index < with_room_.size() && !with_room_[index].empty()) {
      return take_block(*with_room_[index].back());
    }
    shape = {0, block_bytes, index, blocks_per_slab(block_bytes, limits_)};
  }

  const bool cached = shape.size_class != kUncached;
  Result<Block> block = allocate_in_new_slab(shape, cached ? GANTRY_MAX_ALIGNMENT : alignment);
  if (!block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return block;
  }
  // Several kinds may draw on the same memory.
  trim();
  device_.release_caches();
  block = allocate_in_new_slab(exact, alignment);
  if (block.status().is(GANTRY_ERROR_OUT_OF_MEMORY)) {
    return out_of_memory(bytes, block.status());
  }
  return block;
}

Result<Allocator::Block> Allocator::allocate_in_new_slab(Slab shape, size_t alignment) {
  GANTRY_TRY(device_.health());
  void* base = nullptr;
  GANTRY_TRY(device_.check(
      device_.table().mem_alloc(device_.get(), kind_, shape.bytes(), alignment, &base)));
  log(GANTRY_LOG_TRACE, "device {}: alloc {} at {}", device_.number(), shape.bytes(), base);
  shape.base = as_address(base);

  std::scoped_lock lock(mutex_);
  Slab& slab = slabs_.emplace(shape.base, shape).first->second;
  if (slab.size_class == kUncached) {
    slab.carved = 1;
    return Block{base, &slab};
  }
  with_room_.resize(std::max(with_room_.size(), slab.size_class + 1));
  with_room_[slab.size_class].push_back(&slab);
  idle_bytes_ += slab.bytes();
  return take_block(slab);
}

// `slab` is the last of its class's list.
Allocator::Block Allocator::take_block(Slab& slab) {
  if (slab.in_use() == 0) {
    idle_bytes_ -= slab.bytes();
  }
  size_t index = slab.carved;
  if (slab.freed.empty()) {
    ++slab.carved;
  } else {
    index = slab.freed.back();
    slab.freed.pop_back();
  }
  if (slab.in_use() == slab.capacity) {
    with_room_[slab.size_class].pop_back();
  }
  return {as_pointer(slab.base + index * slab.block_bytes), &slab};
}

Status Allocator::out_of_memory(size_t bytes, const Status& cause) const {
  std::string room;
  uint64_t available = 0;
  if (kind_ == GANTRY_MEMORY_DEVICE && device_.table().mem_available != nullptr &&
      device_.check(device_.table().mem_available(device_.get(), &available)).ok()) {
    room = fmt::format(", with {} of {} free", format_size(available),
                       format_size(device_.info().memory_bytes));
  }
  return error(GANTRY_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate {}{} ({})",
               format_size(bytes), room, cause.message());
}

void Allocator::release(Block block) {
  if (block.slab == nullptr) {
    return;
  }
  Slab& slab = *block.slab;
  std::unique_lock lock(mutex_);
  if (slab.size_class == kUncached) {
    slabs_.erase(as_address(block.address));
    lock.unlock();
    give_back(as_address(block.address));
    return;
  }
  if (slab.in_use() == slab.capacity) {
    with_room_[slab.size_class].push_back(&slab);
  }
  slab.freed.push_back((as_address(block.address) - slab.base) / slab.block_bytes);
  if (slab.in_use() == 0) {
    slab.idle_since = ++clock_;
    idle_bytes_ += slab.bytes();
    evict_down_to(limits_.idle_bytes, lock);
  }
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
  std::vector<Slab*> idle;
  for (const std::vector<Slab*>& slabs : with_room_) {
    std::ranges::copy_if(slabs, std::back_inserter(idle),
                         [](const Slab* slab) { return slab->in_use() == 0; });
  }
  std::ranges::sort(idle, std::greater(), &Slab::idle_since);
  std::vector<uintptr_t> evicted;
  for (; idle_bytes_ > idle_bytes; idle.pop_back()) {
    Slab* oldest = idle.back();
    idle_bytes_ -= oldest->bytes();
    std::erase(with_room_[oldest->size_class], oldest);
    evicted.push_back(oldest->base);
    slabs_.erase(evicted.back());
  }
  lock.unlock();
  for (uintptr_t base : evicted) {
    give_back(base);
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

Allocator::Use Allocator::use_of(const void* address) const {
  std::scoped_lock lock(mutex_);
  auto after = slabs_.upper_bound(as_address(address));
  if (after == slabs_.begin()) {
    return Use::kForeign;
  }
  const Slab& slab = std::prev(after)->second;
  const size_t index = (as_address(address) - slab.base) / slab.block_bytes;
  if (index >= slab.capacity) {
    return Use::kForeign;
  }
  const bool freed = std::ranges::find(slab.freed, index) != slab.freed.end();
  return index >= slab.carved || freed ? Use::kFree : Use::kInUse;
}

}  // namespace gantry
