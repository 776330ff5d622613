#include "libomptarget/mapping/mapping_table.h"

#include <span>

namespace gantry {
namespace {

// A pack has four runs, one for each way of moving, and each is usually released in its order. So
// joining a block to one of the last few makes a whole pack cost no more to release than a few
// items.
void add_block(MappingTable::Blocks& blocks, Allocator::Block block) {
  constexpr size_t kRuns = 4;
  for (Allocator::Block& run : std::span(blocks).last(std::min(blocks.size(), kRuns))) {
    if (run.slab == block.slab && (run.end() == block.begin() || block.end() == run.begin())) {
      run = run.part(std::min(run.begin(), block.begin()), std::max(run.end(), block.end()));
      return;
    }
  }
  blocks.push_back(block);
}

}  // namespace

MappingTable::MappingTable() {
  latest_ = index_.emplace(0, mappings_.create({})).first;
}

Mapping* MappingTable::find_overlap(AddressRange range) const {
  const auto next = latest_ = index_.upper_bound(range.begin);
  return next != index_.end() && next->second->host.begin < range.end ? next->second : nullptr;
}

Mapping* MappingTable::find_containing(AddressRange range) const {
  Mapping* mapping = find_overlap(range);
  return mapping != nullptr && mapping->host.contains(range) ? mapping : nullptr;
}

Mapping* MappingTable::find_for_pointer(uintptr_t address) const {
  if (address == 0) {
    return nullptr;
  }
  auto next = index_.upper_bound(address);
  if (next != index_.end() && address >= std::min(next->second->host.begin, next->second->base)) {
    return next->second;
  }
  // A section with negative indices lies below its base.
  Mapping* previous = std::prev(next)->second;
  return address <= previous->base ? previous : nullptr;
}

Mapping& MappingTable::insert(const Mapping& mapping) {
  Mapping& inserted = *mappings_.create(mapping);
  inserted.present = true;
  inserted.users = 1;
  if (inserted.storage != nullptr) {
    ++inserted.storage->users;
  }
  latest_ = index_.emplace_hint(latest_, inserted.host.end, &inserted);
  return inserted;
}

void MappingTable::remove(Mapping& mapping, Blocks& freed) {
  const bool is_latest = latest_ != index_.end() && latest_->second == &mapping;
  latest_ = index_.erase(is_latest ? latest_ : index_.find(mapping.host.end));
  auto forget = [&](auto& by_address) {
    if (!by_address.empty()) {
      by_address.erase(by_address.lower_bound(mapping.host.begin),
                       by_address.lower_bound(mapping.host.end));
    }
  };
  forget(attachments_);
  forget(into_variables_);
  forget(descriptors_);
  forget(rows_);
  mapping.present = false;
  release(mapping, freed);
}

void MappingTable::release(Mapping& mapping, Blocks& freed) {
  if (--mapping.users > 0) {
    return;
  }
  if (mapping.storage != nullptr) {
    release(*mapping.storage, freed);
  }
  mappings_.destroy(&mapping);
}

void MappingTable::release(Storage& storage, Blocks& freed) {
  if (--storage.users == 0) {
    add_block(freed, disown(storage));
  }
}

Allocator::Block MappingTable::disown(Storage& storage) {
  const Allocator::Block block = storage.block;
  excess_padding_ -= storage.excess_padding;
  storages_.destroy(&storage);
  return block;
}

bool MappingTable::attach(uintptr_t slot, uintptr_t value, const Mapping& target) {
  if (target.kind == Mapping::Kind::kVariable) {
    into_variables_[slot] = target.host.begin;
  } else {
    into_variables_.erase(slot);
  }
  auto [attachment, added] = attachments_.try_emplace(slot, value);
  return std::exchange(attachment->second, value) != value || added;
}

void MappingTable::detach(uintptr_t slot) {
  attachments_.erase(slot);
  into_variables_.erase(slot);
}

bool MappingTable::is_current(AddressRange descriptor) const {
  const auto known = descriptors_.find(descriptor.begin);
  return known != descriptors_.end() && known->second.size() == descriptor.bytes() &&
         std::memcmp(known->second.data(), as_pointer(descriptor.begin), descriptor.bytes()) == 0;
}

void MappingTable::remember_descriptor(AddressRange descriptor) {
  const auto* first = static_cast<const std::byte*>(as_pointer(descriptor.begin));
  descriptors_[descriptor.begin].assign(first, first + descriptor.bytes());
}

void MappingTable::refresh_descriptors(AddressRange range) {
  if (descriptors_.empty()) {
    return;
  }
  for (auto next = descriptors_.lower_bound(range.begin);
       next != descriptors_.end() && next->first < range.end; ++next) {
    std::memcpy(next->second.data(), as_pointer(next->first),
                std::min<size_t>(next->second.size(), range.end - next->first));
  }
}

bool MappingTable::is_attached_to(const Mapping& variable) const {
  return std::ranges::any_of(into_variables_,
                             [&](const auto& slot) { return slot.second == variable.host.begin; });
}

}  // namespace gantry
