// The build runs this to write what clang is pointed at, for each row of the table of compilers:
// the configuration files, and our programs under the names of its linker wrapper and device
// linkers.
#include "compiler/driver/amd_defaults.h"
#include "compiler/driver/command.h"
#include "compiler/driver/link/link_request.h"
#include "support/system/atomic_file.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

void link_to(const fs::path& program, const fs::path& link) {
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_symlink(program.lexically_relative(link.parent_path()), link);
}

Status write_files(const Compiler& compiler, const fs::path& library_dir) {
  const Toolchain toolchain = {.clang_version = compiler.version, .library_dir = library_dir};
  GANTRY_ASSIGN(const std::string configuration, configuration_file(compiler));
  GANTRY_TRY(save_file(toolchain.files().concat(".cfg"), configuration));
  if (compiler.has(kAmdDefaults)) {
    GANTRY_TRY(save_file(amd_defaults_file(toolchain), amd_defaults_text()));
  }
  if (compiler.version == kLlvmVersion) {
    link_to(toolchain.gantry_link().replace_filename("gantry-cc"), toolchain.linker_wrapper());
    for (Vendor vendor : kVendors) {
      link_to(toolchain.gantry_link(), toolchain.linker_folder(vendor) / linker_name(vendor));
    }
  }
  return {};
}

}  // namespace
}  // namespace gantry::cc

int main(int, char** argv) {
  for (const gantry::cc::Compiler& compiler : gantry::cc::kCompilers) {
    if (const gantry::Status status = gantry::cc::write_files(compiler, argv[1]); !status.ok()) {
      fmt::print(stderr, "{}: error: {}\n", argv[0], status.message());
      return 1;
    }
  }
  return 0;
}
