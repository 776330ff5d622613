// The memory that the driver hands out, and the page tables of the GPUs. The driver's lock guards
// it. A request gives 0 or an errno.
//
// All that ROCr maps from the driver lies in one sparse file in memory, so its calls of mmap need
// no help. The GPUs have a second mapping, since ROCr closes device memory to the host.
#pragma once

#include <map>

#include "simulators/hsa/isa/global_memory.h"
#include "simulators/hsa/kfd/interface.h"
#include "simulators/hsa/platform.h"
#include "support/file.h"

namespace gantry::sim::hsa::kfd {

// A range of addresses that one GPU can use.
struct Region : GlobalMemory::Mapping {
  bool is_fine_grained = false;
  std::optional<unsigned> owner;  // the GPU that it lies on; empty for the host
};

class Memory {
 public:
  static constexpr uint64_t kDoorbellPageBytes = 8192;

  explicit Memory(const Platform& platform);

  int file() const { return file_.get(); }
  // ROCr 5.2 tells the pages apart by the upper half of their offsets.
  static uint64_t doorbell_offset(unsigned gpu) { return uint64_t{gpu + 1} << 32; }
  std::span<uint64_t> doorbells(unsigned gpu) const { return doorbells_[gpu]; }

  int allocate(unsigned gpu, kfd_ioctl_alloc_memory_of_gpu_args& request);
  int free(uint64_t handle);
  int set_mapped(uint64_t handle, unsigned gpu, bool is_mapped);
  uint64_t available(unsigned gpu) const { return available_[gpu]; }
  // The SVM interface, which opens the host's pages to a GPU at their own addresses.
  int share(kfd_ioctl_svm_args& request);

  // Throws a Fault unless the GPU may touch the byte. The region lasts until `epoch` changes.
  Region find(unsigned gpu, uint64_t address, Access access) const;
  uint64_t epoch() const { return epoch_; }

  bool xnack = false;

 private:
  struct Buffer {
    Region region;
    uint64_t offset = 0;  // in the file; 0 for the program's own pages
    uint32_t gpus = 0;    // a bit for each that has it mapped
  };

  struct SharedPages {
    uint32_t gpus = 0;
    uint32_t flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT;
  };

  std::byte* map(uint64_t offset, uint64_t size) const;
  int set_attribute(SharedPages& pages, kfd_ioctl_svm_attribute attribute) const;
  void get_attribute(uint64_t begin, uint64_t end, kfd_ioctl_svm_attribute& attribute) const;

  File file_;
  uint64_t next_offset_;
  std::vector<std::span<uint64_t>> doorbells_;
  std::vector<uint64_t> available_;
  std::map<uint64_t, Buffer> buffers_;  // by address, which is their handle too
  // Each entry holds from its address up to the next one's.
  std::map<uint64_t, SharedPages> shared_{{0, {}}};
  uint64_t epoch_ = 0;
};

}  // namespace gantry::sim::hsa::kfd
