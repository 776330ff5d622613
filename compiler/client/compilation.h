// What run-time compilation is given, and what it gives. Plain values.
#pragma once

#include "compiler/client/record.h"

namespace gantry::compiler {

struct SourceFile {
  std::string name;
  std::string text;

  static auto fields(auto& self) { return std::tie(self.name, self.text); }
};

struct Request {
  static constexpr RecordFormat kFormat = {"GANTRYRQ", 1, "request for a compilation"};
  static constexpr size_t kMostBytes = 256 * kMiB;  // of all its texts together
  static constexpr size_t kMostItems = 65536;       // in each list

  std::string architecture;
  SourceFile source;
  std::vector<SourceFile> headers;
  std::vector<std::string> options;
  std::vector<std::string> name_expressions;

  static auto fields(auto& self) {
    return std::tie(self.architecture, self.source, self.headers, self.options,
                    self.name_expressions);
  }
};

struct NamedSymbol {
  std::string expression;
  std::string linker_name;

  static auto fields(auto& self) { return std::tie(self.expression, self.linker_name); }
};

// SPIR-V has no place for a kernel's __launch_bounds__.
struct LaunchBound {
  std::string kernel;
  uint64_t threads;

  static auto fields(auto& self) { return std::tie(self.kernel, self.threads); }
};

// A structure that is too large for the vendor's launch. The kernel takes the address of a copy.
struct IndirectParameter {
  static constexpr uint64_t kAlignment = 256;

  std::string kernel;
  uint64_t index;
  uint64_t bytes;

  static auto fields(auto& self) { return std::tie(self.kernel, self.index, self.bytes); }
};

// What is known of an image that it does not say itself.
struct Manifest {
  static constexpr RecordFormat kFormat = {"GANTRYMF", 1, "manifest"};

  std::vector<NamedSymbol> names;
  std::vector<LaunchBound> launch_bounds;
  std::vector<IndirectParameter> indirect_parameters;

  static auto fields(auto& self) {
    return std::tie(self.names, self.launch_bounds, self.indirect_parameters);
  }

  // Spacing does not matter, nor does a leading `&`. Null if it is not one of `names`.
  const NamedSymbol* find(std::string_view expression) const;
  std::vector<std::string> expressions() const;
  uint32_t most_threads(std::string_view kernel) const;
  std::vector<IndirectParameter> indirect_parameters_of(std::string_view kernel) const;
};

// Its record is what users save, so a change here or in a member needs a new version.
struct Compilation {
  static constexpr RecordFormat kFormat = {"GANTRYKC", 1, "saved compilation"};

  std::string image;
  Manifest manifest;
  std::string log;

  static auto fields(auto& self) { return std::tie(self.image, self.manifest, self.log); }
};

// What gantry-rtc answers a Request with.
struct Reply {
  static constexpr RecordFormat kFormat = {"GANTRYRP", 1, "reply of gantry-rtc"};

  uint64_t code;  // a gantry_error_code
  std::string message;
  Compilation compilation;

  static auto fields(auto& self) { return std::tie(self.code, self.message, self.compilation); }
};

}  // namespace gantry::compiler
