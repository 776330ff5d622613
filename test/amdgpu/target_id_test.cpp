#include "support/images/amdgpu/target_id.h"

#include <gtest/gtest.h>

namespace gantry::amdgpu {
namespace {

std::optional<TargetId> parse(const std::string& spelling) {
  return TargetId::parse("amdgcn-amd-amdhsa--" + spelling);
}

TargetId target(const std::string& spelling) {
  return parse(spelling).value_or(TargetId{"unparsed " + spelling});
}

uint32_t score(const std::string& code, const std::string& isa) {
  return match_score(target(code), target(isa));
}

TEST(TargetId, IsSpeltAsItWasRead) {
  for (const char* spelling :
       {"gfx1100", "gfx90a:xnack+", "gfx942:sramecc-:xnack-", "gfx9-4-generic:sramecc+"}) {
    EXPECT_EQ(target(spelling).spelling(), spelling);
  }
  EXPECT_EQ(target("gfx90a:xnack-:sramecc+").spelling(), "gfx90a:sramecc+:xnack-");
}

TEST(TargetId, RefusesWhatIsMalformed) {
  for (const char* spelling : {"", ":xnack+", "gfx90a:", "gfx90a:xnack", "gfx90a:xnack++",
                               "gfx90a:xnack+:xnack-", "gfx90a:turbo+", "gfx90a\n"}) {
    EXPECT_FALSE(parse(spelling)) << spelling;
  }
  EXPECT_FALSE(TargetId::parse("amdgcn-amd-amdpal--gfx90a"));
}

TEST(TargetId, TheChipAndEveryNamedFeatureMustAgree) {
  const char* isa = "gfx90a:sramecc+:xnack-";
  for (const char* code : {"gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+", isa}) {
    EXPECT_GT(score(code, isa), 0) << code;
  }
  for (const char* code : {"gfx90", "gfx90c", "gfx942", "gfx9-generic", "gfx90a:xnack+",
                           "gfx90a:sramecc-", "gfx90a:sramecc+:xnack+"}) {
    EXPECT_EQ(score(code, isa), 0) << code;
  }
  EXPECT_EQ(score("gfx1100:xnack-", "gfx1100"), 0);
}

TEST(TargetId, TheMostSpecificCodeWins) {
  const char* isa = "gfx942:sramecc+:xnack+";
  const char* family = "gfx9-4-generic:sramecc+:xnack+";
  EXPECT_GT(score(isa, isa), score("gfx942:xnack+", isa));
  EXPECT_GT(score("gfx942:xnack+", isa), score("gfx942", isa));
  EXPECT_GT(score("gfx942", isa), score(family, family));
  EXPECT_GT(score("gfx9-4-generic", family), 0);
}

}  // namespace
}  // namespace gantry::amdgpu
