#include "utils/gantry-info/image_figures.h"

#include <array>

#include "support/images/amdgpu/code_object.h"
#include "support/images/elf_file.h"

namespace gantry {
namespace {

// A cubin's .nv.info sections are runs of these. NVIDIA does not document them; the numbers agree
// with what ptxas and the driver report.
struct CubinRecord {
  static constexpr uint8_t kHasPayload = 4;
  static constexpr uint8_t kMaxThreads = 0x05;
  static constexpr uint8_t kStackBytes = 0x12;
  static constexpr uint8_t kRegisters = 0x2f;

  uint8_t format;
  uint8_t attribute;
  uint16_t value;  // or the size of the payload
};

// Calls `visit(attribute, the first three words of the payload)`.
template <class Visit>
void for_each_record(const ElfSection* section, Visit visit) {
  const Bytes records = section != nullptr ? section->contents : Bytes();
  for (size_t at = 0; const auto record = read_at<CubinRecord>(records, at);) {
    at += sizeof *record;
    if (record->format == CubinRecord::kHasPayload) {
      const Bytes payload = slice(records, at, record->value).value_or(Bytes());
      auto word = [&](size_t index) { return read_at<uint32_t>(payload, 4 * index).value_or(0); };
      visit(record->attribute, std::array{word(0), word(1), word(2)});
      at += record->value;
    }
  }
}

// From sm_90 on, the section starts with what the driver keeps for itself.
uint32_t static_shared_bytes(const ElfFile& elf, std::string_view kernel, uint64_t chip) {
  const uint64_t reserved = chip >= 90 ? kKiB : 0;
  const ElfSection* section = elf.find_section(fmt::format(".nv.shared.{}", kernel));
  return section != nullptr ? std::max(section->header.sh_size, reserved) - reserved : 0;
}

Result<FiguresByKernel> read_cubin(Bytes image, const std::string& architecture) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols, elf.symbols(SHT_SYMTAB));
  FiguresByKernel all;
  for_each_record(elf.find_section(".nv.info"), [&](uint8_t attribute, auto words) {
    if (words[0] >= symbols.size()) {
      return;
    }
    const std::string name(symbols[words[0]].name);
    if (attribute == CubinRecord::kRegisters) {
      all[name].registers = words[1];
    } else if (attribute == CubinRecord::kStackBytes) {
      all[name].private_bytes = words[1];
    }
  });
  const uint64_t chip = std::strtoull(architecture.substr(std::strlen("sm_")).c_str(), nullptr, 10);
  for (auto& entry : all) {
    KernelFigures& figures = entry.second;
    figures.static_shared_bytes = static_shared_bytes(elf, entry.first, chip);
    for_each_record(elf.find_section(".nv.info." + entry.first),
                    [&](uint8_t attribute, auto words) {
                      if (attribute == CubinRecord::kMaxThreads) {
                        figures.max_threads = words[0] * words[1] * words[2];
                      }
                    });
  }
  return all;
}

Result<FiguresByKernel> read_code_object(Bytes image) {
  GANTRY_ASSIGN(amdgpu::CodeObject code, amdgpu::CodeObject::read(image));
  FiguresByKernel all;
  for (const amdgpu::KernelMetadata& kernel : code.kernels) {
    all[kernel.name] = {
        .registers = kernel.vector_registers,
        .private_bytes = kernel.has_dynamic_stack ? GANTRY_UNKNOWN : kernel.private_bytes,
        .static_shared_bytes = kernel.shared_bytes,
        .max_threads = kernel.max_threads,
    };
  }
  return all;
}

}  // namespace

Result<FiguresByKernel> read_figures(Bytes image, const ImageIdentity& identity) {
  switch (identity.format) {
    case ImageFormat::kCubin:
      return read_cubin(image, identity.architecture);
    case ImageFormat::kAmdgpu:
      return read_code_object(image);
    default:
      return FiguresByKernel();
  }
}

}  // namespace gantry
