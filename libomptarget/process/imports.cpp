#include "libomptarget/process/imports.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "libomptarget/base/address_range.h"
#include "support/bytes.h"
#include "support/file.h"

namespace gantry {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kCallRelocations[] = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#elif defined(__aarch64__)
constexpr uint32_t kCallRelocations[] = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#elif defined(__powerpc64__)
constexpr uint32_t kCallRelocations[] = {R_PPC64_JMP_SLOT, R_PPC64_GLOB_DAT};
#else
#error "name the relocations by which this processor calls another object's functions"
#endif

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info)
      : base_(info.dlpi_addr), headers_(info.dlpi_phdr, info.dlpi_phnum) {
    if (const AddressRange segment = find_segment(PT_DYNAMIC); segment.bytes() > 0) {
      const std::span all(static_cast<const ElfW(Dyn)*>(as_pointer(segment.begin)),
                          segment.bytes() / sizeof(ElfW(Dyn)));
      dynamic_ = {all.begin(), std::ranges::find(all, DT_NULL, &ElfW(Dyn)::d_tag)};
    }
  }

  bool contains(uintptr_t address) const {
    return std::ranges::any_of(headers_, [&](const ElfW(Phdr) & header) {
      return header.p_type == PT_LOAD && range_of(header).contains(address);
    });
  }

  bool is_client() const {
    const char* names = table<char>(DT_STRTAB);
    return std::ranges::any_of(dynamic_, [&](const ElfW(Dyn) & entry) {
      return entry.d_tag == DT_NEEDED &&
             std::string_view(names + entry.d_un.d_val).starts_with("libomptarget.so");
    });
  }

  // Calls `visit(name, slot)`, where the slot holds the address that the object uses.
  template <class Visit>
  void for_each_import(Visit visit) const {
    const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
    const char* names = table<char>(DT_STRTAB);
    // The many relocations that name no symbol come first.
    for (const auto& list : {relocations(DT_JMPREL, DT_PLTRELSZ),
                             relocations(DT_RELA, DT_RELASZ).subspan(value(DT_RELACOUNT))}) {
      for (const ElfW(Rela) & relocation : list) {
        const ElfW(Sym) & symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (std::ranges::count(kCallRelocations, ELF64_R_TYPE(relocation.r_info)) > 0 &&
            symbol.st_shndx == SHN_UNDEF) {
          visit(std::string_view(names + symbol.st_name), base_ + relocation.r_offset);
        }
      }
    }
  }

  bool imports(std::span<const std::string_view> names) const {
    bool found = false;
    for_each_import([&](std::string_view name, uintptr_t /*slot*/) {
      found = found || std::ranges::count(names, name) > 0;
    });
    return found;
  }

  Status rebind(const Replacement& replacement) const {
    Status outcome;
    for_each_import([&](std::string_view name, uintptr_t slot) {
      if (outcome.ok() && name == replacement.name) {
        outcome = write(slot, replacement.function);
      }
    });
    return outcome;
  }

 private:
  Status write(uintptr_t slot, void* function) const {
    const uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
    const uintptr_t page = slot - slot % page_bytes;
    // The dynamic linker leaves a page writable if the protected part ends within it.
    const AddressRange relro = find_segment(PT_GNU_RELRO);
    const bool is_protected = relro.contains(slot) && page + page_bytes <= relro.end;
    if (is_protected && mprotect(as_pointer(page), page_bytes, PROT_READ | PROT_WRITE) != 0) {
      return system_failure("mprotect");
    }
    std::atomic_ref(*static_cast<void**>(as_pointer(slot))).store(function);
    if (is_protected) {
      mprotect(as_pointer(page), page_bytes, PROT_READ);
    }
    return {};
  }

  AddressRange range_of(const ElfW(Phdr) & header) const {
    return AddressRange::of(base_ + header.p_vaddr, header.p_memsz);
  }

  AddressRange find_segment(uint32_t type) const {
    const auto found = std::ranges::find(headers_, type, &ElfW(Phdr)::p_type);
    return found != headers_.end() ? range_of(*found) : AddressRange();
  }

  uintptr_t value(ElfW(Sxword) tag) const {
    const auto found = std::ranges::find(dynamic_, tag, &ElfW(Dyn)::d_tag);
    return found != dynamic_.end() ? found->d_un.d_val : 0;
  }

  // The dynamic linker has added the base already, unless the section is read-only.
  template <class T>
  const T* table(ElfW(Sxword) tag) const {
    const uintptr_t address = value(tag);
    return static_cast<const T*>(as_pointer(address < base_ ? base_ + address : address));
  }

  std::span<const ElfW(Rela)> relocations(ElfW(Sxword) start, ElfW(Sxword) bytes) const {
    return {table<ElfW(Rela)>(start), value(bytes) / sizeof(ElfW(Rela))};
  }

  uintptr_t base_;
  std::span<const ElfW(Phdr)> headers_;
  std::span<const ElfW(Dyn)> dynamic_;
};

// Stops at the first object for which `visit` is true.
template <class Visit>
bool any_object(Visit visit) {
  auto call = [](dl_phdr_info* info, size_t, void* argument) -> int {
    return (*static_cast<Visit*>(argument))(LoadedObject(*info));
  };
  return dl_iterate_phdr(call, &visit) != 0;
}

}  // namespace

bool any_client_imports(std::span<const std::string_view> names) {
  return any_object(
      [&](const LoadedObject& object) { return object.is_client() && object.imports(names); });
}

bool object_imports(uintptr_t address, std::span<const std::string_view> names) {
  return any_object([&](const LoadedObject& object) {
    return object.contains(address) && object.imports(names);
  });
}

Status rebind_imports(uintptr_t address, std::span<const Replacement> replacements) {
  Status outcome;
  any_object([&](const LoadedObject& object) {
    if (!object.contains(address)) {
      return false;
    }
    // In the order given, so that the caller can make the last one rely on the others.
    for (const Replacement& replacement : replacements) {
      if (outcome.ok()) {
        outcome = object.rebind(replacement);
      }
    }
    return true;
  });
  return outcome;
}

Status rebind_clients_import(const Replacement& replacement) {
  Status outcome;
  any_object([&](const LoadedObject& object) {
    if (object.is_client()) {
      outcome = object.rebind(replacement);
    }
    return !outcome.ok();
  });
  return outcome;
}

}  // namespace gantry
