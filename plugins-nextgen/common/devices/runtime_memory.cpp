#include "plugins-nextgen/common/devices/runtime_memory.h"

#include <bit>

#include "plugins-nextgen/common/devices/device.h"
#include "support/settings.h"

namespace gantry {
namespace {

constexpr size_t kDefaultHeapBytes = 64 * kMiB;
constexpr size_t kAlignment = 256;
constexpr std::string_view kOutputPurpose = "the buffer of GANTRY_PRINTF_BUFFER_SIZE";

uint64_t ring_words() {
  return std::bit_ceil(divide_up(settings().number(Setting::kPrintfBufferSize), sizeof(uint64_t)));
}

}  // namespace

size_t heap_bytes() {
  return settings().is_set(Setting::kHeapSize) ? settings().number(Setting::kHeapSize)
                                               : kDefaultHeapBytes;
}

RuntimeMemory::~RuntimeMemory() {
  device_.handle().output().close();
  for (const auto& [kind, block] : blocks_) {
    device_.memory(kind).release(block);
  }
}

Result<void*> RuntimeMemory::allocate(gantry_memory_kind kind, size_t bytes,
                                      std::string_view purpose) {
  Result<Allocator::Block> block = device_.memory(kind).allocate(bytes, kAlignment);
  GANTRY_TRY(block.status().within(purpose));
  blocks_.emplace_back(kind, *block);
  return block->address;
}

// One block holds the granules, and then all that starts as zero: the counters and the bitmap.
Result<RuntimeMemory::OnDevice> RuntimeMemory::on_device() {
  std::scoped_lock lock(mutex_);
  if (on_device_) {
    return *on_device_;
  }
  if (heap_bytes() >= device::kMaxHeapBytes - device::kBytesPerHeapWord) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT, "LIBOMPTARGET_HEAP_SIZE must be below 64G");
  }
  const uint32_t words = divide_up(heap_bytes(), device::kBytesPerHeapWord);
  const size_t granule_bytes = words * device::kBytesPerHeapWord;
  const size_t zero_bytes = sizeof(device::Counters) + words * sizeof(uint64_t);
  if (heap_memory_ == nullptr) {
    GANTRY_ASSIGN(void* memory, allocate(GANTRY_MEMORY_DEVICE, granule_bytes + zero_bytes,
                                         "the heap of LIBOMPTARGET_HEAP_SIZE"));
    heap_memory_ = static_cast<char*>(memory);
  }
  auto* counters = reinterpret_cast<device::Counters*>(heap_memory_ + granule_bytes);
  GANTRY_TRY(device_.run(
      [&](Stream& stream) { return stream.copier.fill(as_address(counters), 0, zero_bytes); }));
  const device::Heap heap = {heap_memory_, reinterpret_cast<uint64_t*>(counters + 1), words};
  return on_device_.emplace(heap, counters);
}

Result<device::OutputBuffer*> RuntimeMemory::output(uint32_t version) {
  std::scoped_lock lock(mutex_);
  void*& kept = outputs_[std::min(version, device::kFirstInterfaceVersion + 1)];
  if (kept == nullptr) {
    GANTRY_ASSIGN(kept, allocate(GANTRY_MEMORY_COHERENT, OutputRing::bytes_for(ring_words()),
                                 kOutputPurpose));
    device_.handle().output().add(
        std::make_unique<KernelOutput>(kept, ring_words(), device_.handle().number()));
  }
  return static_cast<device::OutputBuffer*>(kept);
}

Result<CopiedOutput*> RuntimeMemory::copied_output() {
  std::scoped_lock lock(mutex_);
  if (!copied_output_) {
    const size_t bytes = OutputRing::bytes_for(ring_words());
    GANTRY_ASSIGN(void* on_device, allocate(GANTRY_MEMORY_DEVICE, bytes, kOutputPurpose));
    GANTRY_ASSIGN(void* on_host, allocate(GANTRY_MEMORY_PINNED, bytes, kOutputPurpose));
    copied_output_.emplace(on_device, on_host, ring_words());
  }
  return &*copied_output_;
}

}  // namespace gantry
