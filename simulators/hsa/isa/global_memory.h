// Global memory as one running kernel sees it: a cache of translations, and a record of every byte
// that the kernel read or changed. It belongs to the thread that runs the kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>

namespace gantry::sim::hsa {

constexpr uint64_t kPageBytes = 4096;
// The compiler widens a load when it knows that the rest lies in the same page.
constexpr uint64_t kMaxLoadBytes = 64;

enum class Access : uint8_t { kRead, kWrite };

// PCIe carries integer addition, swap and compare-and-swap.
enum class AtomicKind : uint8_t { kOfPcie, kOtherInteger, kFloat };

// A bit for each byte of a page.
using PageBits = std::array<uint64_t, kPageBytes / 64>;

struct PageFootprint {
  PageBits read{};  // before the kernel itself wrote them
  PageBits written{};
};

class GlobalMemory {
 public:
  // Device addresses from `begin` to `end` are held at `backing`.
  struct Mapping {
    uint64_t begin = 0;
    uint64_t end = 0;
    std::byte* backing = nullptr;
    bool writable = false;
  };

  virtual ~GlobalMemory() = default;

  // These throw a Fault if the kernel may not touch the bytes. `size` is at most kMaxLoadBytes.
  [[gnu::always_inline]] void load(uint64_t address, void* value, size_t size) {
    const Translation& cached = translation_for(address);
    if (!cached.covers(address, size)) [[unlikely]] {
      load_slowly(address, value, size);
      return;
    }
    mark(*cached.footprint, address, size, Access::kRead);
    std::memcpy(value, cached.locate(address), size);
  }

  [[gnu::always_inline]] void store(uint64_t address, const void* value, size_t size) {
    const Translation& cached = translation_for(address);
    if (!cached.covers(address, size) || !cached.mapping.writable) [[unlikely]] {
      store_slowly(address, value, size);
      return;
    }
    // A store that changes nothing conflicts with nothing: kernels that run side by side may all
    // raise the same flag.
    if (std::memcmp(cached.locate(address), value, size) != 0) {
      mark(*cached.footprint, address, size, Access::kWrite);
      std::memcpy(cached.locate(address), value, size);
    }
  }

  // For a whole wave's consecutive values. They do nothing, and return false, unless the block
  // lies in a page that the kernel has touched before.
  bool load_block(uint64_t address, void* values, size_t size);
  bool store_block(uint64_t address, const void* values, size_t size);

  std::byte* locate_for_atomic(uint64_t address, size_t size);
  // Throws a Fault if the chip would lose such an atomic instruction at that address.
  virtual void check_atomic(uint64_t /*address*/, AtomicKind /*kind*/) const {}

  // Whether the kernel used atomics or coherent loads, with which it may order itself against
  // others while it runs.
  bool synchronizes() const { return synchronizes_; }
  void note_synchronization() { synchronizes_ = true; }

  // By the address of the page.
  const std::map<uint64_t, PageFootprint>& footprint() const { return footprint_; }

  void forget_translations() { translations_.fill({}); }

 protected:
  // The mapping that holds the access. Throws a Fault if there is none.
  virtual Mapping translate(uint64_t address, size_t size, Access access) = 0;

 private:
  struct Translation {
    Mapping mapping;  // cut down to one page
    PageFootprint* footprint = nullptr;

    bool holds(uint64_t address, size_t size) const {
      return address >= mapping.begin && address < mapping.end && size <= mapping.end - address;
    }
    // An access that straddles two words of the footprint takes the slow way too.
    bool covers(uint64_t address, size_t size) const {
      return holds(address, size) && address % 64 + size <= 64;
    }
    std::byte* locate(uint64_t address) const {
      return mapping.backing + (address - mapping.begin);
    }
  };

  Translation& translation_for(uint64_t address) {
    uint64_t page = address / kPageBytes;
    return translations_[(page ^ (page >> 8)) % translations_.size()];
  }

  static void mark(PageFootprint& page, uint64_t address, size_t size, Access access) {
    size_t word = address % kPageBytes / 64;
    uint64_t bits = (~uint64_t{0} >> (64 - size)) << (address % 64);
    if (access == Access::kWrite) {
      page.written[word] |= bits;
    } else {
      page.read[word] |= bits & ~page.written[word];
    }
  }

  void mark_range(uint64_t address, size_t size, Access access);
  Mapping translate_and_cache(uint64_t address, size_t size, Access access);
  void load_slowly(uint64_t address, void* value, size_t size);
  void store_slowly(uint64_t address, const void* value, size_t size);

  std::array<Translation, 256> translations_{};
  std::map<uint64_t, PageFootprint> footprint_;
  bool synchronizes_ = false;
};

}  // namespace gantry::sim::hsa
