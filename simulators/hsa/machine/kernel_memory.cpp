#include "simulators/hsa/machine/kernel_memory.h"

#include "simulators/hsa/aql.h"
#include "simulators/hsa/machine/worker.h"
#include "simulators/hsa/rules.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

constexpr unsigned kMostRunsPerPage = 16;

[[noreturn]] void throw_page_fault(uint64_t address, size_t size, Access access,
                                   std::string_view place, const Rule* rule = nullptr) {
  throw Fault{Fault::Kind::kPageFault,
              fmt::format("{} {} bytes at {:#x}, {}", access == Access::kRead ? "read" : "wrote",
                          size, address, place),
              rule, address};
}

// The first position from `from` on whose bit is `wanted`; kPageBytes if there is none.
uint64_t find_bit(const PageBits& bits, uint64_t from, bool wanted) {
  for (; from < kPageBytes; from = align_up(from + 1, 64)) {
    uint64_t rest = (wanted ? bits[from / 64] : ~bits[from / 64]) >> (from % 64);
    if (rest != 0) {
      return from + std::countr_zero(rest);
    }
  }
  return kPageBytes;
}

// Gives the runs of an allocation's pages to its history, joined across pages.
class RunRecorder {
 public:
  RunRecorder(AccessHistory& history, const Accessor& kernel, Access access)
      : history_(history), kernel_(kernel), access_(access) {}

  void add_page(uint64_t page, const PageBits& bits) {
    uint64_t begin = find_bit(bits, 0, true);
    for (unsigned runs = 0; begin < kPageBytes && runs < kMostRunsPerPage; ++runs) {
      uint64_t end = find_bit(bits, begin, false);
      if (page + begin != end_) {
        flush();
        begin_ = page + begin;
      }
      end_ = page + end;
      begin = find_bit(bits, end, true);
    }
    if (begin < kPageBytes && access_ == Access::kWrite) {
      history_.forget(page + begin, page + kPageBytes);
    }
  }

  void flush() {
    if (begin_ != end_) {
      history_.record(kernel_, access_, begin_, end_);
    }
  }

 private:
  AccessHistory& history_;
  const Accessor& kernel_;
  Access access_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

}  // namespace

KernelMemory::KernelMemory(const Memory& memory, const Order& order, const Accessor& kernel,
                           bool xnack, std::span<std::byte> launch_page)
    : memory_(memory),
      order_(order),
      kernel_(kernel),
      xnack_(xnack),
      launch_page_(launch_page),
      epoch_(memory.epoch()) {}

void KernelMemory::drop_stale_translations() {
  if (epoch_ != memory_.epoch()) {
    epoch_ = memory_.epoch();
    forget_translations();
  }
}

void KernelMemory::record_accesses() {
  kernel_.operation->synchronizes = synchronizes();
  for (const auto& [address, allocation] : touched_) {
    for (Access access : {Access::kRead, Access::kWrite}) {
      RunRecorder recorder(allocation->history, kernel_, access);
      auto page = footprint().lower_bound(address - address % kPageBytes);
      for (; page != footprint().end() && page->first < allocation->end(); ++page) {
        recorder.add_page(page->first,
                          access == Access::kRead ? page->second.read : page->second.written);
      }
      recorder.flush();
    }
  }
}

void KernelMemory::check_atomic(uint64_t address, AtomicKind kind) const {
  const Agent* gpu = kernel_.operation->gpu;
  if (!may_drop(*gpu->chip, kind)) {
    return;
  }
  Lock lock(machine_mutex());
  // Pageable memory, which belongs to no allocation, is fine-grained.
  AllocationRef allocation = memory_.find(address);
  if (allocation == nullptr) {
    check_fine_grained_atomic(address, kind, true, "pageable host memory");
  } else if (allocation->pool->is_fine_grained()) {
    check_fine_grained_atomic(address, kind, allocation->pool->owner != gpu,
                              allocation->describe());
  }
}

GlobalMemory::Mapping KernelMemory::translate(uint64_t address, size_t size, Access access) {
  if (access == Access::kRead && address - kLaunchPage < launch_page_.size()) {
    return {kLaunchPage, kLaunchPage + launch_page_.size(), launch_page_.data(), false};
  }
  Lock lock(machine_mutex());
  AllocationRef allocation = memory_.find_near(address);
  if (allocation == nullptr) {
    return translate_pageable(address, size, access);
  }
  if (!allocation->holds(address, access == Access::kRead ? 1 : size)) {
    throw_page_fault(address, size, access, "outside " + allocation->describe(), &kOutOfBounds);
  }
  bool granted = (allocation->granted & kernel_.operation->gpu->as_set()) != 0;
  bool needs_grant = !xnack_ || allocation->pool->owner->is_gpu();
  if (!granted && needs_grant && !is_waived(kNoAccessGrant)) {
    throw_page_fault(address, size, access, "in " + allocation->describe(), &kNoAccessGrant);
  }
  if (touched_.emplace(allocation->address, allocation).second) {
    allocation->users.add(kernel_.operation, order_);
  }
  return {allocation->address, allocation->end(), allocation->backing, true};
}

GlobalMemory::Mapping KernelMemory::translate_pageable(uint64_t address, size_t size,
                                                       Access access) const {
  if (DeviceWindow::get().contains(address)) {
    throw_page_fault(address, size, access, "which was freed or never allocated");
  }
  uint64_t begin = address - address % kPageBytes;
  uint64_t end = align_up(address + size, kPageBytes);
  const bool writes = access == Access::kWrite;
  if (!xnack_ || end < begin || !host_allows(begin, writes) ||
      !host_allows(end - kPageBytes, writes)) {
    bool is_pageable = !xnack_ && host_has_mapped(address, size);
    throw_page_fault(address, size, access,
                     is_pageable ? "which is pageable host memory, and XNACK is off"
                                 : "which is not mapped for that");
  }
  return {begin, end, static_cast<std::byte*>(as_pointer(begin)), writes};
}

}  // namespace gantry::sim::hsa
