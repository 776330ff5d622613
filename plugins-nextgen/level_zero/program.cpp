#include "plugins-nextgen/level_zero/program.h"

#include <map>

#include "support/images/elf_file.h"
#include "support/images/image_format.h"
#include "support/images/spirv_module.h"
#include "support/text.h"

namespace gantry::level_zero {
namespace {

// From the specifications of SPIR-V and of its OpenCL instruction set.
constexpr uint32_t kOpExtInst = 12;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpCapability = 17;
constexpr uint32_t kOpTypePointer = 32;
constexpr uint32_t kOpFunction = 54;
constexpr uint32_t kOpFunctionParameter = 55;
constexpr uint32_t kWorkgroupStorage = 4;
constexpr uint32_t kOpenClPrintf = 184;

struct OptionalFeature {
  uint32_t capability;
  ze_device_module_flag_t flag;
  const char* name;
};
constexpr OptionalFeature kOptionalFeatures[] = {
    {9, ZE_DEVICE_MODULE_FLAG_FP16, "half precision"},
    {10, ZE_DEVICE_MODULE_FLAG_FP64, "double precision"},
    {12, ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS, "64-bit atomics"},
};

Status scan_spirv(Program& program) {
  const uint32_t version = read_at<uint32_t>(program.code, sizeof(uint32_t)).value_or(0);
  const uint32_t major = version >> 16 & 0xff;
  const uint32_t minor = version >> 8 & 0xff;
  program.spirv_version = ZE_MAKE_VERSION(major, minor);
  program.calls_printf = false;
  return for_each_spirv_instruction(program.code, [&](const SpirvInstruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    program.calls_printf |= opcode == kOpExtInst && instruction.word(4) == kOpenClPrintf;
    for (const OptionalFeature& feature : kOptionalFeatures) {
      if (opcode == kOpCapability && instruction.word(1) == feature.capability) {
        program.needs |= feature.flag;
      }
    }
  });
}

Result<std::set<std::string>> find_kernels_with_shared_memory(Bytes code) {
  std::set<std::string> found;
  std::map<uint32_t, std::string> kernels;  // by id; they and the types come before any function
  std::set<uint32_t> shared_pointers;
  uint32_t function = 0;
  GANTRY_TRY(for_each_spirv_instruction(code, [&](const SpirvInstruction& instruction) {
    const uint32_t opcode = instruction.opcode();
    if (opcode == kOpEntryPoint) {
      kernels[instruction.word(2)] = instruction.text(3);
    } else if (opcode == kOpTypePointer && instruction.word(2) == kWorkgroupStorage) {
      shared_pointers.insert(instruction.word(1));
    } else if (opcode == kOpFunction) {
      function = instruction.word(2);
    } else if (opcode == kOpFunctionParameter && kernels.contains(function) &&
               shared_pointers.contains(instruction.word(1))) {
      found.insert(kernels[function]);
    }
  }));
  return found;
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
      program.format = ZE_MODULE_FORMAT_NATIVE;
      native = program;
    }
  }
  if (!native) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "the image is for Intel GPUs, but holds no module");
  }
  return *native;
}

}  // namespace

Result<Program> read_program(Bytes image) {
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  if (identity.format != ImageFormat::kSpirv) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is for {}", identity.architecture);
  }
  Program program = {.code = image};
  if (ElfFile::has_magic(image)) {
    GANTRY_ASSIGN(program, unwrap(image));
  }
  if (program.format == ZE_MODULE_FORMAT_IL_SPIRV) {
    GANTRY_TRY(scan_spirv(program));
    GANTRY_ASSIGN(program.kernels_with_shared_memory,
                  find_kernels_with_shared_memory(program.code));
  }
  return program;
}

std::string shortcomings(const Program& program, const ze_device_module_properties_t& gpu) {
  std::vector<std::string> lacking;
  if (program.spirv_version > gpu.spirvVersionSupported) {
    lacking.push_back(fmt::format("SPIR-V {}.{}", ZE_MAJOR_VERSION(program.spirv_version),
                                  ZE_MINOR_VERSION(program.spirv_version)));
  }
  for (const OptionalFeature& feature : kOptionalFeatures) {
    if ((program.needs & ~gpu.flags & feature.flag) != 0) {
      lacking.emplace_back(feature.name);
    }
  }
  return join(lacking, " and ");
}

std::string build_flags(const Program& program, std::string_view user_flags) {
  // Globals are visible to the host only if both the compiler (-cl-take) and the driver (-ze-take)
  // are told. Every module needs large buffers, because any kernel may later be given part of an
  // allocation above 4 GiB.
  std::vector<std::string_view> flags = {"-cl-std=CL2.0",
                                         "-cl-take-global-address",
                                         "-ze-take-global-address",
                                         "-ze-opt-greater-than-4GB-buffer-required",
                                         program.compile_flags,
                                         program.link_flags,
                                         user_flags};
  std::erase(flags, "");
  return join(flags, " ");
}

}  // namespace gantry::level_zero
