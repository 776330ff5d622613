#include "compiler/client/compilation.h"

#include <gtest/gtest.h>

#include <random>

#include "support/system/disk_cache.h"

namespace gantry::compiler {
namespace {

constexpr size_t kChecksumAt = 16;
constexpr size_t kFieldsAt = 32;

Compilation sample() {
  return {.image = std::string("im\0ge", 5),
          .manifest = {.names = {{"f<int>", "_Z1f"}},
                       .launch_bounds = {{"_Z1f", 64}},
                       .indirect_parameters = {{"g", 2, 99}},
                       .signatures = {{{"g", {{8, 4}}}}}},
          .log = "!"};
}

std::string with_right_checksum(std::string record) {
  const DiskCache::Digest digest = DiskCache::hash(bytes_of(record).subspan(kFieldsAt));
  return record.replace(kChecksumAt, sizeof digest, as_text(as_bytes(&digest, sizeof digest)));
}

std::string number(char value) {
  return value + std::string(7, '\0');
}

// The sample's record, in which version 2 has the signatures.
std::string record_of(char version, const std::string& signatures) {
  const std::string fields = number(5) + std::string("im\0ge", 5) + number(1) + number(6) +
                             "f<int>" + number(4) + "_Z1f" + number(1) + number(4) + "_Z1f" +
                             number(64) + number(1) + number(1) + "g" + number(2) + number(99) +
                             signatures + number(1) + "!";
  return with_right_checksum("GANTRYKC" + number(version) + std::string(16, '\0') + fields);
}

// Users keep these files. If this fails, the format needs a new version.
TEST(SavedCompilation, KeepsItsLayout) {
  const std::string record =
      record_of(2, number(1) + number(1) + "g" + number(1) + number(8) + number(4));
  EXPECT_EQ(encode(sample()), record);
  const Result<Compilation> decoded = decode<Compilation>(bytes_of(record));
  ASSERT_TRUE(decoded.ok());
  EXPECT_EQ(encode(*decoded), record);
}

TEST(SavedCompilation, OfVersion1OpensWhole) {
  const Result<Compilation> decoded = decode<Compilation>(bytes_of(record_of(1, "")));
  ASSERT_TRUE(decoded.ok());
  EXPECT_EQ(encode(*decoded), record_of(2, number(0)));
}

TEST(SavedCompilation, TrustsNoLengthEvenUnderARightChecksum) {
  const std::string good = encode(sample());
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string record = good.substr(0, good.size() - random() % 3);
    record[kFieldsAt + random() % (record.size() - kFieldsAt)] = static_cast<char>(random());
    record = with_right_checksum(record);
    const Result<Compilation> decoded = decode<Compilation>(bytes_of(record));
    if (decoded.ok()) {
      EXPECT_EQ(encode(*decoded), record);
    } else {
      EXPECT_TRUE(decoded.status().is(GANTRY_ERROR_INVALID_IMAGE));
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(NameExpressions, MatchWithAnySpacesBetweenTheirTokens) {
  const std::vector<std::string> tokens = {"ns", "::",  "f", "<", "unsigned ", "long",  ",", "' '",
                                           ",",  "1'0", ",", "g", "<",         "'\\''", ">", ">"};
  std::mt19937 random(1);
  auto spelling = [&] {
    std::string text = random() % 2 == 0 ? "&" : "";
    for (const std::string& token : tokens) {
      text += std::string(random() % 3, " \t\n"[random() % 3]) + token;
    }
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    const Manifest manifest = {.names = {{"other", "a"}, {spelling(), "b"}}};
    const std::string written = spelling();
    EXPECT_EQ(manifest.find(written), &manifest.names[1]) << written;
  }
}

TEST(NameExpressions, DifferByTheSpacesThatMatter) {
  const Manifest manifest = {.names = {{"f<unsigned int>"}, {"g<' '>"}, {"h<1'0, ' '>"}}};
  for (const char* written : {"f<unsignedint>", "g<''>", "g<'  '>", "h<1'0,''>", "", "'"}) {
    EXPECT_EQ(manifest.find(written), nullptr) << written;
  }
}

}  // namespace
}  // namespace gantry::compiler
