// The `declare target` variables of the images that are loaded on one device.
//
// A variable that a program and its libraries all define has a copy in each image, and the table
// points at the live one. A library that gantry-cc has linked follows: it uses the live copy in
// place of its own, and keeps that copy's image loaded.
//
// An image that cannot follow must use its own copy. So its kernel first claims the variable, by
// copying it over once nothing uses the live copy. That changes its device address, so the claim is
// refused if the program has been given that address.
//
// Unless it says otherwise, all of it is guarded by the mapping table's lock.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "libomptarget/images/address_record.h"
#include "libomptarget/mapping/data_environment.h"

namespace gantry {

class DeclaredVariables {
 public:
  using Access = DataEnvironment::Access;

  struct Copy {
    AddressRange host;
    uintptr_t device;            // that the image's code uses
    const char* symbol;          // the program's, which outlasts the owner
    bool is_constant;            // and so the same in every image, where it may be read-only too
    DeviceVariable record = {};  // its address record, if it has one
    uintptr_t own = 0;           // the image's own copy, if it has one
    std::weak_ptr<const void> storage;  // the image in which `device` lies

    bool can_follow() const { return record.bytes != 0; }
  };

  // One image's variables.
  struct Owner {
    std::deque<Copy> copies;
    std::vector<Copy*> shared;  // those that can change, and that another image has elsewhere
    std::set<std::shared_ptr<const void>> followed;  // images, which stay loaded for this one
    // These two may be used without the lock.
    std::atomic<bool> has_shared = false;
    std::atomic<uint32_t> kernels = 0;  // that have started, and are not known to have finished

    bool is_touched_by(PendingCopies& pending) const {
      return std::ranges::any_of(shared,
                                 [&](const Copy* copy) { return pending.overlaps(copy->host); });
    }
    // Counts a kernel, unless it must go through `claim`.
    bool try_start_kernel();
    void end_kernel() { kernels -= copies.empty() ? 0 : 1; }
  };

  // While it lives, kernels that need no claim wait too, or they could keep one waiting for ever.
  class WaitingClaim {
   public:
    explicit WaitingClaim(DeclaredVariables& variables) : count_(variables.waiting_claims_) {
      ++count_;
    }
    WaitingClaim(const WaitingClaim&) = delete;
    ~WaitingClaim() { --count_; }

   private:
    std::atomic<uint32_t>& count_;
  };

  enum class ClaimState {
    kLive,            // the owner's copies are the live ones
    kLiveButClaimed,  // they are, but another image's claim is waiting
    kClaimable,
    kInUse,  // another image's copy is live, and a kernel or a construct is using it
  };

  explicit DeclaredVariables(DataEnvironment& environment) : environment_(environment) {}

  // These three take the lock. `owner` stays where it is until it is removed, and none of its
  // kernels has started when it gets more copies.
  Status add(Owner& owner, const std::vector<Copy>& copies);
  Status remove(Owner& owner);
  // Runs `work` while the image uses its own copies and follows none.
  Status with_own_copies(Owner& owner, const std::function<Status()>& work);

  ClaimState claim_state(const Access& access, const Owner& owner) const;
  // Has `owner` use the live copies, by following or by moving them, and counts a kernel. It lists
  // the device's copies that must come first, and their host ranges.
  Status claim(const Access& access, Owner& owner, std::vector<Transfer::Rect>& moves,
               std::vector<AddressRange>& moved);

 private:
  struct Definition {
    Owner* owner;
    Copy* copy;
  };

  bool is_in_use(const Mapping& mapping) const;
  Status follow(const Definition& follower, const Mapping& mapping);
  Status take_over(const Definition& leader, Mapping& mapping, const MappingTable& table);
  void refresh_shared(Owner& owner);
  void refresh_owners_of(const std::vector<uintptr_t>& variables);

  DataEnvironment& environment_;
  std::map<uintptr_t, std::vector<Definition>> definitions_;  // by host address
  std::atomic<uint32_t> waiting_claims_ = 0;
};

}  // namespace gantry
