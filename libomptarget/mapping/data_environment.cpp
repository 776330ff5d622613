#include "libomptarget/mapping/data_environment.h"

#include <array>

#include "libomptarget/abi/source_names.h"
#include "libomptarget/diagnostics/info.h"
#include "plugins-nextgen/common/memory/memory_choice.h"
#include "plugins-nextgen/common/queues/wait_hook.h"
#include "runtime/process/call_site.h"

namespace gantry {
namespace {

// Pending copies are usually sealed within microseconds, but not before a large copy is over.
constexpr auto kSealSpin = std::chrono::microseconds(500);
constexpr size_t kMostWarnings = 50;

std::string describe_origin(const Mapping& mapping) {
  if (mapping.kind == Mapping::Kind::kVariable) {
    return "a declare target variable";
  }
  if (mapping.kind == Mapping::Kind::kAssociated) {
    const CallSite* site = mapping.associated_by;
    return "associated by omp_target_associate_ptr" + (site != nullptr ? " " + site->text : "");
  }
  const std::string location = describe_location(mapping.made_at);
  return fmt::format("{}mapped {}",
                     mapping.kind == Mapping::Kind::kPointerSlot ? "a base pointer " : "",
                     location.empty() ? "earlier" : "at " + location);
}

}  // namespace

DataEnvironment::Access::~Access() {
  if (!lock_ || freed().empty()) {
    return;
  }
  // A vendor's free can wait for the whole device. The usual few blocks move to the stack, so that
  // the list keeps its capacity.
  std::array<Allocator::Block, 8> few;
  MappingTable::Blocks many;
  if (freed().size() <= few.size()) {
    std::ranges::copy(freed(), few.begin());
    freed().clear();
  } else {
    many.swap(freed());
  }
  lock_.unlock();
  for (Allocator::Block block : many.empty() ? std::span<Allocator::Block>(few) : many) {
    release_block(block);
  }
}

bool DataEnvironment::Access::is_first_warning(const abi::Ident* where, uintptr_t subject) const {
  auto& warned = environment_.warned_;
  return warned.size() < kMostWarnings && warned.emplace(where, subject).second;
}

DataEnvironment::DataEnvironment(Device& device)
    : device_(device),
      allocator_(device.memory(mapped_memory_kind(device.handle()))),
      uses_host_memory_(device.handle().has(GANTRY_FEATURE_PREFERS_HOST_MEMORY)) {
  report_leaks_at_exit();
}

Status DataEnvironment::await(const std::optional<Fence>& fence, Clock::time_point& start) {
  if (fence) {
    return fence->wait();
  }
  call_wait_hook();
  if (start == Clock::time_point()) {
    start = Clock::now();
  }
  if (const Duration waited = Clock::now() - start; waited < kSealSpin) {
    std::this_thread::yield();
  } else {
    nap(waited);
  }
  return device_.handle().health();
}

Result<bool> DataEnvironment::is_present(uintptr_t host) {
  const auto byte = AddressRange::of(host, 1);
  GANTRY_ASSIGN(Access access, lock_after_copies(byte));
  return table_.find_containing(byte) != nullptr;
}

Result<uintptr_t> DataEnvironment::give_device_address(uintptr_t host) {
  const auto byte = AddressRange::of(host, 1);
  GANTRY_ASSIGN(Access access, lock_after_copies(byte));
  Mapping* mapping = table_.find_containing(byte);
  if (mapping == nullptr) {
    return uintptr_t{0};
  }
  mapping->address_was_given = true;
  return mapping->translate(host);
}

Status DataEnvironment::associate(AddressRange host, uintptr_t device) {
  const CallSite* caller = checked_call_site();
  GANTRY_ASSIGN(Access access, lock_after_copies(host));
  const Mapping* existing = table_.find_overlap(host);
  if (existing == nullptr) {
    table_.insert({.host = host,
                   .base = host.begin,
                   .device = device,
                   .associated_by = caller,
                   .kind = Mapping::Kind::kAssociated});
    return {};
  }
  // OpenMP: the same pair of pointers again has no effect, and the size is no part of the pair.
  if (existing->host.begin == host.begin && existing->device == device) {
    return {};
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} overlap {}", describe_variable(nullptr, host),
               describe_mapping(*existing));
}

Status DataEnvironment::disassociate(uintptr_t host) {
  const auto byte = AddressRange::of(host, 1);
  GANTRY_ASSIGN(Access access, lock_after_copies(byte));
  Mapping* mapping = table_.find_containing(byte);
  if (mapping == nullptr || mapping->kind != Mapping::Kind::kAssociated ||
      mapping->host.begin != host) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "{:#x} was not associated by omp_target_associate_ptr", host);
  }
  if (mapping->holds > 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{:#x} is held by a construct with ompx_hold",
                 host);
  }
  table_.remove(*mapping, freed_);
  return {};
}

void DataEnvironment::forget_names(AddressRange extent) {
  Access access = lock();
  auto keep = [&](const char* text) -> const abi::Ident& {
    auto& [kept, where] = *kept_texts_.try_emplace(text != nullptr ? text : "").first;
    where.source = kept.c_str();
    return where;
  };
  table_.for_each([&](Mapping& mapping) {
    if (extent.contains(as_address(mapping.name))) {
      mapping.name = keep(mapping.name).source;
    }
    if (extent.contains(as_address(mapping.made_at))) {
      mapping.made_at = &keep(mapping.made_at->source);
    }
  });
}

void DataEnvironment::print_table() {
  Access access = lock();
  const int number = device_.handle().number();
  if (table_.size() > 0 || info_wanted(kInfoEmptyTable)) {
    inform(number, "the table has {} mappings", table_.size());
  }
  table_.for_each([&](const Mapping& mapping) {
    inform(number, "  {}: on the device at {:#x}, references {}, holds {}",
           describe_mapping(mapping), mapping.device,
           mapping.is_permanent() ? "infinite" : std::to_string(mapping.references), mapping.holds);
  });
}

void DataEnvironment::list_leaks(std::vector<Leak>& leaks) {
  // In a forked child, the mappings are the parent's to release.
  if (device_.handle().is_lost()) {
    return;
  }
  const std::string device = device_.handle().describe();
  Access access = lock();
  table_.for_each([&](const Mapping& mapping) {
    if (mapping.kind == Mapping::Kind::kVariable) {
      return;
    }
    std::string what = describe_mapping(mapping);
    if (const uint32_t count = mapping.references + mapping.holds;
        count > 1 && !mapping.is_permanent()) {
      what += fmt::format(", with {} references left", count);
    }
    const bool has_source_line = mapping.associated_by != nullptr
                                     ? mapping.associated_by->has_source_line
                                     : !describe_location(mapping.made_at).empty();
    leaks.push_back({device, std::move(what),
                     expression_of(mapping.name) + describe_origin(mapping), mapping.host.bytes(),
                     has_source_line});
  });
}

std::string describe_mapping(const Mapping& mapping) {
  return fmt::format("{}, {}", describe_variable(mapping.name, mapping.host),
                     describe_origin(mapping));
}

}  // namespace gantry
