#include "support/images/spirv/program.h"

#include <elf.h>
#include <gtest/gtest.h>

#include <random>

#include "support/images/spirv/instructions.h"
#include "support/images/spirv/outline.h"

namespace gantry::spirv {
namespace {

using namespace std::string_literals;
using Words = std::vector<uint32_t>;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// SPIR-V 1.4, with the Kernel capability and then `instructions`.
std::string spirv(const Words& instructions = {}) {
  std::string module;
  for (const Words& words : {Words{0x07230203, 0x10400, 0, 9, 0, 0x20011, 6}, instructions}) {
    module.append(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  }
  return module;
}

// As clang wraps a module. `fields` is the text of its note.
std::string wrapped(const std::string& code, std::string fields) {
  const std::string names = "\0.note\0__openmp_offload_spirv_0\0"s;
  std::string note = bytes_of(Elf64_Nhdr{19, static_cast<uint32_t>(fields.size()), 3});
  fields.resize(align_up(fields.size(), 4));
  note += "INTELONEOMPOFFLOAD\0\0"s + fields;

  std::string body;
  std::string table = bytes_of(Elf64_Shdr{});
  auto add = [&](uint32_t name, uint32_t type, const std::string& contents) {
    table += bytes_of(Elf64_Shdr{.sh_name = name,
                                 .sh_type = type,
                                 .sh_offset = sizeof(Elf64_Ehdr) + body.size(),
                                 .sh_size = contents.size()});
    body += contents;
  };
  add(1, SHT_NOTE, note);
  add(7, SHT_PROGBITS, code);
  add(0, SHT_STRTAB, names);
  const Elf64_Ehdr header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1},
                             .e_type = ET_DYN,
                             .e_machine = EM_INTELGT,
                             .e_shoff = sizeof(Elf64_Ehdr) + body.size(),
                             .e_shentsize = sizeof(Elf64_Shdr),
                             .e_shnum = 4,
                             .e_shstrndx = 3};
  return bytes_of(header) + body + table;
}

std::string note_fields(const char* index, const char* format) {
  return fmt::format("{1}{0}{2}{0}-compile{0}-link", '\0', index, format);
}

Result<Program> read(const std::string& image) {
  return Program::read(as_bytes(image.data(), image.size()));
}

TEST(SpirvPrograms, ComeOutOfClangsWrapperWithTheirFlags) {
  const std::string image = wrapped(spirv(), note_fields("0", "1"));
  const Result<Program> program = read(image);
  ASSERT_TRUE(program.ok()) << program.status().message();
  EXPECT_FALSE(program->is_native);
  EXPECT_EQ(as_text(program->code), spirv());
  EXPECT_EQ(program->compile_flags, "-compile");
  EXPECT_EQ(program->link_flags, "-link");
}

TEST(SpirvPrograms, MayBeNativeAndThenMayPrint) {
  const std::string image = wrapped("machine code", note_fields("0", "0"));
  const Result<Program> program = read(image);
  ASSERT_TRUE(program.ok()) << program.status().message();
  EXPECT_TRUE(program->is_native);
  EXPECT_EQ(as_text(program->code), "machine code");
  EXPECT_TRUE(program->calls_printf);
}

TEST(SpirvPrograms, PrintOnlyIfTheyCallPrintf) {
  constexpr uint32_t kSine = 57;
  constexpr uint32_t kPrintf = 184;
  EXPECT_FALSE(read(spirv({0x6000c, 1, 2, 3, kSine, kPrintf}))->calls_printf);
  EXPECT_TRUE(read(spirv({0x6000c, 1, 2, 3, kPrintf, 4}))->calls_printf);
}

TEST(SpirvPrograms, NameWhatAGpuLacks) {
  const std::string image = spirv({0x20011, 10, 0x20011, 12});
  Support gpu = {.version = {1, 2}, .atomics_of_64_bits = true};
  EXPECT_EQ(read(image)->missing_from(gpu), "SPIR-V 1.4 and double precision");
  gpu.version = {1, 4};
  gpu.double_precision = true;
  EXPECT_EQ(read(image)->missing_from(gpu), "");
}

TEST(SpirvPrograms, AreRefusedUnlessWhole) {
  for (const std::string& image :
       {spirv().substr(0, 20), spirv().substr(0, 24), spirv() + "x", spirv({0}), spirv({0x90001}),
        wrapped("BC\xc0\xde", note_fields("0", "1")), wrapped("", note_fields("0", "0")),
        wrapped(spirv(), note_fields("1", "1")), wrapped(spirv(), note_fields("0", "2")),
        wrapped(spirv(), "0")}) {
    EXPECT_TRUE(read(image).status().is(GANTRY_ERROR_INVALID_IMAGE));
  }
}

TEST(SpirvPrograms, StayInsideAnImageThatIsDamagedAtRandom) {
  const std::string whole = wrapped(spirv({0x6000c, 1, 2, 3, 4, 5}), note_fields("0", "1"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  for (int round = 0; round < 5000; ++round) {
    std::string image = whole;
    for (int count = 0; count < 3; ++count) {
      image[random() % image.size()] = static_cast<char>(random());
    }
    if (const Result<Program> program = read(image); program.ok()) {
      const size_t offset = as_address(program->code.data()) - as_address(image.data());
      ASSERT_TRUE(slice(as_bytes(image.data(), image.size()), offset, program->code.size()));
    }
  }
}

class ModuleWriter {
 public:
  void add(spv::Op opcode, const Words& operands) {
    words_.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
    words_.insert(words_.end(), operands.begin(), operands.end());
  }

  Outline outline() const {
    const std::string module = spirv(words_);
    return *Outline::read(as_bytes(module.data(), module.size()));
  }

 private:
  Words words_;
};

TEST(SpirvOutlines, SizeExportedVariablesAsOpenclCDoes) {
  enum : Id { kByte = 1, kInt, kThree, kVector, kArray, kPlain, kPacked };
  const std::map<Id, uint64_t> sizes = {{kVector, 16}, {kArray, 3}, {kPlain, 12}, {kPacked, 8}};
  ModuleWriter module;
  module.add(spv::OpDecorate, {kPacked, spv::DecorationCPacked});
  for (const auto& [type, bytes] : sizes) {
    module.add(spv::OpDecorate,
               {type + 20, spv::DecorationLinkageAttributes, 'a' + type, spv::LinkageTypeExport});
  }
  module.add(spv::OpTypeInt, {kByte, 8, 0});
  module.add(spv::OpTypeInt, {kInt, 32, 0});
  module.add(spv::OpConstant, {kInt, kThree, 3});
  module.add(spv::OpTypeVector, {kVector, kInt, 3});
  module.add(spv::OpTypeArray, {kArray, kByte, kThree});
  module.add(spv::OpTypeStruct, {kPlain, kByte, kInt, kArray});
  module.add(spv::OpTypeStruct, {kPacked, kByte, kInt, kArray});
  for (const auto& [type, bytes] : sizes) {
    module.add(spv::OpTypePointer, {type + 10, spv::StorageClassCrossWorkgroup, type});
    module.add(spv::OpVariable, {type + 10, type + 20, spv::StorageClassCrossWorkgroup});
    module.add(spv::OpVariable, {type + 10, type + 30, spv::StorageClassCrossWorkgroup});
  }
  std::map<Id, uint64_t> found;
  for (const Outline::Variable& variable : module.outline().variables) {
    found[variable.name.at(0) - 'a'] = variable.bytes;
  }
  EXPECT_EQ(found, sizes);
}

TEST(SpirvOutlines, NameAFunctionOfEveryCycleAndOfNothingElse) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  auto is_on_cycle = [](const Outline& outline, Id id) {
    return std::ranges::any_of(outline.functions.at(id).callees, [&](Id callee) {
      return outline.reached_from(callee).contains(id);
    });
  };
  for (int round = 0; round < 500; ++round) {
    constexpr Id kFunctions = 8;
    ModuleWriter module;
    for (Id id = 1; id <= kFunctions; ++id) {
      module.add(spv::OpFunction, {0, id, 0, 0});
      for (uint32_t calls = random() % 3; calls > 0; --calls) {
        module.add(spv::OpFunctionCall, {0, 0, static_cast<Id>(1 + random() % kFunctions)});
      }
    }
    const Outline whole = module.outline();
    Outline cut = whole;
    for (const Id id : whole.recursive_functions()) {
      ASSERT_TRUE(is_on_cycle(whole, id));
      cut.functions.at(id).callees.clear();
    }
    for (Id id = 1; id <= kFunctions; ++id) {
      ASSERT_FALSE(is_on_cycle(cut, id));
    }
  }
}

}  // namespace
}  // namespace gantry::spirv
