#include "support/images/amdgpu/code_object.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>

#include "support/images/amdgpu/message_pack.h"
#include "support/images/elf_file.h"

namespace gantry::amdgpu {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

Bytes bytes_of(const std::string& text) {
  return as_bytes(text.data(), text.size());
}

// One of the conformance suite's.
std::string image(const std::string& name) {
  std::ostringstream contents;
  contents << std::ifstream(KERNEL_DIR "/" + name + ".hsaco").rdbuf();
  return contents.str();
}

std::string metadata_of(const std::string& image) {
  Result<ElfFile> elf = ElfFile::parse(bytes_of(image));
  return std::string(as_text(elf->notes()->at(0).contents));
}

KernelMetadata kernel(const CodeObject& code, std::string_view name) {
  auto found = std::ranges::find(code.kernels, name, &KernelMetadata::name);
  return found != code.kernels.end() ? *found : KernelMetadata{};
}

std::string complaint_about(const std::string& image) {
  return std::string(CodeObject::read(bytes_of(image)).status().message());
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(MessagePack, SkipsOneValueOfEveryType) {
  for (const std::string& value : {"\x00"s,
                                   "\xff"s,
                                   "\xc0"s,
                                   "\xc3"s,
                                   "\xa2xy"s,
                                   "\x92\x01\x91\xc0"s,
                                   "\x81\xa1k\x80"s,
                                   "\xc4\x01z"s,
                                   "\xc5\0\x01z"s,
                                   "\xc6\0\0\0\x01z"s,
                                   "\xc7\x01tz"s,
                                   "\xc8\0\x01tz"s,
                                   "\xc9\0\0\0\x01tz"s,
                                   "\xcawxyz"s,
                                   "\xcbstuvwxyz"s,
                                   "\xccz"s,
                                   "\xcdyz"s,
                                   "\xcewxyz"s,
                                   "\xcfstuvwxyz"s,
                                   "\xd0z"s,
                                   "\xd3stuvwxyz"s,
                                   "\xd4tz"s,
                                   "\xd8tklmnopqrstuvwxyz"s,
                                   "\xd9\x01z"s,
                                   "\xda\0\x01z"s,
                                   "\xdb\0\0\0\x01z"s,
                                   "\xdc\0\x01\x05"s,
                                   "\xdd\0\0\0\x01\x05"s,
                                   "\xde\0\x01\x05\x06"s,
                                   "\xdf\0\0\0\x01\x05\x06"s}) {
    const std::string followed = value + "\xcd\x01\x02";
    MessagePackReader whole(bytes_of(followed));
    whole.skip();
    EXPECT_EQ(whole.read_uint32(), 0x102) << testing::PrintToString(value);
    MessagePackReader cut(bytes_of(value).first(value.size() - 1));
    cut.skip();
    EXPECT_TRUE(cut.failed()) << testing::PrintToString(value);
  }
}

TEST(MessagePack, NeitherDepthNorHugeCountsHurt) {
  for (const std::string& value : {std::string(1'000'000, '\x91'), "\xdf\xff\xff\xff\xff\x01"s}) {
    MessagePackReader reader(bytes_of(value));
    reader.skip();
    EXPECT_TRUE(reader.failed());
  }
}

TEST(MessagePack, StaysFailedAfterAValueThatDoesNotFit) {
  for (const std::string& value : {"\xcf\0\0\0\x01\0\0\0\0\x07"s, "\xff\x07"s, "\xc1\x07"s}) {
    MessagePackReader reader(bytes_of(value));
    EXPECT_EQ(reader.read_uint32(), 0);
    EXPECT_EQ(reader.read_uint32(), 0);
    EXPECT_TRUE(reader.failed());
  }
}

TEST(CodeObject, ReadsWhatClangWrites) {
  for (const char* name : {"gfx90a-v5", "gfx942-v5", "gfx1030-v5", "gfx1100-v5", "gfx942-v6"}) {
    SCOPED_TRACE(name);
    Result<CodeObject> code = CodeObject::read(bytes_of(image(name)));
    ASSERT_TRUE(code.ok()) << code.status().message();
    EXPECT_EQ(fmt::format("{}-v{}", code->target.spelling(), code->version), name);
    EXPECT_THAT(code->undefined_symbols, testing::IsEmpty());

    KernelMetadata mixed = kernel(*code, "store_mixed");
    EXPECT_EQ(mixed.descriptor_symbol, "store_mixed.kd");
    EXPECT_EQ(mixed.wave_size, code->target.processor.starts_with("gfx9") ? 64 : 32);
    std::string layout;
    for (ArgumentSlot slot : mixed.arguments) {
      layout += fmt::format("{}:{} ", slot.offset, slot.bytes);
    }
    EXPECT_EQ(layout, "0:1 8:8 16:2 20:4 24:1 32:8 ");

    KernelMetadata shape = kernel(*code, "store_shape");
    EXPECT_EQ(shape.argument_bytes, 8 + 256);
    auto threads_y =
        std::ranges::find(shape.hidden_arguments, HiddenValue::kThreadsY, &HiddenArgument::value);
    ASSERT_NE(threads_y, shape.hidden_arguments.end());
    EXPECT_EQ(threads_y->slot.offset, 8 + 14);
    EXPECT_FALSE(shape.has_dynamic_stack);
    EXPECT_TRUE(kernel(*code, "recurse").has_dynamic_stack);
    EXPECT_EQ(kernel(*code, "reverse").shared_bytes, 1024);
  }
}

TEST(CodeObject, SaysWhatIsWrong) {
  const std::string good = image("gfx90a-v5");
  std::string old = good;
  old[EI_ABIVERSION] = 2;
  EXPECT_THAT(complaint_about(old), HasSubstr("version 4; build it with"));
  EXPECT_THAT(complaint_about(good.substr(0, good.size() / 2)), HasSubstr("truncated"));
  EXPECT_THAT(complaint_about(replaced(good, "AMDGPU\0"s, "ARMGPU\0"s)), HasSubstr("no metadata"));
  EXPECT_THAT(complaint_about(replaced(good, "--gfx90a", "--GFX90A")), HasSubstr("no target id"));
  EXPECT_THAT(complaint_about(replaced(good, ".wavefront_size\x40", ".wavefront_size\x10")),
              HasSubstr("impossible wave"));
  EXPECT_THAT(complaint_about(replaced(good, "segment_size\x18", "segment_size\x17")),
              HasSubstr("kernel 'append_digit' has an argument that does not fit"));
}

TEST(CodeObject, EveryCutOfTheMetadataIsRefused) {
  const std::string note = metadata_of(image("gfx90a-v5"));
  for (size_t bytes = 0; bytes < note.size(); bytes += 7) {
    std::vector<char> exact(note.data(), note.data() + bytes);
    EXPECT_FALSE(CodeObject().add_metadata(as_bytes(exact.data(), bytes)).ok()) << bytes;
  }
}

// What a launch trusts: that no argument lies outside the block that it writes.
TEST(CodeObject, DamagedMetadataIsRefusedOrStaysInBounds) {
  const std::string note = metadata_of(image("gfx942-v5"));
  int refused = 0;
  constexpr int kSeeds = 3000;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    std::vector<char> damaged(note.begin(), note.end());
    for (uint32_t count = 0; count <= seed % 4; ++count) {
      damaged[random() % damaged.size()] = static_cast<char>(random());
    }
    CodeObject code;
    if (Status read = code.add_metadata(as_bytes(damaged.data(), damaged.size())); !read.ok()) {
      ASSERT_TRUE(read.is(GANTRY_ERROR_INVALID_IMAGE));
      ++refused;
      continue;
    }
    for (const KernelMetadata& each : code.kernels) {
      std::vector<ArgumentSlot> slots = each.arguments;
      for (const HiddenArgument& hidden : each.hidden_arguments) {
        ASSERT_LE(hidden.slot.bytes, 8) << "seed " << seed;
        slots.push_back(hidden.slot);
      }
      for (ArgumentSlot slot : slots) {
        ASSERT_LE(uint64_t{slot.offset} + slot.bytes, each.argument_bytes) << "seed " << seed;
      }
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kSeeds);
}

}  // namespace
}  // namespace gantry::amdgpu
