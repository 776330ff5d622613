// Global memory as one launch sees it: what it may touch, and which bytes it has touched.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <unordered_set>

#include "simulators/level_zero/abi.h"
#include "simulators/level_zero/memory/address_space.h"
#include "simulators/level_zero/memory/ranges.h"

namespace gantry::sim::ze {

struct Rights {
  const Context* context = nullptr;
  const Device* device = nullptr;
  std::vector<const Allocation*> arguments;
  std::array<bool, 3> indirect{};  // by MemoryKind
  bool large_buffers = false;
};

class GlobalView {
 public:
  // `rights` and the module's `globals` outlive the view. `who` names the launch in messages.
  GlobalView(const AddressSpace& space, const Rights& rights, std::span<const uint64_t> globals,
             std::string who)
      : space_(space), rights_(rights), globals_(globals), who_(std::move(who)) {}
  ~GlobalView();

  // Null unless the bytes lie inside one allocation.
  std::byte* reach(uint64_t address, uint64_t bytes, abi::Access access) {
    const Recent& recent = recent_[slot_of(address)];
    uint64_t offset = address - recent.begin;
    if (offset >= recent.bytes || bytes > kShortBytes || offset + bytes > recent.bytes)
        [[unlikely]] {
      return reach_slowly(address, bytes, access);
    }
    mark_short(*recent.page, offset, bytes, access);
    return recent.storage + offset;
  }

  Footprint footprint() const;
  // Hands over the allocations that it has touched. Each counts the launch among its users.
  std::vector<std::shared_ptr<Object>> take_used() { return std::exchange(used_, {}); }

 private:
  static constexpr uint64_t kShortBytes = 32;
  static constexpr size_t kRecentPages = 256;

  // A bit per byte, for each abi::Access. The extra word lets the last bits be set as the others.
  using Bits = std::array<uint64_t, kPageBytes / 64 + 1>;
  struct Page {
    std::array<Bits, 3> bits{};
    bool host_can_read = false;
  };

  // The part of a page that lies inside its allocation.
  struct Recent {
    uint64_t begin = 0;
    uint64_t bytes = 0;
    std::byte* storage = nullptr;
    Page* page = nullptr;
  };

  static size_t slot_of(uint64_t address) {
    return ((address / kPageBytes) * 0x9e3779b97f4a7c15 >> 32) % kRecentPages;
  }

  static void mark_short(Page& page, uint64_t offset, uint64_t bytes, abi::Access access) {
    void* place =
        reinterpret_cast<char*>(&page.bits[static_cast<size_t>(access)]) + offset / 32 * 4;
    uint64_t word = 0;
    std::memcpy(&word, place, sizeof word);
    word |= ((uint64_t{1} << bytes) - 1) << (offset % 32);
    std::memcpy(place, &word, sizeof word);
  }

  std::byte* reach_slowly(uint64_t address, uint64_t bytes, abi::Access access);
  void admit(Allocation& allocation);
  bool is_resident(const Allocation& allocation) const;

  const AddressSpace& space_;
  const Rights& rights_;
  std::span<const uint64_t> globals_;
  std::string who_;
  std::array<Recent, kRecentPages> recent_;
  std::map<uint64_t, Page> pages_;
  std::unordered_set<const Allocation*> admitted_;
  std::vector<std::shared_ptr<Object>> used_;
};

}  // namespace gantry::sim::ze
