#include "hip/registry.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "hip/shared_variables.h"

namespace gantry::hip {
namespace {

struct Definition {
  std::shared_ptr<Program> program;
  std::string name;
  size_t bytes = 0;
  bool is_managed = false;
};

// In the order of registration.
using Definitions = std::unordered_map<const void*, std::vector<Definition>>;

struct Registry {
  std::mutex mutex;
  std::vector<std::shared_ptr<Program>> programs;
  size_t numbered = 0;  // of the programs
  Definitions kernels;
  Definitions variables;
};

constinit std::atomic<bool> has_unnumbered = false;
// It rises whenever a kernel's handle may have become invalid.
constinit std::atomic<uint64_t> generation = 1;

struct RecentKernel {
  const void* host;
  int device;
  uint64_t generation;
  Kernel kernel;
};
constinit thread_local std::array<RecentKernel, 31> recent_kernels{};

void add(Definitions Registry::* table, Program* program, const void* host, Definition definition) {
  Registry& registry = the<Registry>();
  std::scoped_lock lock(registry.mutex);
  const auto found = std::find_if(registry.programs.rbegin(), registry.programs.rend(),
                                  [&](const auto& each) { return each.get() == program; });
  std::vector<Definition>& all = (registry.*table)[host];
  // Under -fgpu-rdc, several files register the same thing for one program.
  if (std::ranges::count(all, *found, &Definition::program) == 0) {
    definition.program = *found;
    all.push_back(std::move(definition));
  }
}

std::vector<Definition> find(Definitions Registry::* table, const void* host) {
  Registry& registry = the<Registry>();
  std::scoped_lock lock(registry.mutex);
  const auto found = (registry.*table).find(host);
  return found != (registry.*table).end() ? found->second : std::vector<Definition>();
}

hipError_t address_of(const Definition& definition, int device, void*& address) {
  gantry_symbol_handle symbol{};
  HIP_TRY(definition.program->find_symbol(device, definition.name, symbol));
  return as_hip(gantry_symbol_get(symbol, &address, nullptr));
}

std::vector<std::shared_ptr<Program>> all_programs() {
  std::scoped_lock lock(the<Registry>().mutex);
  return the<Registry>().programs;
}

std::vector<std::pair<const void*, Definition>> managed_variables() {
  std::vector<std::pair<const void*, Definition>> found;
  std::scoped_lock lock(the<Registry>().mutex);
  for (const auto& [host, all] : the<Registry>().variables) {
    for (const Definition& each : all) {
      if (each.is_managed) {
        found.emplace_back(host, each);
      }
    }
  }
  return found;
}

// A program whose kernels do not use the variable may lack it.
hipError_t set_pointer(Program& program, int device, const std::string& name, const void* value) {
  gantry_symbol_handle pointer{};
  const hipError_t found = program.find_symbol(device, name, pointer);
  if (found != hipSuccess) {
    return found == hipErrorInvalidSymbol ? hipSuccess : found;
  }
  return as_hip(gantry_symbol_write(pointer, 0, &value, sizeof value));
}

// Comes before the program's first kernel on the device. A shared `__managed__` variable may have
// been registered by another program alone, and then its pointer is set by name.
hipError_t join_variables(const std::shared_ptr<Program>& program, int device) {
  if (program->is_joined(device)) {
    return hipSuccess;
  }
  HIP_TRY(share_variables(program, device));
  for (const auto& [host, managed] : managed_variables()) {
    if (managed.program == program ||
        sharing_of(*program, device, managed.name, sizeof host) == Sharing::kByPointer) {
      HIP_TRY(set_pointer(*program, device, managed.name, host));
    }
  }
  program->note_joined(device);
  return hipSuccess;
}

}  // namespace

Program* add_program(const void* bundle) {
  Registry& registry = the<Registry>();
  std::scoped_lock lock(registry.mutex);
  has_unnumbered = true;
  return registry.programs.emplace_back(std::make_shared<Program>(bundle)).get();
}

void remove_program(Program* program) {
  // It is unloaded after the lock is released.
  std::shared_ptr<Program> removed;
  stop_sharing(*program, std::nullopt);
  Registry& registry = the<Registry>();
  std::scoped_lock lock(registry.mutex);
  for (Definitions* table : {&registry.kernels, &registry.variables}) {
    for (auto& [host, all] : *table) {
      std::erase_if(all, [&](const Definition& each) { return each.program.get() == program; });
    }
    std::erase_if(*table, [](const auto& entry) { return entry.second.empty(); });
  }
  const auto found = std::ranges::find(registry.programs, program, &std::shared_ptr<Program>::get);
  registry.numbered -= static_cast<size_t>(found - registry.programs.begin()) < registry.numbered;
  removed = std::move(*found);
  registry.programs.erase(found);
  ++generation;
}

void add_kernel(Program* program, const void* host, const char* name) {
  add(&Registry::kernels, program, host, {.name = name});
}

void add_variable(Program* program, const void* host, const char* name, size_t bytes,
                  bool is_managed) {
  add(&Registry::variables, program, host,
      {.name = name, .bytes = bytes, .is_managed = is_managed});
}

// No thread goes on before the devices have their numbers, so each that finds a program without
// them loads it, rather than wait for another thread that is doing so.
void number_devices() {
  Registry& registry = the<Registry>();
  while (has_unnumbered.load(std::memory_order_acquire)) [[unlikely]] {
    std::unique_lock lock(registry.mutex);
    if (registry.numbered == registry.programs.size()) {
      has_unnumbered = false;
      return;
    }
    const std::shared_ptr<Program> program = registry.programs[registry.numbered];
    lock.unlock();
    program->number_devices();
    lock.lock();
    if (registry.numbered < registry.programs.size() &&
        registry.programs[registry.numbered] == program) {
      ++registry.numbered;
    }
  }
}

void reset_programs(int device) {
  for (const std::shared_ptr<Program>& program : all_programs()) {
    stop_sharing(*program, device);
    program->unload(device);
  }
  ++generation;
}

hipError_t find_kernel(const void* host, int device, Kernel& kernel) {
  RecentKernel& recent = recent_kernels[reinterpret_cast<uintptr_t>(host) % recent_kernels.size()];
  const uint64_t now = generation.load(std::memory_order_acquire);
  if (recent.host == host && recent.device == device && recent.generation == now) [[likely]] {
    kernel = recent.kernel;
    return hipSuccess;
  }
  const std::vector<Definition> all = find(&Registry::kernels, host);
  HIP_TRY(require(!all.empty(), hipErrorInvalidDeviceFunction));
  HIP_TRY(all.front().program->find_kernel(device, all.front().name, kernel.handle));
  HIP_TRY(join_variables(all.front().program, device));
  const gantry_parameter* parameters = nullptr;
  size_t count = 0;
  HIP_TRY(gantry_kernel_get_parameters(kernel.handle, &parameters, &count));
  kernel.parameters = {parameters, count};
  recent = {host, device, now, kernel};
  return hipSuccess;
}

hipError_t find_variable(const void* host, int device, Variable& variable) {
  const std::vector<Definition> all = find(&Registry::variables, host);
  HIP_TRY(require(!all.empty(), hipErrorInvalidSymbol));
  const auto& [program, name, bytes, is_managed] = all.front();
  variable = {bytes, {const_cast<void*>(host)}};
  if (is_managed) {
    return hipSuccess;
  }
  HIP_TRY(join_variables(program, device));
  const Sharing sharing = sharing_of(*program, device, name, bytes);
  if (sharing == Sharing::kNone) {
    const hipError_t found = address_of(all.front(), device, variable.copies.front());
    if (found != hipErrorInvalidSymbol) {
      return found;
    }
  }
  // Every copy is written in the stream's turn, so every one has to exist by now.
  for (const std::shared_ptr<Program>& other : all_programs()) {
    if (sharing != Sharing::kByPointer && !other->is_joined(device) && other->mentions(name)) {
      HIP_TRY(join_variables(other, device));
    }
  }
  variable.copies = find_shared(device, name, bytes);
  return require(!variable.copies.empty(), hipErrorInvalidSymbol);
}

}  // namespace gantry::hip
