// What run-time compilation is given, and what it gives. Plain values.
#pragma once

#include <optional>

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

// Where the host would put it in a structure of all its kernel's parameters.
struct Parameter {
  uint64_t offset;
  uint64_t bytes;

  static auto fields(auto& self) { return std::tie(self.offset, self.bytes); }
};

// A kernel's parameters as its source has them, whichever of them are indirect.
struct Signature {
  std::string kernel;
  std::vector<Parameter> parameters;

  static auto fields(auto& self) { return std::tie(self.kernel, self.parameters); }
};

// What is known of an image that it does not say itself.
struct Manifest {
  static constexpr RecordFormat kFormat = {"GANTRYMF", 2, "manifest"};

  std::vector<NamedSymbol> names;
  std::vector<LaunchBound> launch_bounds;
  std::vector<IndirectParameter> indirect_parameters;
  ListSince<2, Signature> signatures;

  static auto fields(auto& self) {
    return std::tie(self.names, self.launch_bounds, self.indirect_parameters, self.signatures);
  }

  // Spacing does not matter, nor does a leading `&`. Null if it is not one of `names`.
  const NamedSymbol* find(std::string_view expression) const;
  std::vector<std::string> expressions() const;
  uint32_t most_threads(std::string_view kernel) const;
  std::vector<IndirectParameter> indirect_parameters_of(std::string_view kernel) const;
  std::optional<std::vector<Parameter>> parameters_of(std::string_view kernel) const;
};

// Its record is what users save. A change here or in a member needs a new version, the same in each
// record that holds a manifest.
struct Compilation {
  static constexpr RecordFormat kFormat = {"GANTRYKC", 2, "saved compilation"};

  std::string image;
  Manifest manifest;
  std::string log;

  static auto fields(auto& self) { return std::tie(self.image, self.manifest, self.log); }
};

// The same code for several architectures. Programs from gantry-hipcc hold these.
struct Bundle {
  static constexpr RecordFormat kFormat = {"GANTRYKB", 2, "bundle of images"};

  std::vector<Compilation> compilations;

  static auto fields(auto& self) { return std::tie(self.compilations); }
};

// The bytes are a bundle's record, a compilation's, or else a bare image.
Result<Bundle> read_as_bundle(Bytes bytes);

// What gantry-rtc answers a Request with.
struct Reply {
  static constexpr RecordFormat kFormat = {"GANTRYRP", 2, "reply of gantry-rtc"};

  uint64_t code;  // a gantry_error_code
  std::string message;
  Compilation compilation;

  static auto fields(auto& self) { return std::tie(self.code, self.message, self.compilation); }
};

}  // namespace gantry::compiler
