// gantry-hipcc's command line, in hipcc's spelling or nvcc's, sorted by who takes each option.
//
// It touches neither files nor the environment.
#pragma once

#include "compiler/driver/kernels/back_end.h"

namespace gantry::cc::hip {

struct Source {
  std::string path;
  std::string language;  // as -x gave it, or empty
  size_t place;          // of its object, in `Options::link`
};

struct Options {
  enum class Goal {
    kProgram,
    kObjects,
    kModule,      // only the devices' code, for hipModuleLoad
    kHostText,    // preprocessed or dependencies, which the host's pass alone gives
    kCheck,       // -fsyntax-only
    kDeviceLink,  // nvcc's -dlink
    kHelp,
    kVersion,
  };

  Goal goal = Goal::kProgram;
  std::string output;
  std::vector<Source> sources;

  Arguments architectures;       // from --offload-arch
  Arguments nvcc_architectures;  // from -arch and -gencode, which the first kind overrides
  std::optional<std::string> cuda_path;

  bool is_nvcc = false;  // it has been called as nvcc would be
  bool is_relocatable = false;
  bool has_openmp = false;
  bool has_level = false;
  bool emits_assembly = false;
  bool skips_devices = false;
  bool line_tables = false;
  bool keeps_files = false;
  bool is_verbose = false;
  bool is_dry_run = false;

  Arguments every_pass;
  Arguments host_pass;
  Arguments device_passes;
  BackEndOptions back_end;
  Arguments link;  // with an empty place for each source
};

inline bool is_openmp_option(std::string_view option) {
  return option == "-fopenmp" || option.starts_with("-fopenmp=");
}

// `program` is the name that it was called by.
Result<Options> parse_options(std::string_view program, const Arguments& arguments);

}  // namespace gantry::cc::hip
