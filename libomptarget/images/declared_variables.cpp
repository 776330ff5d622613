#include "libomptarget/images/declared_variables.h"

#include "libomptarget/abi/source_names.h"
#include "plugins-nextgen/common/devices/rect_copy.h"

namespace gantry {
namespace {

// `event` is what makes the variable leave its place.
Result<Transfer::Rect> move_to(uintptr_t device, Mapping& mapping, const MappingTable& table,
                               std::string_view event) {
  const bool is_attached = table.is_attached_to(mapping);
  if (is_attached || mapping.address_was_given) {
    return error(
        GANTRY_ERROR_UNSUPPORTED,
        "{} is defined by several images, each with a copy of its own, and {} would move "
        "it to another copy; but {}, which would go stale. Link each library that defines it "
        "with gantry-cc and Gantry's device runtime, or do not take its device address",
        describe_variable(mapping.name, mapping.host), event,
        is_attached ? "a mapped pointer is attached to its device address"
                    : "the program has been given its device address");
  }
  const size_t bytes = mapping.host.bytes();
  return Transfer::Rect{device, std::exchange(mapping.device, device), bytes, 1, bytes, bytes};
}

auto touching(const auto& copies) {
  return [&copies](PendingCopies& pending) {
    return std::ranges::any_of(copies,
                               [&](const auto& copy) { return pending.overlaps(copy.host); });
  };
}

}  // namespace

// The kernel is counted before `has_shared` is read, and a new image sets that before any claim
// reads the count. So at least one of them sees the other.
bool DeclaredVariables::Owner::try_start_kernel() {
  if (copies.empty()) {
    return true;
  }
  ++kernels;
  if (has_shared) {
    --kernels;
    return false;
  }
  return true;
}

void DeclaredVariables::refresh_shared(Owner& owner) {
  owner.shared.clear();
  for (Copy& copy : owner.copies) {
    auto is_elsewhere = [&](const Definition& other) { return other.copy->device != copy.device; };
    const auto found = definitions_.find(copy.host.begin);
    if (!copy.is_constant && found != definitions_.end() &&
        std::ranges::any_of(found->second, is_elsewhere)) {
      owner.shared.push_back(&copy);
    }
  }
  owner.has_shared = !owner.shared.empty();
}

void DeclaredVariables::refresh_owners_of(const std::vector<uintptr_t>& variables) {
  std::set<Owner*> owners;
  for (const uintptr_t host : variables) {
    for (const Definition& definition : definitions_.at(host)) {
      owners.insert(definition.owner);
    }
  }
  for (Owner* owner : owners) {
    refresh_shared(*owner);
  }
}

bool DeclaredVariables::is_in_use(const Mapping& mapping) const {
  return mapping.users > 1 ||
         std::ranges::any_of(definitions_.at(mapping.host.begin), [&](const Definition& each) {
           return each.copy->device == mapping.device && each.owner->kernels > 0;
         });
}

Status DeclaredVariables::follow(const Definition& follower, const Mapping& mapping) {
  Copy& copy = *follower.copy;
  const auto live = std::ranges::find(definitions_.at(copy.host.begin), mapping.device,
                                      [](const Definition& each) { return each.copy->device; });
  GANTRY_TRY(redirect(environment_.device(), copy.record, mapping.device, copy.host.bytes()));
  copy.device = mapping.device;
  copy.storage = live->copy->storage;
  follower.owner->followed.insert(copy.storage.lock());
  return {};
}

// A library's image is loaded before the executable has registered if a constructor offloads, or if
// loading is not lazy. Whatever this leaves undone, a claim does later.
Status DeclaredVariables::take_over(const Definition& leader, Mapping& mapping,
                                    const MappingTable& table) {
  const std::vector<Definition>& definitions = definitions_.at(mapping.host.begin);
  auto can_follow = [&](const Definition& each) {
    return each.copy == leader.copy ||
           (each.copy->can_follow() && each.copy->device == mapping.device);
  };
  if (!std::ranges::all_of(definitions, can_follow) || is_in_use(mapping) ||
      table.is_attached_to(mapping) || mapping.address_was_given) {
    return {};
  }
  const size_t bytes = mapping.host.bytes();
  const std::vector<Transfer::Rect> move = {
      {leader.copy->device, mapping.device, bytes, 1, bytes, bytes}};
  GANTRY_TRY(copy_rects(&environment_.device(), &environment_.device(), move));
  mapping.device = leader.copy->device;
  for (const Definition& each : definitions) {
    GANTRY_TRY(each.copy != leader.copy ? follow(each, mapping) : Status());
  }
  return {};
}

Status DeclaredVariables::add(Owner& owner, const std::vector<Copy>& copies) {
  GANTRY_ASSIGN(Access access, environment_.lock_after_copies(touching(copies)));
  for (const Copy& copy : copies) {
    const Mapping* other = access.table().find_overlap(copy.host);
    if (other != nullptr && (other->kind != Mapping::Kind::kVariable || other->host != copy.host)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "a declare target variable, {}, overlaps {}",
                   describe_variable(copy.symbol, copy.host), describe_mapping(*other));
    }
  }
  // A follower that cannot be redirected now tries again in its next claim, and reports it then.
  std::vector<Definition> leaders;
  std::vector<uintptr_t> contested;
  for (const Copy& copy : copies) {
    std::vector<Definition>& definitions = definitions_[copy.host.begin];
    definitions.push_back({&owner, &owner.copies.emplace_back(copy)});
    if (definitions.size() == 1) {
      access.table().insert({.host = copy.host,
                             .base = copy.host.begin,
                             .device = copy.device,
                             .name = copy.symbol,
                             .kind = Mapping::Kind::kVariable});
    } else if (!copy.is_constant) {
      if (!copy.can_follow()) {
        leaders.push_back(definitions.back());
      } else {
        std::ignore = follow(definitions.back(), *access.table().find_overlap(copy.host));
      }
      const uintptr_t used = definitions.back().copy->device;
      if (std::ranges::any_of(definitions, [&](auto& each) { return each.copy->device != used; })) {
        contested.push_back(copy.host.begin);
      }
    }
  }
  // From here on no kernel starts with one of these variables unless it has the lock.
  refresh_owners_of(contested);
  for (const Definition& leader : leaders) {
    std::ignore =
        take_over(leader, *access.table().find_overlap(leader.copy->host), access.table());
  }
  refresh_owners_of(contested);
  return {};
}

