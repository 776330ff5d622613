// What the user asked for: gantry-cc's own options, taken out of a compiler's command line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/passes/row.h"
#include "support/system/process.h"

namespace gantry::cc {

enum class Action { kCompile, kPrintFlags, kWriteConfiguration, kHelp, kVersion };
enum class Language { kC, kCxx, kFortran };
enum class DeviceRuntime { kGantry, kStock };

using passes::Vendor;
constexpr Vendor kVendors[] = {Vendor::kNvidia, Vendor::kAmd, Vendor::kIntel, Vendor::kHost};

struct Target {
  Vendor vendor;
  std::string architecture;

  bool operator==(const Target&) const = default;
};

struct Request {
  Action action = Action::kCompile;
  Language language = Language::kC;
  DeviceRuntime device_runtime = DeviceRuntime::kGantry;
  bool ptx = false;

  std::vector<Target> targets;  // without repeats
  bool native = false;          // this machine's devices are still to be added to `targets`

  // What clang's own options say.
  bool names_triples = false;  // -fopenmp-targets, so the user chooses targets clang's way
  bool has_input = false;
  bool links = true;
  int link_level = 2;  // of optimisation, from 0 to 3
  std::optional<std::string> cuda_path;
  bool names_rocm = false;

  Arguments passed_through;  // in their order

  void add_target(const Target& target);
  bool targets_vendor(Vendor vendor) const;
};

std::string triple_of(Vendor vendor);

// `architecture` is one name, such as "gfx90a:xnack+".
Result<Target> parse_target(std::string_view architecture);

// `program` is argv[0], whose end tells the language. `default_targets` is as for --offload-arch.
Result<Request> parse_request(std::string_view program, std::span<const std::string> arguments,
                              std::string_view default_targets = "native");

}  // namespace gantry::cc
