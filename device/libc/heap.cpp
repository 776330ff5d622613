// A bitmap allocator. A small request takes a run of bits within one word, and a large one takes
// whole words. Each thread starts at a place of its own, in a window that widens as it fails, so
// that many can allocate at once. Small windows open from the bottom of the heap and large ones
// from the top, which keeps scattered small blocks from leaving no room for a large one.
#include "device/libc/heap.h"

#include "device/libc/failure.h"

namespace gantry::device {
namespace {

constexpr uint32_t kNoRoom = UINT32_MAX;
constexpr uint64_t kFullWord = ~uint64_t{0};
constexpr uint32_t kFirstWindow = 16;

struct BlockHeader {
  uint64_t bytes;    // as asked for
  uint32_t offset;   // from the start of the allocation to the block
  uint32_t padding;  // allocated beyond `bytes`
};
static_assert(sizeof(BlockHeader) == kGranuleBytes);

uint64_t* heap_word(uint32_t index) {
  return __gantry_device_environment.heap.taken + index;
}

uint32_t heap_words() {
  return __gantry_device_environment.heap.words;
}

uint64_t granules_for(uint64_t bytes) {
  return max<uint64_t>(divide_up(bytes, kGranuleBytes), 1);
}

uint64_t low_bits(uint32_t count) {
  return kFullWord >> (kGranulesPerWord - count);
}

uint32_t scramble(uint32_t value) {
  value = (value ^ (value >> 16)) * 0x45d9f3bU;
  value = (value ^ (value >> 16)) * 0x45d9f3bU;
  return value ^ (value >> 16);
}

// The bits at which `length` clear bits of `taken` begin.
uint64_t free_runs(uint64_t taken, uint32_t length) {
  uint64_t starts = ~taken;
  for (uint32_t known = 1; known < length;) {
    uint32_t step = min(known, length - known);
    starts &= starts >> step;
    known += step;
  }
  return starts;
}

// Whatever claims or searches gives the number of the first granule, or kNoRoom.
uint32_t claim_bits(uint32_t word, uint32_t length) {
  uint64_t taken = atomic_load<Scope::kDevice>(heap_word(word));
  while (uint64_t starts = free_runs(taken, length)) {
    uint32_t start = __builtin_ctzll(starts);
    uint64_t wanted = taken | low_bits(length) << start;
    uint64_t found = atomic_compare_swap<Scope::kDevice>(heap_word(word), taken, wanted);
    if (found == taken) {
      return word * kGranulesPerWord + start;
    }
    taken = found;
  }
  return kNoRoom;
}

void release_words(uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    atomic_store<Scope::kDevice>(heap_word(first + i), uint64_t{0});
  }
}

uint32_t claim_words(uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (atomic_compare_swap<Scope::kDevice>(heap_word(first + i), uint64_t{0}, kFullWord) != 0) {
      release_words(first, i);
      return kNoRoom;
    }
  }
  return first * kGranulesPerWord;
}

// Looks at each word from `lowest` up, beginning `offset` words in.
uint32_t search_for_bits(uint32_t length, uint32_t lowest, uint32_t offset) {
  const uint32_t words = heap_words() - lowest;
  uint32_t first = kNoRoom;
  for (uint32_t i = 0; i < words && first == kNoRoom; ++i) {
    first = claim_bits(lowest + (i + offset) % words, length);
  }
  return first;
}

// Reads each run from its far end, so that a taken word lets the search jump.
uint32_t search_for_words(uint32_t span, uint32_t lowest) {
  uint32_t first = kNoRoom;
  for (uint32_t word = lowest; word + span <= heap_words() && first == kNoRoom;) {
    uint32_t unread = span;
    while (unread > 0 && atomic_load<Scope::kDevice>(heap_word(word + unread - 1)) == 0) {
      --unread;
    }
    first = unread == 0 ? claim_words(word, span) : kNoRoom;
    word += unread == 0 ? span : unread;
  }
  return first;
}

