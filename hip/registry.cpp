#include "hip/registry.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace gantry::hip {
namespace {

// What compiler/passes/kernels/files.cpp adds to the name of a variable that programs share.
constexpr const char* kAddressSuffix = "$address";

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

// hipErrorInvalidSymbol if the program has no pointer of that name.
hipError_t set_pointer(Program& program, int device, const std::string& name, const void* value) {
  gantry_symbol_handle pointer{};
  HIP_TRY(program.find_symbol(device, name, pointer));
  return as_hip(gantry_symbol_write(pointer, 0, &value, sizeof value));
}

bool is_reached_by_pointer(const Definition& definition, int device) {
  gantry_symbol_handle pointer{};
  return definition.program->find_symbol(device, definition.name + kAddressSuffix, pointer) ==
         hipSuccess;
}

// Makes a later program's variable the same as the first one's: by its pointer if it has one, and
// otherwise by giving it the value so far.
hipError_t join_variable(const Definition& own, const Definition& first, int device) {
  gantry_symbol_handle original{};
  void* address = nullptr;
  HIP_TRY(first.program->find_symbol(device, first.name, original));
  HIP_TRY(gantry_symbol_get(original, &address, nullptr));
  if (is_reached_by_pointer(own, device)) {
    return set_pointer(*own.program, device, own.name + kAddressSuffix, address);
  }
  gantry_symbol_handle copy{};
  std::vector<std::byte> value(std::min(own.bytes, first.bytes));
  HIP_TRY(own.program->find_symbol(device, own.name, copy));
  HIP_TRY(gantry_symbol_read(original, 0, value.data(), value.size()));
  return as_hip(gantry_symbol_write(copy, 0, value.data(), value.size()));
}

// Comes before the program's first kernel on the device.
hipError_t join_variables(Program& program, int device) {
  if (program.is_joined(device)) {
    return hipSuccess;
  }
  Registry& registry = the<Registry>();
  std::unique_lock lock(registry.mutex);
  const Definitions variables = registry.variables;
  lock.unlock();
  for (const auto& [host, all] : variables) {
    for (const Definition& own : all) {
      hipError_t joined = hipSuccess;
      if (own.program.get() == &program && own.is_managed) {
        joined = set_pointer(program, device, own.name, host);
      } else if (own.program.get() == &program && &own != &all.front()) {
        joined = join_variable(own, all.front(), device);
      }
      HIP_TRY(joined != hipErrorInvalidSymbol ? joined : hipSuccess);
    }
  }
  program.note_joined(device);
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
  program->unload();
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
  Registry& registry = the<Registry>();
  std::unique_lock lock(registry.mutex);
  const std::vector<std::shared_ptr<Program>> programs = registry.programs;
  lock.unlock();
  for (const std::shared_ptr<Program>& program : programs) {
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
  Program& program = *all.front().program;
  HIP_TRY(program.find_kernel(device, all.front().name, kernel.handle));
  HIP_TRY(join_variables(program, device));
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
  variable = {all.front().bytes, {const_cast<void*>(host)}};
  if (all.front().is_managed) {
    return hipSuccess;
  }
  HIP_TRY(address_of(all.front(), device, variable.copies.front()));
  if (is_reached_by_pointer(all.front(), device)) {
    return hipSuccess;
  }
  for (const Definition& later : std::span(all).subspan(1)) {
    HIP_TRY(join_variables(*later.program, device));
    HIP_TRY(address_of(later, device, variable.copies.emplace_back()));
  }
  return hipSuccess;
}

}  // namespace gantry::hip
