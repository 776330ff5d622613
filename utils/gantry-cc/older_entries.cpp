// Every link gets this object. Clang 19 puts its offload entries in a section that LLVM's linker
// wrapper no longer registers, so this entry leads the runtime to them.
#include "libomptarget/abi/records.h"

// The linker defines these if some object has that section.
[[gnu::weak]] extern char older_begin[] asm("__start_omp_offloading_entries");
[[gnu::weak]] extern char older_end[] asm("__stop_omp_offloading_entries");
// GCC gives no visibility to a declaration that has a label. Without it, the loader could bind them
// to another object's section.
asm(".hidden __start_omp_offloading_entries, __stop_omp_offloading_entries");

namespace gantry::abi {
namespace {

// The section is an array, so the compiler must not raise the alignment.
[[gnu::used, gnu::retain, gnu::section("llvm_offload_entries"),
  gnu::aligned(alignof(Entry22))]] const Entry22 kOlderTable = {.version = 1,
                                                                .language = kLanguageOlderTable,
                                                                .address = older_begin,
                                                                .name = "",
                                                                .spare = older_end};

}  // namespace
}  // namespace gantry::abi
