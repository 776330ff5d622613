#include "libomptarget/images/declared_variables.h"

#include <set>

#include "libomptarget/abi/source_names.h"
#include "plugins-nextgen/common/devices/rect_copy.h"

namespace gantry {
namespace {

// `event` is what makes the variable leave its place.
Result<Transfer::Rect> move_to(uintptr_t device, Mapping& mapping, const MappingTable& table,
                               std::string_view event) {
  const bool is_attached = table.is_attached_to(mapping);
  if (is_attached || mapping.address_was_given) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "{} is defined by several images, each with a copy of its own, and {} would move "
                 "it to another copy; but {}, which would go stale. Use the variable in the "
                 "kernels of one executable or library only, or do not take its device address",
                 describe_variable(mapping.name, mapping.host), event,
                 is_attached ? "a mapped pointer is attached to its device address"
                             : "the program has been given its device address");
  }
  const size_t bytes = mapping.host.bytes();
  return Transfer::Rect{device, std::exchange(mapping.device, device), bytes, 1, bytes, bytes};
}

auto touching(const DeclaredVariables::Owner& owner) {
  return [&owner](PendingCopies& pending) {
    return std::ranges::any_of(owner.copies,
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
  for (const Copy& copy : owner.copies) {
    if (definitions_[copy.host.begin].size() > 1 && !copy.is_constant) {
      owner.shared.push_back(copy);
    }
  }
  owner.has_shared = !owner.shared.empty();
}

Status DeclaredVariables::add(Owner& owner) {
  GANTRY_ASSIGN(Access access, environment_.lock_after_copies(touching(owner)));
  for (const Copy& copy : owner.copies) {
    const Mapping* other = access.table().find_overlap(copy.host);
    if (other != nullptr && (other->kind != Mapping::Kind::kVariable || other->host != copy.host)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "a declare target variable, {}, overlaps {}",
                   describe_variable(copy.symbol, copy.host), describe_mapping(*other));
    }
  }
  std::set<Owner*> affected;
  for (const Copy& copy : owner.copies) {
    std::vector<Definition>& definitions = definitions_[copy.host.begin];
    definitions.push_back({&owner, copy.device, copy.symbol});
    if (definitions.size() == 1) {
      access.table().insert({.host = copy.host,
                             .base = copy.host.begin,
                             .device = copy.device,
                             .name = copy.symbol,
                             .kind = Mapping::Kind::kVariable});
    } else {
      affected.insert({definitions.front().owner, &owner});
    }
  }
  for (Owner* each : affected) {
    refresh_shared(*each);
  }
  return {};
}

Status DeclaredVariables::remove(Owner& owner) {
  // Another construct may still be copying to or from this image's copy, which is about to go.
  auto is_idle = [&](const Access& access) {
    return std::ranges::none_of(owner.shared, [&](const Copy& copy) {
      const Mapping& mapping = *access.table().find_overlap(copy.host);
      return mapping.device == copy.device && mapping.users > 1;
    });
  };
  GANTRY_ASSIGN(Access access, environment_.lock_after_copies(touching(owner), is_idle));
  std::set<Owner*> affected;
  std::vector<Transfer::Rect> moves;
  for (const Copy& copy : owner.copies) {
    Mapping& mapping = *access.table().find_overlap(copy.host);
    std::vector<Definition>& definitions = definitions_[copy.host.begin];
    std::erase_if(definitions,
                  [&](const Definition& definition) { return definition.owner == &owner; });
    if (definitions.empty()) {
      definitions_.erase(copy.host.begin);
      access.table().remove(mapping, access.freed());
      continue;
    }
    const Definition& next_owner = definitions.front();
    affected.insert(next_owner.owner);
    mapping.name = next_owner.symbol;
    if (mapping.device == copy.device) {
      GANTRY_ASSIGN(const Transfer::Rect move,
                    move_to(next_owner.device, mapping, access.table(), "closing this library"));
      if (!copy.is_constant) {
        moves.push_back(move);
      }
    }
  }
  for (Owner* each : affected) {
    refresh_shared(*each);
  }
  return copy_rects(&environment_.device(), &environment_.device(), moves);
}

DeclaredVariables::ClaimState DeclaredVariables::claim_state(const Access& access,
                                                             const Owner& owner) const {
  ClaimState state = waiting_claims_ > 0 ? ClaimState::kLiveButClaimed : ClaimState::kLive;
  for (const Copy& copy : owner.shared) {
    const Mapping& mapping = *access.table().find_overlap(copy.host);
    if (mapping.device == copy.device) {
      continue;
    }
    const auto live =
        std::ranges::find(definitions_.at(copy.host.begin), mapping.device, &Definition::device);
    if (live->owner->kernels > 0 || mapping.users > 1) {
      return ClaimState::kInUse;
    }
    state = ClaimState::kClaimable;
  }
  return state;
}

Status DeclaredVariables::claim(const Access& access, Owner& owner,
                                std::vector<Transfer::Rect>& moves,
                                std::vector<AddressRange>& moved) {
  for (const Copy& copy : owner.shared) {
    Mapping& mapping = *access.table().find_overlap(copy.host);
    if (mapping.device != copy.device) {
      GANTRY_ASSIGN(moves.emplace_back(),
                    move_to(copy.device, mapping, access.table(), "this region"));
      moved.push_back(copy.host);
    }
  }
  ++owner.kernels;
  return {};
}

}  // namespace gantry
