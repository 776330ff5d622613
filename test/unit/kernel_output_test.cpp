#include "plugins-nextgen/common/output/kernel_output.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <memory>
#include <random>

#include "plugins-nextgen/common/output/printf_record.h"

namespace gantry {
namespace {

using device::OutputBuffer;
using Words = std::vector<uint64_t>;

Words text(std::string_view letters, const Words& then = {}) {
  Words words(1 + (letters.size() + 7) / 8);
  words[0] = letters.size();
  letters.copy(reinterpret_cast<char*>(words.data() + 1), letters.size());
  words.insert(words.end(), then.begin(), then.end());
  return words;
}

TEST(PrintfRecord, FormatsAsTheCLibraryDoes) {
  const auto minus = [](int64_t value) { return static_cast<uint64_t>(-value); };
  EXPECT_EQ(format_printf_record(text("%+05d|%hu|%zx|%%", {42, 65537, minus(1)})),
            "+0042|1|ffffffffffffffff|%");
  EXPECT_EQ(format_printf_record(text("%*.*f|", {minus(7), 2, std::bit_cast<uint64_t>(2.5)})),
            "2.50   |");
  EXPECT_EQ(format_printf_record(text("%5s|", text("%n"))), "   %n|");
}

TEST(PrintfRecord, OddConversionsDoNoHarm) {
  EXPECT_EQ(format_printf_record(text("a%nb%1$s%y%", {8})), "ab%1$s%y%");
  EXPECT_EQ(format_printf_record(text("%d %s|")), "0 |");
  EXPECT_EQ(format_printf_record(text("%99999999999d", {1})).size(), 1 << 16);
  EXPECT_EQ(format_printf_record(Words{UINT64_MAX, 'x'}), "x");
}

class KernelOutputTest : public testing::Test {
 protected:
  static constexpr uint64_t kRingWords = 16;

  struct Memory {
    OutputBuffer header;
    uint64_t ring[kRingWords];
    device::HostAnswers answers;
  };

  void send(const Words& words, uint64_t flags = OutputBuffer::kComplete) {
    memory_.ring[memory_.header.reserved++ % kRingWords] = (words.size() + 1) | flags;
    for (uint64_t word : words) {
      memory_.ring[memory_.header.reserved++ % kRingWords] = word;
    }
  }

  std::string drain(bool faulted = false) {
    testing::internal::CaptureStdout();
    if (faulted) {
      output_.flush_after_fault();
    } else {
      output_.flush();
    }
    return testing::internal::GetCapturedStdout();
  }

  Memory memory_{};
  KernelOutput output_{&memory_, kRingWords, 0};
};

TEST_F(KernelOutputTest, RecordsWrapRoundTheRing) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const std::string first(random() % 40, 'a');
    const uint64_t number = random() % 1000;
    send(text(first));
    send(text("%d", {number}));
    ASSERT_EQ(drain(), first + std::to_string(number));
    ASSERT_EQ(memory_.header.consumed, memory_.header.reserved);
  }
}

TEST_F(KernelOutputTest, AFaultLosesOnlyTheRecordsThatItCutShort) {
  send(text("one "));
  send(text("cut "), 0);
  memory_.header.reserved += 3;
  send(text("two"));
  EXPECT_EQ(drain(true), "one two");
}

TEST_F(KernelOutputTest, ARecordInPartsIsWrittenWhenItIsWhole) {
  const std::string letters(500, 'x');
  const Words record = text(letters);
  for (size_t at = 0; at < record.size() - 1; ++at) {
    send({record[at]}, OutputBuffer::kComplete | OutputBuffer::kContinues);
    ASSERT_EQ(drain(), "");
  }
  send({record.back()});
  EXPECT_EQ(drain(), letters);
}

TEST_F(KernelOutputTest, AFaultLosesTheEarlierPartsOfARecordToo) {
  send(text("cut "), OutputBuffer::kComplete | OutputBuffer::kContinues);
  send({1}, 0);
  send(text("whole"));
  EXPECT_EQ(drain(true), "whole");
}

TEST_F(KernelOutputTest, APollStopsAtAnUnfinishedRecord) {
  send(text("one "));
  const uint64_t unfinished = memory_.header.reserved;
  send(text("two "), 0);
  send(text("three"));
  testing::internal::CaptureStdout();
  EXPECT_TRUE(output_.poll());
  EXPECT_FALSE(output_.poll());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one ");
  memory_.ring[unfinished] |= OutputBuffer::kComplete;
  EXPECT_EQ(drain(), "two three");
}

TEST_F(KernelOutputTest, CallsThatVersion1DroppedAreReportedOnce) {
  memory_.header.dropped = 8;
  testing::internal::CaptureStderr();
  output_.flush();
  EXPECT_NE(testing::internal::GetCapturedStderr().find("8 calls of printf were lost"),
            std::string::npos);
  testing::internal::CaptureStderr();
  output_.flush();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(KernelOutputTest, AnOverwrittenHeaderStaysInsideTheRing) {
  send(text("kept"), OutputBuffer::kComplete | OutputBuffer::kLengthMask);
  memory_.header.reserved = UINT64_MAX;
  EXPECT_EQ(drain(true), "kept");
}

}  // namespace
}  // namespace gantry
