// AMD's name for what code is built for, or what a GPU runs: a processor and two features.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry::amdgpu {

struct TargetId {
  // Code that leaves a feature unnamed runs either way. A GPU that does so lacks the feature.
  enum class Feature { kUnnamed, kOff, kOn };

  // Reads the likes of "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-".
  static std::optional<TargetId> parse(std::string_view text);
  // As --offload-arch spells it.
  std::string spelling() const;
  bool is_generic() const { return processor.ends_with("-generic"); }

  std::string processor;
  Feature sramecc = Feature::kUnnamed;
  Feature xnack = Feature::kUnnamed;
};

// Zero if a GPU with the instruction set `isa` cannot run `code`. Code for the chip itself beats
// code for its family, and then code that names more features wins.
uint32_t match_score(const TargetId& code, const TargetId& isa);

}  // namespace gantry::amdgpu
