#include "simulators/hsa/isa/global_memory.h"

#include <algorithm>

namespace gantry::sim::hsa {

bool GlobalMemory::load_block(uint64_t address, void* values, size_t size) {
  const Translation& cached = translation_for(address);
  if (!cached.holds(address, size)) {
    return false;
  }
  mark_range(address, size, Access::kRead);
  std::memcpy(values, cached.locate(address), size);
  return true;
}

bool GlobalMemory::store_block(uint64_t address, const void* values, size_t size) {
  const Translation& cached = translation_for(address);
  if (!cached.holds(address, size) || !cached.mapping.writable) {
    return false;
  }
  if (std::memcmp(cached.locate(address), values, size) != 0) {
    mark_range(address, size, Access::kWrite);
    std::memcpy(cached.locate(address), values, size);
  }
  return true;
}

std::byte* GlobalMemory::locate_for_atomic(uint64_t address, size_t size) {
  Mapping mapping = translate_and_cache(address, size, Access::kWrite);
  synchronizes_ = true;
  mark_range(address, size, Access::kRead);
  mark_range(address, size, Access::kWrite);
  return mapping.backing + (address - mapping.begin);
}

void GlobalMemory::mark_range(uint64_t address, size_t size, Access access) {
  for (uint64_t end = address + size; address < end;) {
    size_t part = std::min(end - address, 64 - address % 64);
    const Translation& cached = translation_for(address);
    mark(cached.covers(address, part) ? *cached.footprint
                                      : footprint_[address - address % kPageBytes],
         address, part, access);
    address += part;
  }
}

GlobalMemory::Mapping GlobalMemory::translate_and_cache(uint64_t address, size_t size,
                                                        Access access) {
  Translation& cached = translation_for(address);
  if (cached.holds(address, size) && (access == Access::kRead || cached.mapping.writable)) {
    return cached.mapping;
  }
  Mapping whole = translate(address, size, access);
  uint64_t page = address - address % kPageBytes;
  uint64_t begin = std::max(whole.begin, page);
  cached.mapping = {begin, std::min(whole.end, page + kPageBytes),
                    whole.backing + (begin - whole.begin), whole.writable};
  cached.footprint = &footprint_[page];
  return whole;
}

void GlobalMemory::load_slowly(uint64_t address, void* value, size_t size) {
  Mapping mapping = translate_and_cache(address, size, Access::kRead);
  size_t inside = std::min<uint64_t>(size, mapping.end - address);
  mark_range(address, inside, Access::kRead);
  std::memset(value, 0, size);
  std::memcpy(value, mapping.backing + (address - mapping.begin), inside);
}

void GlobalMemory::store_slowly(uint64_t address, const void* value, size_t size) {
  Mapping mapping = translate_and_cache(address, size, Access::kWrite);
  std::byte* place = mapping.backing + (address - mapping.begin);
  if (std::memcmp(place, value, size) != 0) {
    mark_range(address, size, Access::kWrite);
    std::memcpy(place, value, size);
  }
}

}  // namespace gantry::sim::hsa
