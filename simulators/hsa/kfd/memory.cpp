#include "simulators/hsa/kfd/memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "simulators/common/counter.h"
#include "simulators/common/virtual_memory.h"
#include "simulators/hsa/isa/fault.h"
#include "simulators/hsa/kfd/topology.h"

namespace gantry::sim::hsa::kfd {
namespace {

// Offsets are never used twice, and this is more than a program can go through.
constexpr uint64_t kFileBytes = uint64_t{1} << 62;

Counter allocations("allocations");

[[noreturn]] void throw_page_fault(uint64_t address, Access access, std::string_view place) {
  throw Fault{
      Fault::Kind::kPageFault,
      fmt::format("{} {:#x}, which {}", access == Access::kRead ? "read" : "wrote", address, place),
      nullptr, address};
}

}  // namespace

Memory::Memory(const Platform& platform)
    : file_(memfd_create("gantry-sim-kfd", MFD_CLOEXEC)),
      next_offset_(doorbell_offset(kMaxDevices)),
      available_(platform.gpus.size(), platform.memory_mib * kMiB) {
  if (largest_file() < kFileBytes || ftruncate(file(), kFileBytes) != 0) {
    stop("cannot make the sparse file that stands for the GPUs' memory; raise ulimit -f");
  }
  for (unsigned gpu = 0; gpu < platform.gpus.size(); ++gpu) {
    doorbells_.emplace_back(
        reinterpret_cast<uint64_t*>(map(doorbell_offset(gpu), kDoorbellPageBytes)),
        kDoorbellPageBytes / sizeof(uint64_t));
  }
}

std::byte* Memory::map(uint64_t offset, uint64_t size) const {
  void* pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file(), static_cast<off_t>(offset));
  if (pages == MAP_FAILED) {
    stop(fmt::format("cannot map {} bytes of a GPU's memory; raise ulimit -v", size));
  }
  madvise(pages, size, MADV_DONTFORK);
  // A core dump would otherwise commit every page.
  madvise(pages, size, MADV_DONTDUMP);
  return static_cast<std::byte*>(pages);
}

int Memory::allocate(unsigned gpu, kfd_ioctl_alloc_memory_of_gpu_args& request) {
  const uint32_t flags = request.flags;
  const uint64_t size = align_up(request.size, kPageBytes);
  const bool is_on_gpu = (flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) != 0;
  if (size == 0 || request.va_addr == 0 || buffers_.contains(request.va_addr)) {
    return EINVAL;
  }
  if (size > (is_on_gpu ? available_[gpu] : host_memory_bytes())) {
    return ENOMEM;
  }
  Buffer buffer;
  std::byte* backing = nullptr;
  if ((flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) != 0) {
    if (!host_has_mapped(request.mmap_offset, size)) {
      return EFAULT;
    }
    backing = static_cast<std::byte*>(as_pointer(request.mmap_offset));
  } else {
    buffer.offset = (flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) != 0
                        ? doorbell_offset(gpu)
                        : std::exchange(next_offset_, next_offset_ + size);
    backing = map(buffer.offset, size);
    request.mmap_offset = buffer.offset;
  }
  const bool is_writable = (flags & static_cast<uint32_t>(KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE)) != 0;
  buffer.region = {{request.va_addr, request.va_addr + size, backing, is_writable},
                   (flags & KFD_IOC_ALLOC_MEM_FLAGS_COHERENT) != 0,
                   is_on_gpu ? std::optional(gpu) : std::nullopt};
  available_[gpu] -= is_on_gpu ? size : 0;
  allocations.add();
  request.handle = request.va_addr;
  buffers_.emplace(request.handle, buffer);
  return 0;
}

int Memory::free(uint64_t handle) {
  auto found = buffers_.find(handle);
  if (found == buffers_.end()) {
    return EINVAL;
  }
  const Buffer& buffer = found->second;
  if (buffer.gpus != 0) {
    return EBUSY;
  }
  const uint64_t size = buffer.region.end - buffer.region.begin;
  if (buffer.offset != 0) {
    munmap(buffer.region.backing, size);
    fallocate(file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(buffer.offset),
              static_cast<off_t>(size));
  }
  if (buffer.region.owner) {
    available_[*buffer.region.owner] += size;
  }
  buffers_.erase(found);
  return 0;
}

int Memory::set_mapped(uint64_t handle, unsigned gpu, bool is_mapped) {
  auto found = buffers_.find(handle);
  if (found == buffers_.end()) {
    return EINVAL;
  }
  uint32_t& gpus = found->second.gpus;
  gpus = is_mapped ? gpus | 1U << gpu : gpus & ~(1U << gpu);
  epoch_ += is_mapped ? 0 : 1;
  return 0;
}