uint32_t claim(uint64_t granules, Placement placement) {
  bool small = granules <= kGranulesPerWord;
  uint32_t span = divide_up(granules, kGranulesPerWord);
  uint32_t lowest = placement == Placement::kAboveReserve ? heap_words() / 3 : 0;
  uint32_t places = placement == Placement::kPacked ? 0 : (heap_words() - lowest) / span;
  uint32_t random = flat_block_in_grid() * kMaxBlockThreads + flat_thread_in_block();

  uint32_t place = 0;
  for (uint32_t window = small ? kFirstWindow : 1; window / 2 < places; window *= 2) {
    random = scramble(random + window);
    place = random % min(window, places);
    uint32_t first = small ? claim_bits(lowest + place, granules)
                           : claim_words(heap_words() - (place + 1) * span, span);
    if (first != kNoRoom) {
      return first;
    }
  }
  return small ? search_for_bits(granules, lowest, place) : search_for_words(span, lowest);
}

BlockHeader& header_of(void* block) {
  return static_cast<BlockHeader*>(block)[-1];
}

}  // namespace

[[gnu::noinline]] void* allocate(uint64_t bytes, Placement placement) {
  if (bytes > heap_words() * kBytesPerHeapWord) {
    return nullptr;
  }
  uint32_t first = claim(granules_for(bytes), placement);
  // The last owner's writes must not land on top of the new one's.
  fence(Scope::kDevice);
  return first == kNoRoom ? nullptr : granule_address(first);
}

[[gnu::noinline]] void* allocate_or_fail(uint64_t bytes) {
  void* address = allocate(bytes);
  if (address == nullptr) {
    fail("the device's heap has no room for a task; raise LIBOMPTARGET_HEAP_SIZE");
  }
  return address;
}

[[gnu::noinline]] void release(void* address, uint64_t bytes) {
  uint64_t granules = granules_for(bytes);
  uint32_t word = granule_number(address) / kGranulesPerWord;
  uint32_t start = granule_number(address) % kGranulesPerWord;
  fence(Scope::kDevice);
  if (granules <= kGranulesPerWord) {
    atomic_and<Scope::kDevice>(heap_word(word), ~(low_bits(granules) << start));
  } else {
    release_words(word, divide_up(granules, kGranulesPerWord));
  }
}

uint32_t granule_number(const void* address) {
  return (static_cast<const char*>(address) - __gantry_device_environment.heap.granules) /
         kGranuleBytes;
}

void* granule_address(uint32_t number) {
  return __gantry_device_environment.heap.granules + number * kGranuleBytes;
}

void* allocate_block(uint64_t bytes, uint64_t alignment) {
  alignment = max(alignment, kGranuleBytes);
  if (bytes > kMaxHeapBytes || alignment > UINT32_MAX) {
    return nullptr;
  }
  auto* start = static_cast<char*>(allocate(bytes + alignment));
  if (start == nullptr) {
    return nullptr;
  }
  uint32_t offset = alignment - (reinterpret_cast<uintptr_t>(start) & (alignment - 1));
  header_of(start + offset) = {bytes, offset, static_cast<uint32_t>(alignment)};
  return start + offset;
}

void* allocate_cleared_block(uint64_t count, uint64_t bytes_each, uint64_t alignment) {
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(count, bytes_each, &bytes)) {
    return nullptr;
  }
  void* block = allocate_block(bytes, alignment);
  if (block != nullptr) {
    __builtin_memset(block, 0, bytes);
  }
  return block;
}

void* resize_block(void* block, uint64_t bytes, uint64_t alignment) {
  if (block == nullptr) {
    return allocate_block(bytes, alignment);
  }
  void* resized = nullptr;
  if (bytes != 0) {
    resized = allocate_block(bytes, max<uint64_t>(alignment, header_of(block).padding));
    if (resized == nullptr) {
      return nullptr;
    }
    __builtin_memcpy(resized, block, min(bytes, header_of(block).bytes));
  }
  release_block(block);
  return resized;
}

[[gnu::noinline]] void release_block(void* block) {
  if (block == nullptr) {
    return;
  }
  uint64_t position = static_cast<char*>(block) - __gantry_device_environment.heap.granules;
  if (position - kGranuleBytes >= heap_words() * kBytesPerHeapWord ||
      position % kGranuleBytes != 0 || header_of(block).offset == 0) {
    fail("a pointer was freed that did not come from the device's heap, or was freed twice");
  }
  BlockHeader header = header_of(block);
  header_of(block).offset = 0;
  release(static_cast<char*>(block) - header.offset, header.bytes + header.padding);
}

}  // namespace gantry::device
