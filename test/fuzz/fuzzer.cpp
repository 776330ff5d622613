// libFuzzer's entry point. FUZZ_TARGET names the parser; scripts/testing/fuzz.py has its seeds.
#include <map>

#include "test/fuzz/targets.h"

namespace gantry::fuzz {
namespace {

using Target = void (*)(Bytes);

Target chosen_target() {
  const std::map<std::string_view, Target> targets = {
      {"elf", elf},
      {"image", image},
      {"amdgpu-metadata", amdgpu_metadata},
      {"target-id", target_id},
      {"kernel-name", kernel_name},
      {"entry-table", entry_table},
      {"settings", environment},
      {"printf-record", printf_record},
      {"printf-ring", printf_ring},
      {"cache-file", cache_file},
      {"saved-compilation", saved_compilation},
  };
  const char* name = std::getenv("FUZZ_TARGET");
  const auto found = targets.find(name != nullptr ? name : "");
  if (found == targets.end()) {
    std::fputs("FUZZ_TARGET must name a target; `./dev test --fuzz 1 --list` shows them\n", stderr);
    std::exit(2);
  }
  return found->second;
}

}  // namespace
}  // namespace gantry::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const gantry::fuzz::Target target = gantry::fuzz::chosen_target();
  target(gantry::as_bytes(data, size));
  return 0;
}