int Memory::share(kfd_ioctl_svm_args& request) {
  const uint64_t begin = request.start_addr;
  const uint64_t end = begin + request.size;
  if (request.size == 0 || (begin | end) % kPageBytes != 0) {
    return EINVAL;
  }
  if (!host_has_mapped(begin, request.size)) {
    return EFAULT;
  }
  const std::span<kfd_ioctl_svm_attribute> attributes(&request.attrs[0], request.nattr);
  if (request.op == KFD_IOCTL_SVM_OP_GET_ATTR) {
    for (kfd_ioctl_svm_attribute& attribute : attributes) {
      get_attribute(begin, end, attribute);
    }
    return 0;
  }
  // The driver's own buffers are not the host's to share.
  if (auto next = buffers_.lower_bound(end);
      next != buffers_.begin() && std::prev(next)->second.region.end > begin) {
    return EADDRINUSE;
  }
  for (uint64_t edge : {begin, end}) {
    shared_.try_emplace(edge, std::prev(shared_.upper_bound(edge))->second);
  }
  ++epoch_;
  for (auto pages = shared_.find(begin); pages->first != end; ++pages) {
    for (kfd_ioctl_svm_attribute attribute : attributes) {
      if (int failure = set_attribute(pages->second, attribute)) {
        return failure;
      }
    }
  }
  return 0;
}

// Where pages should live makes no difference here.
int Memory::set_attribute(SharedPages& pages, kfd_ioctl_svm_attribute attribute) const {
  const uint32_t gpu = attribute.value - kFirstGpuId;
  switch (attribute.type) {
    case KFD_IOCTL_SVM_ATTR_ACCESS:
    case KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE:
    case KFD_IOCTL_SVM_ATTR_NO_ACCESS:
      if (gpu >= available_.size()) {
        return EINVAL;
      }
      pages.gpus = attribute.type == KFD_IOCTL_SVM_ATTR_NO_ACCESS ? pages.gpus & ~(1U << gpu)
                                                                  : pages.gpus | 1U << gpu;
      return 0;
    case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
      pages.flags |= attribute.value;
      return 0;
    case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
      pages.flags &= ~attribute.value;
      return 0;
    default:
      return attribute.type <= KFD_IOCTL_SVM_ATTR_GRANULARITY ? 0 : EINVAL;
  }
}

// The answer is what holds of the whole range. That about access comes back as the type.
void Memory::get_attribute(uint64_t begin, uint64_t end, kfd_ioctl_svm_attribute& attribute) const {
  SharedPages all{UINT32_MAX, UINT32_MAX};
  uint32_t any_flags = 0;
  for (auto pages = std::prev(shared_.upper_bound(begin)); pages != shared_.lower_bound(end);
       ++pages) {
    all = {all.gpus & pages->second.gpus, all.flags & pages->second.flags};
    any_flags |= pages->second.flags;
  }
  if (attribute.type == KFD_IOCTL_SVM_ATTR_ACCESS) {
    const uint32_t gpu = attribute.value - kFirstGpuId;
    const bool reaches = gpu < available_.size() && (xnack || (all.gpus >> gpu & 1) != 0);
    attribute.type = reaches ? KFD_IOCTL_SVM_ATTR_ACCESS : KFD_IOCTL_SVM_ATTR_NO_ACCESS;
  } else if (attribute.type == KFD_IOCTL_SVM_ATTR_SET_FLAGS) {
    attribute.value = all.flags;
  } else if (attribute.type == KFD_IOCTL_SVM_ATTR_CLR_FLAGS) {
    attribute.value = ~any_flags;
  } else {
    attribute.value = KFD_IOCTL_SVM_LOCATION_UNDEFINED;
  }
}

Region Memory::find(unsigned gpu, uint64_t address, Access access) const {
  if (auto next = buffers_.upper_bound(address);
      next != buffers_.begin() && address < std::prev(next)->second.region.end) {
    const Buffer& buffer = std::prev(next)->second;
    if ((buffer.gpus >> gpu & 1) == 0) {
      throw_page_fault(address, access, "is in memory that this GPU was not granted");
    }
    if (access == Access::kWrite && !buffer.region.writable) {
      throw_page_fault(address, access, "is read-only");
    }
    return buffer.region;
  }
  const SharedPages& pages = std::prev(shared_.upper_bound(address))->second;
  const uint64_t page = address - address % kPageBytes;
  const bool writes = access == Access::kWrite;
  if (!host_allows(page, writes)) {
    throw_page_fault(address, access, "is not mapped for that");
  }
  if (!xnack && (pages.gpus >> gpu & 1) == 0) {
    throw_page_fault(address, access, "is pageable host memory, and XNACK is off");
  }
  return {{page, page + kPageBytes, static_cast<std::byte*>(as_pointer(page)), writes},
          (pages.flags & KFD_IOCTL_SVM_FLAG_COHERENT) != 0};
}

}  // namespace gantry::sim::hsa::kfd
