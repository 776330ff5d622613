#include "support/images/amdgpu/target_id.h"

#include <span>

#include "support/text.h"

namespace gantry::amdgpu {
namespace {

using Feature = TargetId::Feature;

bool read_feature(std::string_view text, std::string_view name, Feature& feature) {
  if (feature != Feature::kUnnamed || !text.starts_with(name)) {
    return false;
  }
  std::string_view sign = text.substr(name.size());
  feature = sign == "+" ? Feature::kOn : Feature::kOff;
  return sign == "+" || sign == "-";
}

std::string spell(std::string_view name, Feature feature) {
  if (feature == Feature::kUnnamed) {
    return "";
  }
  return ":" + std::string(name) + (feature == Feature::kOn ? "+" : "-");
}

}  // namespace

std::optional<TargetId> TargetId::parse(std::string_view text) {
  constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789-";
  if (!text.starts_with(kTriple)) {
    return std::nullopt;
  }
  std::vector<std::string_view> parts = split(text.substr(kTriple.size()), ':');
  if (parts[0].empty() || parts[0].find_first_not_of(kLetters) != std::string_view::npos) {
    return std::nullopt;
  }
  TargetId target{std::string(parts[0])};
  for (std::string_view part : std::span(parts).subspan(1)) {
    if (!read_feature(part, "sramecc", target.sramecc) &&
        !read_feature(part, "xnack", target.xnack)) {
      return std::nullopt;
    }
  }
  return target;
}

std::string TargetId::spelling() const {
  return processor + spell("sramecc", sramecc) + spell("xnack", xnack);
}

uint32_t match_score(const TargetId& code, const TargetId& isa) {
  if (code.processor != isa.processor) {
    return 0;
  }
  uint32_t score = code.is_generic() ? 1 : 4;
  for (Feature TargetId::* feature : {&TargetId::sramecc, &TargetId::xnack}) {
    if (code.*feature == Feature::kUnnamed) {
      continue;
    }
    if (code.*feature != isa.*feature) {
      return 0;
    }
    ++score;
  }
  return score;
}

}  // namespace gantry::amdgpu
