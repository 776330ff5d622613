#include "support/system/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "support/address_range.h"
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

  bool contains(uintptr_t address) const { return loaded_segment(address) != nullptr; }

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
        if (std::ranges::count(kCallRelocations, ELF64_R_TYPE(relocation.r_info)) > 0) {
          visit(names + symbol.st_name, base_ + relocation.r_offset);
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
    for_each_import([&](const char* /*name*/, uintptr_t slot) {
      if (outcome.ok() && word_at(slot) == replacement.original) {
        outcome = write(slot, replacement.function);
      }
    });
    return outcome;
  }

  // The object defines `symbol`. The loader reads it whenever it binds an import of that name.
  Status redefine(const ElfW(Sym) & symbol, uintptr_t function) const {
    return write(as_address(&symbol.st_value), function - base_);
  }

 private:
  static std::atomic_ref<uintptr_t> word_at(uintptr_t address) {
    return std::atomic_ref(*static_cast<uintptr_t*>(as_pointer(address)));
  }

  Status write(uintptr_t address, uintptr_t value) const {
    const uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
    const auto page = AddressRange::of(address - address % page_bytes, page_bytes);
    const int protection = protection_of(address, page);
    if (mprotect(as_pointer(page.begin), page_bytes, protection | PROT_WRITE) != 0) {
      return system_failure("mprotect");
    }
    word_at(address) = value;
    mprotect(as_pointer(page.begin), page_bytes, protection);
    return {};
  }

  int protection_of(uintptr_t address, AddressRange page) const {
    // The loader leaves a page writable if the protected part ends within it.
    if (const AddressRange relro = find_segment(PT_GNU_RELRO);
        relro.contains(address) && page.end <= relro.end) {
      return PROT_READ;
    }
    const uint32_t flags = loaded_segment(address)->p_flags;
    return PROT_READ | ((flags & PF_W) != 0 ? PROT_WRITE : 0) |
           ((flags & PF_X) != 0 ? PROT_EXEC : 0);
  }

  const ElfW(Phdr) * loaded_segment(uintptr_t address) const {
    const auto found = std::ranges::find_if(headers_, [&](const ElfW(Phdr) & header) {
      return header.p_type == PT_LOAD && range_of(header).contains(address);
    });
    return found != headers_.end() ? &*found : nullptr;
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

// Null if there is none.
const ElfW(Sym) * symbol_at(uintptr_t address) {
  Dl_info place{};
  void* symbol = nullptr;
  dladdr1(as_pointer(address), &place, &symbol, RTLD_DL_SYMENT);
  return static_cast<const ElfW(Sym)*>(symbol);
}

}  // namespace

TemporaryReplacement::TemporaryReplacement(Replacement replacement)
    : original_(replacement.original), symbol_(symbol_at(original_)) {
  define_as(replacement.function);
}

TemporaryReplacement::~TemporaryReplacement() {
  define_as(original_);
}

void TemporaryReplacement::define_as(uintptr_t function) const {
  any_object([&](const LoadedObject& object) {
    return symbol_ != nullptr && object.contains(original_) &&
           object.redefine(*static_cast<const ElfW(Sym)*>(symbol_), function).ok();
  });
}

bool any_client_imports(std::span<const std::string_view> names) {
  return any_object(
      [&](const LoadedObject& object) { return object.is_client() && object.imports(names); });
}

bool object_imports(uintptr_t address, std::span<const std::string_view> names) {
  return any_object([&](const LoadedObject& object) {
    return object.contains(address) && object.imports(names);
  });
}

Status interpose(std::span<const Replacement> replacements) {
  for (const Replacement& replacement : replacements) {
    const ElfW(Sym)* symbol = symbol_at(replacement.original);
    if (symbol == nullptr) {
      return error(GANTRY_ERROR_NOT_FOUND, "no symbol is at {:#x}", replacement.original);
    }
    Status outcome;
    any_object([&](const LoadedObject& object) {
      if (object.contains(replacement.original)) {
        outcome = object.redefine(*symbol, replacement.function);
      }
      if (outcome.ok() && !object.contains(replacement.function)) {
        outcome = object.rebind(replacement);
      }
      return !outcome.ok();
    });
    GANTRY_TRY(std::move(outcome));
  }
  return {};
}

}  // namespace gantry
