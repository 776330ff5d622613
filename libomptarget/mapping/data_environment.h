// One device's mapping table, its lock, and the copies in transit.
//
// Any thread may call anything here. The lock is never held while data moves for a construct.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "libomptarget/leak_report.h"
#include "libomptarget/mapping/mapping_table.h"
#include "libomptarget/mapping/transit.h"
#include "plugins-nextgen/common/device.h"

namespace gantry {

class DataEnvironment final : public LeakSource {
 public:
  // Holds the lock. The memory that was freed under it is released afterwards.
  class Access {
   public:
    Access(Access&&) = default;
    ~Access();

    MappingTable& table() const { return environment_.table_; }
    MappingTable::Blocks& freed() const { return environment_.freed_; }
    void publish(Transit& transit) const { environment_.transits_.push_back(&transit); }
    void withdraw(Transit& transit) const { std::erase(environment_.transits_, &transit); }
    // So that a mistake in a loop is reported once. False for all after the first few dozen.
    bool is_first_warning(const abi::Ident* where, uintptr_t subject) const;

   private:
    friend DataEnvironment;
    explicit Access(DataEnvironment& environment)
        : environment_(environment), lock_(environment.mutex_) {}

    DataEnvironment& environment_;
    std::unique_lock<std::mutex> lock_;
  };

  explicit DataEnvironment(Device& device);

  Device& device() const { return device_; }
  // Of the memory in which mapped data lives.
  Allocator& allocator() const { return allocator_; }
  Access lock() { return Access(*this); }

  // Locks at a moment when no unfinished transit satisfies `concerns(transit)`.
  template <class Concerns>
  Result<Access> lock_when_settled(Concerns concerns) {
    for (Clock::time_point start;;) {
      std::optional<Fence> fence;
      {
        Access access = lock();
        auto obstacle = std::ranges::find_if(transits_, [&](Transit* transit) {
          fence = transit->fence();
          return !(fence && fence->known_passed()) && concerns(*transit);
        });
        if (obstacle == transits_.end()) {
          return access;
        }
      }
      GANTRY_TRY(await(fence, start));
    }
  }
  Result<Access> lock_when_settled(AddressRange range) {
    return lock_when_settled([&](Transit& transit) { return transit.overlaps(range); });
  }
  // Whether anything has ever had to wait for a transit.
  bool is_contended() const { return contended_.load(std::memory_order_relaxed); }

  // Whether maps leave data where it is, unless they say `close`.
  bool uses_host_memory() const { return uses_host_memory_.load(std::memory_order_relaxed); }
  void use_host_memory() { uses_host_memory_ = true; }

  // Zero if the address is not present.
  Result<uintptr_t> device_address(uintptr_t host);
  Status associate(AddressRange host, uintptr_t device);
  Status disassociate(uintptr_t host);

  // A library is going away. Its mappings get copies of the names and lines that lie in `extent`.
  void forget_names(AddressRange extent);
  void print_table();
  void list_leaks(std::vector<Leak>& leaks) override;

 private:
  Status await(const std::optional<Fence>& fence, Clock::time_point& start);

  Device& device_;
  Allocator& allocator_;
  std::atomic<bool> uses_host_memory_;
  std::atomic<bool> contended_ = false;

  std::mutex mutex_;
  MappingTable table_;
  std::vector<Transit*> transits_;
  MappingTable::Blocks freed_;
  std::set<std::pair<const abi::Ident*, uintptr_t>> warned_;
  // By their text, so that a library that is opened again adds nothing.
  std::map<std::string, abi::Ident> kept_texts_;
};

// "'a[0:8]' (...), mapped at file.c:3:1".
std::string describe_mapping(const Mapping& mapping);

}  // namespace gantry
