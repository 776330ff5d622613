#include "support/images/spirv/program.h"

#include <spirv/unified1/OpenCL.std.h>

#include "support/images/elf_file.h"
#include "support/images/image_format.h"
#include "support/images/spirv/instructions.h"
#include "support/text.h"

namespace gantry::spirv {
namespace {

struct OptionalFeature {
  uint32_t capability;
  bool Support::* flag;
  const char* name;
};
constexpr OptionalFeature kOptionalFeatures[] = {
    {spv::CapabilityFloat16, &Support::half_precision, "half precision"},
    {spv::CapabilityFloat64, &Support::double_precision, "double precision"},
    {spv::CapabilityInt64Atomics, &Support::atomics_of_64_bits, "64-bit atomics"},
};

Status find_needs(Program& program) {
  const uint32_t version = read_at<uint32_t>(program.code, sizeof(uint32_t)).value_or(0);
  program.needs.version = {version >> 16 & 0xff, version >> 8 & 0xff};
  program.calls_printf = false;
  return for_each_instruction(program.code, [&](const Instruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    program.calls_printf |= opcode == spv::OpExtInst && instruction.word(4) == OpenCLLIB::Printf;
    for (const OptionalFeature& feature : kOptionalFeatures) {
      if (opcode == spv::OpCapability && instruction.word(1) == feature.capability) {
        program.needs.*feature.flag = true;
      }
    }
  });
}

// The wrapper has a note for each of its modules, of which clang writes one. The note's fields,
// with NULs between, are the module's index, its format, and the flags to compile and to link it
// with.
Result<Program> unwrap(Bytes image) {
  constexpr uint32_t kModuleNote = 3;
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  GANTRY_ASSIGN(std::vector<ElfNote> notes, elf.notes());
  std::optional<Program> native;
  for (const ElfNote& note : notes) {
    const std::vector<std::string_view> fields = split(as_text(note.contents), '\0');
    if (note.owner != "INTELONEOMPOFFLOAD" || note.type != kModuleNote || fields.size() < 4) {
      continue;
    }
    const ElfSection* section =
        elf.find_section(fmt::format("__openmp_offload_spirv_{}", fields[0]));
    if (section == nullptr || section->contents.empty()) {
      continue;
    }
    Program program = {
        .code = section->contents, .compile_flags = fields[2], .link_flags = fields[3]};
    // SPIR-V is preferred, because nothing says which GPU a native binary is for.
    if (fields[1] == "1") {
      return program;
    }
    if (fields[1] == "0" && !native) {
      program.is_native = true;
      native = program;
    }
  }
  if (!native) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "the image is for Intel GPUs, but holds no module");
  }
  return *native;
}

}  // namespace

Result<Program> Program::read(Bytes image) {
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  if (identity.format != ImageFormat::kSpirv) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is for {}", identity.architecture);
  }
  Program program = {.code = image};
  if (ElfFile::has_magic(image)) {
    GANTRY_ASSIGN(program, unwrap(image));
  }
  if (!program.is_native) {
    GANTRY_TRY(find_needs(program));
  }
  return program;
}

std::string Program::missing_from(const Support& gpu) const {
  std::vector<std::string> missing;
  if (needs.version > gpu.version) {
    missing.push_back(fmt::format("SPIR-V {}.{}", needs.version.major, needs.version.minor));
  }
  for (const OptionalFeature& feature : kOptionalFeatures) {
    if (needs.*feature.flag && !(gpu.*feature.flag)) {
      missing.emplace_back(feature.name);
    }
  }
  return join(missing, " and ");
}

}  // namespace gantry::spirv
