#include "plugins-nextgen/common/devices/runtime_memory.h"

#include <bit>

#include "plugins-nextgen/common/devices/device.h"
#include "support/settings.h"

namespace gantry {
namespace {

constexpr size_t kDefaultHeapBytes = 64 * kMiB;
constexpr size_t kAlignment = 256;

}  // namespace

size_t heap_bytes() {
  return settings().is_set(Setting::kHeapSize) ? settings().number(Setting::kHeapSize)
                                               : kDefaultHeapBytes;
}

RuntimeMemory::~RuntimeMemory() {
  device_.memory(GANTRY_MEMORY_DEVICE).release(heap_block_);
  device_.handle().output().close();
  for (const auto& [version, block] : output_blocks_) {
    device_.memory(GANTRY_MEMORY_COHERENT).release(block);
  }
}

Result<device::Heap> RuntimeMemory::heap() {
  std::scoped_lock lock(mutex_);
  if (heap_) {
    return *heap_;
  }
  if (heap_bytes() >= device::kMaxHeapBytes - device::kBytesPerHeapWord) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT, "LIBOMPTARGET_HEAP_SIZE must be below 64G");
  }
  const uint32_t words = divide_up(heap_bytes(), device::kBytesPerHeapWord);
  if (words == 0) {
    return heap_.emplace();
  }
  const size_t granule_bytes = words * device::kBytesPerHeapWord;
  const size_t bitmap_bytes = words * sizeof(uint64_t);
  if (heap_block_.address == nullptr) {
    Result<Allocator::Block> block =
        device_.memory(GANTRY_MEMORY_DEVICE).allocate(granule_bytes + bitmap_bytes, kAlignment);
    GANTRY_TRY(block.status().within("the heap of LIBOMPTARGET_HEAP_SIZE"));
    heap_block_ = *block;
  }
  auto* granules = static_cast<char*>(heap_block_.address);
  auto* bitmap = reinterpret_cast<uint64_t*>(granules + granule_bytes);
  GANTRY_TRY(device_.run(
      [&](Stream& stream) { return stream.copier.fill(as_address(bitmap), 0, bitmap_bytes); }));
  return heap_.emplace(granules, bitmap, words);
}

Result<device::OutputBuffer*> RuntimeMemory::output(uint32_t version) {
  std::scoped_lock lock(mutex_);
  Allocator::Block& kept = output_blocks_[version];
  if (kept.address == nullptr) {
    const uint64_t words =
        std::bit_ceil(divide_up(settings().number(Setting::kPrintfBufferSize), sizeof(uint64_t)));
    Result<Allocator::Block> block =
        device_.memory(GANTRY_MEMORY_COHERENT).allocate(OutputRing::bytes_for(words), kAlignment);
    GANTRY_TRY(block.status().within("the buffer of GANTRY_PRINTF_BUFFER_SIZE"));
    kept = *block;
    device_.handle().output().add(
        std::make_unique<KernelOutput>(kept.address, words, device_.handle().number()));
  }
  return static_cast<device::OutputBuffer*>(kept.address);
}

}  // namespace gantry