Status DeclaredVariables::remove(Owner& owner) {
  // Another construct may still be copying to or from this image's copy, which is about to go.
  auto is_idle = [&](const Access& access) {
    return std::ranges::none_of(owner.shared, [&](const Copy* copy) {
      const Mapping& mapping = *access.table().find_overlap(copy->host);
      return mapping.device == copy->device && mapping.users > 1;
    });
  };
  GANTRY_ASSIGN(Access access, environment_.lock_after_copies(touching(owner.copies), is_idle));
  std::vector<uintptr_t> contested;
  std::vector<Transfer::Rect> moves;
  for (const Copy& copy : owner.copies) {
    Mapping& mapping = *access.table().find_overlap(copy.host);
    std::vector<Definition>& definitions = definitions_[copy.host.begin];
    std::erase_if(definitions, [&](const Definition& each) { return each.copy == &copy; });
    if (definitions.empty()) {
      definitions_.erase(copy.host.begin);
      std::erase(contested, copy.host.begin);
      access.table().remove(mapping, access.freed());
      continue;
    }
    if (definitions.front().owner->has_shared) {
      contested.push_back(copy.host.begin);
    }
    const Copy& next = *definitions.front().copy;
    mapping.name = next.symbol;
    auto is_live = [&](const Definition& each) { return each.copy->device == mapping.device; };
    if (std::ranges::none_of(definitions, is_live)) {
      GANTRY_ASSIGN(const Transfer::Rect move,
                    move_to(next.device, mapping, access.table(), "closing this library"));
      if (!copy.is_constant) {
        moves.push_back(move);
      }
    }
  }
  refresh_owners_of(contested);
  return copy_rects(&environment_.device(), &environment_.device(), moves);
}

Status DeclaredVariables::with_own_copies(Owner& owner, const std::function<Status()>& work) {
  auto use = [&](uintptr_t Copy::* address) -> Status {
    const Access access = environment_.lock();
    for (const Copy& copy : owner.copies) {
      if (copy.can_follow() && copy.own != 0 && copy.own != copy.device) {
        GANTRY_TRY(redirect(environment_.device(), copy.record, copy.*address, copy.host.bytes()));
      }
    }
    return {};
  };
  GANTRY_TRY(use(&Copy::own));
  GANTRY_TRY(work());
  return use(&Copy::device);
}

DeclaredVariables::ClaimState DeclaredVariables::claim_state(const Access& access,
                                                             const Owner& owner) const {
  ClaimState state = waiting_claims_ > 0 ? ClaimState::kLiveButClaimed : ClaimState::kLive;
  for (const Copy* copy : owner.shared) {
    const Mapping& mapping = *access.table().find_overlap(copy->host);
    if (mapping.device == copy->device) {
      continue;
    }
    if (!copy->can_follow() && is_in_use(mapping)) {
      return ClaimState::kInUse;
    }
    state = ClaimState::kClaimable;
  }
  return state;
}

Status DeclaredVariables::claim(const Access& access, Owner& owner,
                                std::vector<Transfer::Rect>& moves,
                                std::vector<AddressRange>& moved) {
  std::vector<uintptr_t> followed;
  for (Copy* copy : owner.shared) {
    Mapping& mapping = *access.table().find_overlap(copy->host);
    if (mapping.device != copy->device && copy->can_follow()) {
      GANTRY_TRY(follow({&owner, copy}, mapping));
      followed.push_back(copy->host.begin);
    } else if (mapping.device != copy->device) {
      GANTRY_ASSIGN(moves.emplace_back(),
                    move_to(copy->device, mapping, access.table(), "this region"));
      moved.push_back(copy->host);
    }
  }
  ++owner.kernels;
  // Until a move has landed, kernels must go on taking the lock, where they wait for it.
  if (moved.empty()) {
    refresh_owners_of(followed);
  }
  return {};
}

}  // namespace gantry
