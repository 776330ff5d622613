// One run of the pipeline, as the rest of Gantry asks for it. Nothing here needs LLVM's headers.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/passes/row.h"
#include "support/status.h"

namespace gantry::passes {

// For NVIDIA an object is PTX too, which only ptxas can assemble.
enum class Format { kText, kBitcode, kAssembly, kObject };

struct Input {
  std::string path;
  bool whole_archive = false;
};

struct Job {
  Source source = kOpenMp;
  Vendor vendor = kHost;
  std::string chip;  // for NVIDIA and AMD

  // IR and archives. If `has_linker`, also whatever only the target's linker can read.
  std::vector<Input> inputs;
  bool has_linker = false;
  std::string runtime;  // the device runtime: IR, or an archive with that as its only member
  std::set<std::string> required_symbols;  // defined and left visible, though no IR may use them
  bool keeps_all_symbols = false;

  bool is_library = false;    // another image may define its variables too
  std::string export_folder;  // takes the code that other links may import, if there is any
  std::vector<std::string> libraries;  // shared ones that the link names, to import code from

  char level = '2';  // of optimisation: 0 to 3, s or z
  int codegen_level = 2;
  Format format = Format::kObject;
  std::vector<std::string> llvm_options;
  std::string remarks_file;

  std::optional<std::vector<std::string>> passes;  // to run in place of the pipeline
  std::vector<std::string> print_after;            // names of passes, or "all"
};

// For each kernel that has any, how many of its registers hold what CUDA would keep in constant
// memory.
using HeldParameters = std::map<std::string, unsigned>;

struct Output {
  std::string code;                 // empty if the link has only machine code
  std::string manifest;             // an encoded compiler::Manifest, for kKernels
  std::set<std::string> used_up;    // the inputs that hold nothing for the target's linker
  bool needs_machine_code = false;  // of another input
  HeldParameters held_parameters;
};

// The rows that the job would run. It fails if the job names a pass that does not exist.
Result<std::vector<Row>> rows_of(const Job& job);

// Call it once. If LLVM itself fails, this reports that and ends the process.
Result<Output> run(const Job& job);

}  // namespace gantry::passes
