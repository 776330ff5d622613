#include "test/simulator/session.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

namespace gantry::sim::test {
namespace {

constexpr uint32_t kQueueSize = 64;

uint32_t kernel_info(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute) {
  uint32_t value = 0;
  must(hsa_executable_symbol_get_info(symbol, attribute, &value));
  return value;
}

}  // namespace

void must(hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS) {
    std::fprintf(stderr, "an HSA call returned %#x\n", status);
    std::abort();
  }
}

void must_hold(bool condition) {
  if (!condition) {
    std::fprintf(stderr, "a condition of the test does not hold\n");
    std::abort();
  }
}

std::string read_image(const std::string& name) {
  std::ifstream file(KERNEL_DIR "/" + name + ".hsaco", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void set_option(const std::string& name, const std::string& value) {
  setenv(("GANTRY_SIM_AMDGPU_" + name).c_str(), value.c_str(), 1);
}

uint16_t Header::bits(hsa_packet_type_t type) const {
  return type | int{barrier} << HSA_PACKET_HEADER_BARRIER |
         acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

Session::Session(const std::string& image_name) : image(read_image(image_name)) {
  must(hsa_init());
  auto collect = [](hsa_agent_t agent, void* data) {
    static_cast<std::vector<hsa_agent_t>*>(data)->push_back(agent);
    return HSA_STATUS_SUCCESS;
  };
  must(hsa_iterate_agents(collect, &gpus));
  cpu = gpus.front();
  gpus.erase(gpus.begin());
  must(hsa_code_object_reader_create_from_memory(image.data(), image.size(), &reader));
  must(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, "",
                                 &executable));
  must(hsa_executable_load_agent_code_object(executable, gpus.at(0), reader, "", nullptr));
  must(hsa_executable_freeze(executable, ""));
  queue_error = new_signal();
  queue = new_queue();
}

hsa_amd_memory_pool_t Session::pool(hsa_agent_t agent, uint32_t flags) const {
  std::pair<uint32_t, hsa_amd_memory_pool_t> search{flags, {}};
  auto match = [](hsa_amd_memory_pool_t candidate, void* data) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    uint32_t actual = 0;
    must(hsa_amd_memory_pool_get_info(candidate, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &actual));
    found = candidate;
    return (actual & wanted) != 0 ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
  };
  must_hold(hsa_amd_agent_iterate_memory_pools(agent, match, &search) == HSA_STATUS_INFO_BREAK);
  return search.second;
}

uint32_t* Session::allocate(hsa_agent_t owner, uint32_t flags, size_t size) const {
  void* memory = nullptr;
  must(hsa_amd_memory_pool_allocate(pool(owner, flags), size, 0, &memory));
  return static_cast<uint32_t*>(memory);
}

uint32_t* Session::device_buffer(size_t size) const {
  return allocate(gpus[0], HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, size);
}

uint32_t* Session::host_buffer(size_t size) const {
  uint32_t* buffer = allocate(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, size);
  must(hsa_amd_agents_allow_access(gpus.size(), gpus.data(), nullptr, buffer));
  std::memset(buffer, 0, size);
  return buffer;
}

hsa_queue_t* Session::new_queue(hsa_queue_type32_t type) {
  auto on_error = [](hsa_status_t status, hsa_queue_t* /*source*/, void* data) {
    hsa_signal_store_screlease(*static_cast<hsa_signal_t*>(data), -static_cast<int>(status));
  };
  hsa_queue_t* created = nullptr;
  must(hsa_queue_create(gpus[0], kQueueSize, type, on_error, &queue_error, 0, 0, &created));
  return created;
}

hsa_signal_t Session::new_signal(hsa_signal_value_t value) {
  hsa_signal_t signal{};
  must(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

void Session::wait(hsa_signal_t signal) {
  while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                   HSA_WAIT_STATE_BLOCKED) >= 1) {
  }
}

hsa_kernel_dispatch_packet_t Session::dispatch(const std::string& kernel,
                                               const Arguments& arguments, Header header) const {
  hsa_executable_symbol_t symbol{};
  must(hsa_executable_get_symbol_by_name(executable, (kernel + ".kd").c_str(), gpus.data(),
                                         &symbol));
  uint32_t size = kernel_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE);
  void* block = allocate(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, size);
  must(hsa_amd_agents_allow_access(1, gpus.data(), nullptr, block));
  std::memcpy(block, &arguments, sizeof(arguments));
  hsa_kernel_dispatch_packet_t packet{
      .header = header.bits(HSA_PACKET_TYPE_KERNEL_DISPATCH),
      .setup = 1,
      .workgroup_size_x = 64,
      .workgroup_size_y = 1,
      .workgroup_size_z = 1,
      .grid_size_x = 64,
      .grid_size_y = 1,
      .grid_size_z = 1,
      .private_segment_size =
          kernel_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE),
      .group_segment_size =
          kernel_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE),
      .kernarg_address = block,
      .completion_signal = new_signal()};
  must(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                      &packet.kernel_object));
  return packet;
}

hsa_barrier_and_packet_t Session::barrier(hsa_signal_t dependency, Header header) {
  return {.header = header.bits(HSA_PACKET_TYPE_BARRIER_AND),
          .dep_signal = {dependency},
          .completion_signal = new_signal()};
}

void Session::publish(hsa_queue_t* target, uint64_t index, const void* packet) {
  auto* slot = static_cast<uint32_t*>(target->base_address) + index % target->size * 16;
  uint32_t first = 0;
  std::memcpy(&first, packet, sizeof(first));
  std::memcpy(slot + 1, static_cast<const char*>(packet) + sizeof(first), 60);
  __atomic_store_n(slot, first, __ATOMIC_RELEASE);
}

void Session::submit_bytes(const void* packet, hsa_queue_t* target) {
  uint64_t index = hsa_queue_add_write_index_relaxed(target, 1);
  while (index - hsa_queue_load_read_index_scacquire(target) >= target->size) {
  }
  publish(target, index, packet);
  hsa_signal_store_screlease(target->doorbell_signal, index);
}

hsa_signal_t Session::block_queue() const {
  hsa_signal_t gate = new_signal();
  submit(barrier(gate, {false, HSA_FENCE_SCOPE_NONE, HSA_FENCE_SCOPE_NONE}));
  return gate;
}

hsa_signal_t Session::copy(void* to, const void* from, const std::vector<hsa_signal_t>& after,
                           size_t size) const {
  hsa_signal_t done = new_signal();
  must(hsa_amd_memory_async_copy(to, gpus[0], from, gpus[0], size, after.size(),
                                 after.empty() ? nullptr : after.data(), done));
  return done;
}

}  // namespace gantry::sim::test
