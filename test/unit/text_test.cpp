#include "support/text.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/names.h"

namespace gantry {
namespace {

TEST(JsonString, KeepsValidTextAndReplacesTheRest) {
  EXPECT_EQ(json_string("a\"\\\n☃\U0001F600"), "\"a\\\"\\\\\\u000a☃\U0001F600\"");
  EXPECT_EQ(json_string("\xc0\x80"), R"("\ufffd\ufffd")");
  EXPECT_EQ(json_string("\xe2\x98"), R"("\ufffd\ufffd")");
}

TEST(JsonString, IsJsonWhateverTheBytes) {
  constexpr std::string_view kBytes =
      "a\"\\\x01\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xed\xf0\xf4\xf5";
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text(random() % 6, ' ');
    std::ranges::generate(text, [&] { return kBytes[random() % kBytes.size()]; });
    const std::string read_back = nlohmann::json::parse(json_string(text));
    if (read_back.find("\ufffd") == std::string::npos) {
      ASSERT_EQ(read_back, text);
    } else {
      ASSERT_THROW(std::ignore = nlohmann::json(text).dump(), nlohmann::json::type_error);
    }
  }
}

TEST(Names, OfFortranAreSpeltOut) {
  EXPECT_EQ(demangle("_QMsolverFstepPrelax"), "solver::step::relax");
  EXPECT_EQ(demangle("_QFPinner"), "inner");
  EXPECT_EQ(demangle("_QQclX41"), "_QQclX41");
  EXPECT_EQ(describe_kernel("__omp_offloading_fe_a7__QQmain_l26"),
            "the target region in the main program, line 26");
}

}  // namespace
}  // namespace gantry
