#include "libomptarget/declared_variables.h"

#include <set>

#include "libomptarget/base/report.h"
#include "libomptarget/process/host_objects.h"
#include "plugins-nextgen/common/region_copy.h"

namespace gantry {
namespace {

Transfer::Rect move_to(uintptr_t device, const Mapping& mapping) {
  const size_t bytes = mapping.host.bytes();
  return {device, mapping.device, bytes, 1, bytes, bytes};
}

auto touching(const DeclaredVariables::Owner& owner) {
  return [&owner](Transit& transit) {
    return std::ranges::any_of(owner.copies,
                               [&](const auto& copy) { return transit.overlaps(copy.host); });
  };
}

}  // namespace

void DeclaredVariables::refresh_contested(Owner& owner) {
  owner.contested.clear();
  for (const Copy& copy : owner.copies) {
    // A constant is the same in every image, where it may lie in read-only memory too.
    if (holders_[copy.host.begin].size() > 1 &&
        !find_host_object(copy.host.begin).address_is_constant) {
      owner.contested.push_back(copy);
    }
  }
  owner.has_contested = !owner.contested.empty();
}

Status DeclaredVariables::add(Owner& owner) {
  GANTRY_ASSIGN(DataEnvironment::Access access, environment_.lock_when_settled(touching(owner)));
  for (const Copy& copy : owner.copies) {
    const Mapping* other = access.table().find_overlap(copy.host);
    if (other != nullptr && (other->kind != Mapping::Kind::kVariable || other->host != copy.host)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "a declare target variable, {}, overlaps {}",
                   describe_variable(copy.symbol, copy.host), describe_mapping(*other));
    }
  }
  std::set<Owner*> affected;
  for (const Copy& copy : owner.copies) {
    std::vector<Holder>& holders = holders_[copy.host.begin];
    holders.push_back({&owner, copy.device, copy.symbol});
    if (holders.size() == 1) {
      access.table().insert({.host = copy.host,
                             .base = copy.host.begin,
                             .device = copy.device,
                             .name = copy.symbol,
                             .kind = Mapping::Kind::kVariable});
    } else {
      affected.insert({holders.front().owner, &owner});
    }
  }
  for (Owner* each : affected) {
    refresh_contested(*each);
  }
  return {};
}

Status DeclaredVariables::remove(Owner& owner) {
  GANTRY_ASSIGN(DataEnvironment::Access access, environment_.lock_when_settled(touching(owner)));
  std::set<Owner*> affected;
  std::vector<Transfer::Rect> moves;
  for (const Copy& copy : owner.copies) {
    Mapping& mapping = *access.table().find_overlap(copy.host);
    std::vector<Holder>& holders = holders_[copy.host.begin];
    std::erase_if(holders, [&](const Holder& holder) { return holder.owner == &owner; });
    if (holders.empty()) {
      holders_.erase(copy.host.begin);
      access.table().remove(mapping, access.freed());
      continue;
    }
    const Holder& heir = holders.front();
    affected.insert(heir.owner);
    mapping.name = heir.symbol;
    if (mapping.device == copy.device) {
      if (!find_host_object(copy.host.begin).address_is_constant) {
        moves.push_back(move_to(heir.device, mapping));
      }
      mapping.device = heir.device;
    }
  }
  for (Owner* each : affected) {
    refresh_contested(*each);
  }
  return copy_regions(&environment_.device(), &environment_.device(), moves);
}

void DeclaredVariables::claim(const DataEnvironment::Access& access, const Owner& owner,
                              std::vector<Transfer::Rect>& moves) {
  for (const Copy& copy : owner.contested) {
    Mapping& mapping = *access.table().find_overlap(copy.host);
    if (mapping.device != copy.device) {
      moves.push_back(move_to(copy.device, mapping));
      mapping.device = copy.device;
    }
  }
}

}  // namespace gantry
