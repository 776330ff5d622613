#include "plugins-nextgen/amdgpu/transfer.h"

namespace gantry::amdgpu {
namespace {

constexpr size_t kRelayBytes = 4 * kMiB;

Status relay_through(void* buffer, Queue& queue, const gantry_copy& copy) {
  const Gpu& gpu = queue.device().gpu;
  const Gpu& source = copy.source_device->gpu;
  for (size_t done = 0; done < copy.bytes; done += kRelayBytes) {
    const size_t bytes = std::min(kRelayBytes, copy.bytes - done);
    const gantry_copy down{GANTRY_DEVICE_TO_HOST, buffer, as_pointer(as_address(copy.from) + done),
                           bytes};
    const gantry_copy up{GANTRY_HOST_TO_DEVICE, as_pointer(as_address(copy.to) + done), buffer,
                         bytes};
    GANTRY_TRY(queue.transfer({{down, 1}, gpu.host.agent, source.agent}, 0));
    GANTRY_TRY(queue.transfer({{up, 1}, gpu.agent, gpu.host.agent}, 0));
  }
  return {};
}

// For memory that cannot be shared with a peer, above all a module's globals. It is rare enough to
// be done before returning, which lets the buffer go at once.
Status relay_through_host(Queue& queue, const gantry_copy& copy, uint32_t flags) {
  const Gpu& gpu = queue.device().gpu;
  GANTRY_ASSIGN(void* buffer,
                allocate_on_host(gpu, gpu.host.pool, std::min(kRelayBytes, copy.bytes)));
  Status relayed = relay_through(buffer, queue, copy);
  GANTRY_TRY(queue.drain());
  warn_if_failed(free_on_host(buffer));
  GANTRY_TRY(std::move(relayed));
  return queue.mark(flags);
}

Status copy_from_peer(Queue& queue, const gantry_copy_rect& shape, uint32_t flags) {
  if (shape.rows > 1) {
    return {GANTRY_ERROR_UNSUPPORTED, "rectangles are not copied between GPUs"};
  }
  const gantry_copy& copy = shape.row;
  Device& target = queue.device();
  Device& source = *copy.source_device;
  if (!source.memory.grant(copy.from, target.gpu.agent).ok() ||
      !target.memory.grant(copy.to, source.gpu.agent).ok()) {
    return relay_through_host(queue, copy, flags);
  }
  return queue.transfer({shape, target.gpu.agent, source.gpu.agent}, flags);
}

}  // namespace

Status check_peers(const Gpu& first, const Gpu& second) {
  if (&first != &second && !(first.can_reach(second.pool) && second.can_reach(first.pool))) {
    return {GANTRY_ERROR_UNSUPPORTED, "ROCr allows neither GPU into the other's memory"};
  }
  return {};
}

Status submit_copy(Queue& queue, const gantry_copy_rect& shape, uint32_t flags) {
  const Gpu& gpu = queue.device().gpu;
  const gantry_copy& copy = shape.row;
  if (copy.source_device != nullptr && &copy.source_device->gpu != &gpu) {
    return copy_from_peer(queue, shape, flags);
  }
  const hsa_agent_t to = copy.direction == GANTRY_DEVICE_TO_HOST ? gpu.host.agent : gpu.agent;
  const hsa_agent_t from = copy.direction == GANTRY_HOST_TO_DEVICE ? gpu.host.agent : gpu.agent;
  return queue.transfer({shape, to, from}, flags);
}

// ROCr's fill takes no dependencies and returns when it is done, but it runs at the speed of the
// GPU's memory.
Status submit_fill(Queue& queue, void* address, uint8_t value, size_t bytes, uint32_t flags) {
  constexpr size_t kWord = sizeof(uint32_t);
  if ((as_address(address) | bytes) % kWord != 0 || !queue.device().memory.contains(address)) {
    return {GANTRY_ERROR_UNSUPPORTED, "ROCr fills only whole words of a GPU's allocations"};
  }
  GANTRY_TRY(queue.drain());
  GANTRY_TRY(ROCR_CALL(hsa_amd_memory_fill, address, value * 0x01010101U, bytes / kWord));
  return queue.mark(flags);
}

}  // namespace gantry::amdgpu
