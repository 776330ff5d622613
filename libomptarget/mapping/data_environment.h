// One device's mapping table, its lock, and the copies that are pending.
//
// Any thread may call anything here. The lock is never held while data moves for a construct.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "libomptarget/mapping/host_mappings.h"
#include "libomptarget/mapping/mapping_table.h"
#include "libomptarget/mapping/pending_copies.h"
#include "plugins-nextgen/common/devices/device.h"
#include "runtime/observers/leak_report.h"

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
    void publish(PendingCopies& pending) const { environment_.pending_.push_back(&pending); }
    void withdraw(PendingCopies& pending) const { std::erase(environment_.pending_, &pending); }
    HostMappings& host_mappings() const { return environment_.host_mappings_; }
    // Whether `concerns(pending)` holds for any copies that have not landed.
    template <class Concerns>
    bool any_pending(Concerns concerns) const {
      return find_pending(concerns) != nullptr;
    }
    // So that a mistake in a loop is reported once. False for all after the first few dozen.
    bool is_first_warning(const abi::Ident* where, uintptr_t subject) const;

   private:
    friend DataEnvironment;
    explicit Access(DataEnvironment& environment)
        : environment_(environment), lock_(environment.mutex_) {}

    template <class Concerns>
    const PendingCopies* find_pending(Concerns concerns) const {
      auto found = std::ranges::find_if(environment_.pending_, [&](PendingCopies* pending) {
        const std::optional<Fence> fence = pending->fence();
        return !(fence && fence->known_passed()) && concerns(*pending);
      });
      return found != environment_.pending_.end() ? *found : nullptr;
    }

    DataEnvironment& environment_;
    std::unique_lock<std::mutex> lock_;
  };

  explicit DataEnvironment(Device& device);

  Device& device() const { return device_; }
  // Of the memory in which mapped data lives.
  Allocator& allocator() const { return allocator_; }
  Access lock() { return Access(*this); }

  // Locks at a moment when `concerns(pending)` holds for no copies that have yet to land, and
  // `is_ready(access)` holds.
  template <class Concerns, class IsReady>
  Result<Access> lock_after_copies(Concerns concerns, IsReady is_ready) {
    for (Clock::time_point start;;) {
      std::optional<Fence> fence;
      {
        Access access = lock();
        if (const PendingCopies* obstacle = access.find_pending(concerns)) {
          fence = obstacle->fence();
        } else if (is_ready(access)) {
          return access;
        }
      }
      GANTRY_TRY(await(fence, start));
    }
  }
  template <class Concerns>
  Result<Access> lock_after_copies(Concerns concerns) {
    return lock_after_copies(concerns, [](const Access&) { return true; });
  }
  Result<Access> lock_after_copies(AddressRange range) {
    return lock_after_copies([&](PendingCopies& pending) { return pending.overlaps(range); });
  }

  // Whether maps leave data where it is, unless they say `close`.
  bool uses_host_memory() const { return uses_host_memory_.load(std::memory_order_relaxed); }
  void use_host_memory() { uses_host_memory_ = true; }

  Result<bool> is_present(uintptr_t host);
  // For the program to keep. Zero if the address is not present.
  Result<uintptr_t> give_device_address(uintptr_t host);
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

  std::mutex mutex_;
  MappingTable table_;
  HostMappings host_mappings_;
  std::vector<PendingCopies*> pending_;
  MappingTable::Blocks freed_;
  std::set<std::pair<const abi::Ident*, uintptr_t>> warned_;
  // By their text, so that a library that is opened again adds nothing.
  std::map<std::string, abi::Ident> kept_texts_;
};

// "'a[0:8]' (...), mapped at file.c:3:1".
std::string describe_mapping(const Mapping& mapping);

}  // namespace gantry
