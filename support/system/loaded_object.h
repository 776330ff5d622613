// The program or a shared library, as the dynamic loader has laid it out in this process.
//
// Any thread may call anything here, on objects that are fully loaded and that stay so meanwhile.
// Two threads must not write to one object at once.
#pragma once

#include <link.h>

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "support/address_range.h"
#include "support/status.h"

namespace gantry {

class LoadedObject {
 public:
  // Stops at the first object for which `matches` is true. The program itself comes first.
  template <class Predicate>
  static bool any(Predicate matches) {
    auto call = [](dl_phdr_info* info, size_t, void* argument) -> int {
      const LoadedObject object(info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum});
      return (*static_cast<Predicate*>(argument))(object);
    };
    return dl_iterate_phdr(call, &matches) != 0;
  }
  static std::optional<LoadedObject> containing(uintptr_t address);
  // The dynamic loader itself. Unlike the two above, this takes none of its locks.
  static LoadedObject loader();

  // From its first segment to its last, with any holes between.
  AddressRange extent() const;
  bool contains(uintptr_t address) const { return loaded_segment(address) != nullptr; }
  // Whether the object never means to write there once it has been relocated.
  bool is_constant(uintptr_t address) const;
  // Whether it is linked against a library whose name starts so.
  bool needs(std::string_view prefix) const;

  // A slot is a word that holds the address by which the object calls that function.
  void for_each_import(
      const std::function<void(std::string_view name, uintptr_t slot)>& visit) const;
  static uintptr_t read(uintptr_t slot);
  // Stores one word atomically, even in a page that is read-only.
  Status write(uintptr_t address, uintptr_t value) const;
  // The object defines `symbol`. The loader reads it whenever it binds an import of that name.
  Status redefine(const ElfW(Sym) & symbol, uintptr_t function) const;
  // The loader will call none of its destructor functions.
  Status drop_finalizers() const;

 private:
  LoadedObject(uintptr_t base, std::span<const ElfW(Phdr)> headers)
      : base_(base), headers_(headers) {}

  AddressRange range_of(const ElfW(Phdr) & header) const;
  AddressRange find_segment(uint32_t type) const;
  const ElfW(Phdr) * loaded_segment(uintptr_t address) const;
  int protection_of(uintptr_t address, AddressRange page) const;

  uintptr_t base_;
  std::span<const ElfW(Phdr)> headers_;
};

}  // namespace gantry
