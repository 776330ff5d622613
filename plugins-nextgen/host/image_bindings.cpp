#include "plugins-nextgen/host/image_bindings.h"

#include <array>
#include <utility>

#include "plugins-nextgen/host/controls.h"
#include "plugins-nextgen/host/league_tasks.h"
#include "support/plugin/exit_handlers.h"

namespace gantry::host {
namespace {

// The image's worker threads belong to libomp and carry no mark of their device, so the answer has
// to be part of the function.
template <int Value>
int constant() {
  return Value;
}

template <int... Values>
constexpr auto make_constants(std::integer_sequence<int, Values...>) {
  return std::array{&constant<Values>...};
}

constexpr auto kConstants = make_constants(std::make_integer_sequence<int, kMaxDeviceNumber>());

uintptr_t replacement(std::string_view name, int32_t device_number) {
  if (name == "omp_get_device_num") {
    return reinterpret_cast<uintptr_t>(kConstants[device_number]);
  }
  if (name == "omp_is_initial_device") {
    return reinterpret_cast<uintptr_t>(kConstants[0]);
  }
  if (name == "__cxa_atexit") {
    return reinterpret_cast<uintptr_t>(&keep_exit_handler);
  }
  const uintptr_t setter = guarded_setter(name);
  return setter != 0 ? setter : guarded_task_maker(name);
}

}  // namespace

void bind_imports(std::span<const ElfSymbol> symbols, int32_t device_number,
                  std::span<std::byte> copy) {
  for (const ElfSymbol& symbol : symbols) {
    uintptr_t address = replacement(symbol.name, device_number);
    if (address == 0 || symbol.entry.st_shndx != SHN_UNDEF) {
      continue;
    }
    // The loader looks no further for a local symbol, and does not relocate an absolute one.
    Elf64_Sym bound = symbol.entry;
    bound.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    bound.st_shndx = SHN_ABS;
    bound.st_value = address;
    std::memcpy(&copy[symbol.entry_offset], &bound, sizeof bound);
  }
}

}  // namespace gantry::host
