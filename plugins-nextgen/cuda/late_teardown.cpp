#include "plugins-nextgen/cuda/late_teardown.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <span>
#include <string_view>
#include <utility>

#include "support/bytes.h"

namespace gantry::cuda {
namespace {

struct Handler {
  void (*function)(void*);
  void* argument;
  Handler* older;
};

constinit std::atomic<Handler*> newest_handler = nullptr;

int keep_handler(void (*function)(void*), void* argument, void* /*library*/) {
  auto* handler = new Handler{function, argument, newest_handler};
  while (!newest_handler.compare_exchange_weak(handler->older, handler)) {
  }
  return 0;
}

// The priority puts it after the destructor that keeps other threads out.
[[gnu::destructor(101)]] void run_kept_handlers() {
  for (const Handler* each = newest_handler; each != nullptr; each = each->older) {
    each->function(each->argument);
  }
}

uintptr_t dynamic_value(const link_map& object, ElfW(Sxword) tag) {
  const ElfW(Dyn)* entry = object.l_ld;
  while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
    ++entry;
  }
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// The word through which the object that defines `anchor` calls `function`. Null if there is none,
// or if it may be read-only, as it is unless calls are bound lazily.
void** find_import(const void* anchor, std::string_view function) {
  Dl_info place{};
  link_map* object = nullptr;
  if (dladdr1(anchor, &place, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    return nullptr;
  }
  auto value = [&](ElfW(Sxword) tag) { return dynamic_value(*object, tag); };
  const bool binds_at_once =
      (value(DT_FLAGS) & DF_BIND_NOW) != 0 || (value(DT_FLAGS_1) & DF_1_NOW) != 0;
  // On some processors the dynamic linker leaves these addresses relative.
  if (binds_at_once || value(DT_PLTREL) != DT_RELA || value(DT_JMPREL) < object->l_addr) {
    return nullptr;
  }
  const auto* symbols = static_cast<const ElfW(Sym)*>(as_pointer(value(DT_SYMTAB)));
  const auto* names = static_cast<const char*>(as_pointer(value(DT_STRTAB)));
  const std::span calls(static_cast<const ElfW(Rela)*>(as_pointer(value(DT_JMPREL))),
                        value(DT_PLTRELSZ) / sizeof(ElfW(Rela)));
  for (const ElfW(Rela) & call : calls) {
    if (names + symbols[ELF64_R_SYM(call.r_info)].st_name == function) {
      return static_cast<void**>(as_pointer(object->l_addr + call.r_offset));
    }
  }
  return nullptr;
}

}  // namespace

LateTeardown::LateTeardown(const void* anchor) : import_(find_import(anchor, "__cxa_atexit")) {
  if (import_ != nullptr) {
    original_ = std::exchange(*import_, reinterpret_cast<void*>(keep_handler));
  }
}

LateTeardown::~LateTeardown() {
  if (import_ != nullptr) {
    *import_ = original_;
  }
}

}  // namespace gantry::cuda
