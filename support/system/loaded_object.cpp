#include "support/system/loaded_object.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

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

class DynamicSection {
 public:
  DynamicSection(uintptr_t base, AddressRange segment) : base_(base) {
    const std::span all(static_cast<const ElfW(Dyn)*>(as_pointer(segment.begin)),
                        segment.bytes() / sizeof(ElfW(Dyn)));
    entries_ = {all.begin(), std::ranges::find(all, DT_NULL, &ElfW(Dyn)::d_tag)};
  }

  std::span<const ElfW(Dyn)> entries() const { return entries_; }

  uintptr_t value(ElfW(Sxword) tag) const {
    const auto found = std::ranges::find(entries_, tag, &ElfW(Dyn)::d_tag);
    return found != entries_.end() ? found->d_un.d_val : 0;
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

 private:
  uintptr_t base_;
  std::span<const ElfW(Dyn)> entries_;
};

std::atomic_ref<uintptr_t> word_at(uintptr_t address) {
  return std::atomic_ref(*static_cast<uintptr_t*>(as_pointer(address)));
}

}  // namespace

std::optional<LoadedObject> LoadedObject::containing(uintptr_t address) {
  std::optional<LoadedObject> found;
  any([&](const LoadedObject& object) {
    found = object.contains(address) ? std::optional(object) : std::nullopt;
    return found.has_value();
  });
  return found;
}

LoadedObject LoadedObject::loader() {
  const uintptr_t base = _r_debug.r_ldbase;
  const auto& file = *static_cast<const ElfW(Ehdr)*>(as_pointer(base));
  return {base, {static_cast<const ElfW(Phdr)*>(as_pointer(base + file.e_phoff)), file.e_phnum}};
}

AddressRange LoadedObject::extent() const {
  AddressRange all = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr) & header : headers_) {
    if (header.p_type == PT_LOAD) {
      all = {std::min(all.begin, range_of(header).begin), std::max(all.end, range_of(header).end)};
    }
  }
  return all;
}

bool LoadedObject::is_constant(uintptr_t address) const {
  const ElfW(Phdr)* segment = loaded_segment(address);
  return (segment != nullptr && (segment->p_flags & PF_W) == 0) ||
         find_segment(PT_GNU_RELRO).contains(address);
}

bool LoadedObject::needs(std::string_view prefix) const {
  const DynamicSection dynamic(base_, find_segment(PT_DYNAMIC));
  const char* names = dynamic.table<char>(DT_STRTAB);
  return std::ranges::any_of(dynamic.entries(), [&](const ElfW(Dyn) & entry) {
    return entry.d_tag == DT_NEEDED &&
           std::string_view(names + entry.d_un.d_val).starts_with(prefix);
  });
}

void LoadedObject::for_each_import(
    const std::function<void(std::string_view name, uintptr_t slot)>& visit) const {
  const DynamicSection dynamic(base_, find_segment(PT_DYNAMIC));
  const auto* symbols = dynamic.table<ElfW(Sym)>(DT_SYMTAB);
  const char* names = dynamic.table<char>(DT_STRTAB);
  // DT_RELA starts with DT_RELACOUNT relocations that name no symbol, and they are most of it.
  for (const auto& list :
       {dynamic.relocations(DT_JMPREL, DT_PLTRELSZ),
        dynamic.relocations(DT_RELA, DT_RELASZ).subspan(dynamic.value(DT_RELACOUNT))}) {
    for (const ElfW(Rela) & relocation : list) {
      if (std::ranges::count(kCallRelocations, ELF64_R_TYPE(relocation.r_info)) > 0) {
        visit(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name, base_ + relocation.r_offset);
      }
    }
  }
}

uintptr_t LoadedObject::read(uintptr_t slot) {
  return word_at(slot);
}

Status LoadedObject::write(uintptr_t address, uintptr_t value) const {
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

Status LoadedObject::redefine(const ElfW(Sym) & symbol, uintptr_t function) const {
  return write(as_address(&symbol.st_value), function - base_);
}

Status LoadedObject::drop_finalizers() const {
  const auto entries = DynamicSection(base_, find_segment(PT_DYNAMIC)).entries();
  const auto bytes = std::ranges::find(entries, DT_FINI_ARRAYSZ, &ElfW(Dyn)::d_tag);
  return bytes != entries.end() ? write(as_address(&bytes->d_un.d_val), 0) : Status();
}

AddressRange LoadedObject::range_of(const ElfW(Phdr) & header) const {
  return AddressRange::of(base_ + header.p_vaddr, header.p_memsz);
}

AddressRange LoadedObject::find_segment(uint32_t type) const {
  const auto found = std::ranges::find(headers_, type, &ElfW(Phdr)::p_type);
  return found != headers_.end() ? range_of(*found) : AddressRange();
}

const ElfW(Phdr) * LoadedObject::loaded_segment(uintptr_t address) const {
  const auto found = std::ranges::find_if(headers_, [&](const ElfW(Phdr) & header) {
    return header.p_type == PT_LOAD && range_of(header).contains(address);
  });
  return found != headers_.end() ? &*found : nullptr;
}

int LoadedObject::protection_of(uintptr_t address, AddressRange page) const {
  // The loader leaves a page writable if the protected part ends within it.
  if (const AddressRange relro = find_segment(PT_GNU_RELRO);
      relro.contains(address) && page.end <= relro.end) {
    return PROT_READ;
  }
  const uint32_t flags = loaded_segment(address)->p_flags;
  return PROT_READ | ((flags & PF_W) != 0 ? PROT_WRITE : 0) | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
}

}  // namespace gantry
