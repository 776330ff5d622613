// The `declare target` variables of the images that are loaded on one device.
//
// A variable that a program and its libraries all define has a copy in each image, and the copies
// act as one. The table points at the live copy. A kernel of another image first claims the
// variable, by copying it over once nothing uses the live copy. That changes its device address, so
// the claim is refused if the program has been given that address.
//
// Unless it says otherwise, all of it is guarded by the mapping table's lock.
#pragma once

#include <map>

#include "libomptarget/mapping/data_environment.h"

namespace gantry {

class DeclaredVariables {
 public:
  using Access = DataEnvironment::Access;

  struct Copy {
    AddressRange host;
    uintptr_t device;
    const char* symbol;  // the program's, which outlasts the owner
    bool is_constant;    // and so the same in every image, where it may be read-only too
  };

  // One image's variables.
  struct Owner {
    std::vector<Copy> copies;
    std::vector<Copy> shared;  // those that can change, and that another image has too
    // These two may be used without the lock.
    std::atomic<bool> has_shared = false;
    std::atomic<uint32_t> kernels = 0;  // that have started, and are not known to have finished

    bool is_touched_by(PendingCopies& pending) const {
      return std::ranges::any_of(shared,
                                 [&](const Copy& copy) { return pending.overlaps(copy.host); });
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

  // These two take the lock. `owner` stays where it is in between.
  Status add(Owner& owner);
  Status remove(Owner& owner);

  ClaimState claim_state(const Access& access, const Owner& owner) const;
  // Makes `owner`'s copies the live ones and counts a kernel. It lists the device's copies that
  // must come first, and their host ranges.
  static Status claim(const Access& access, Owner& owner, std::vector<Transfer::Rect>& moves,
                      std::vector<AddressRange>& moved);

 private:
  struct Definition {
    Owner* owner;
    uintptr_t device;
    const char* symbol;
  };

  void refresh_shared(Owner& owner);

  DataEnvironment& environment_;
  std::map<uintptr_t, std::vector<Definition>> definitions_;  // by host address
  std::atomic<uint32_t> waiting_claims_ = 0;
};

}  // namespace gantry
