#include "support/images/image_names.h"

#include <algorithm>
#include <map>

#include "support/images/elf_file.h"
#include "support/images/image_format.h"
#include "support/images/spirv/instructions.h"
#include "support/text.h"

namespace gantry {
namespace {

// In the `st_other` of a cubin's symbol.
constexpr uint8_t kCudaEntry = 0x10;
constexpr std::string_view kAmdDescriptorSuffix = ".kd";
constexpr std::string_view kCpuRecordSuffix = ".grid";

bool is_protected_after_loading(const ElfFile& elf, uint64_t address) {
  return std::ranges::any_of(elf.segments(), [&](const ElfSegment& segment) {
    const Elf64_Phdr& header = segment.header;
    const bool protects =
        header.p_type == PT_GNU_RELRO || (header.p_type == PT_LOAD && (header.p_flags & PF_W) == 0);
    return protects && address - header.p_vaddr < header.p_memsz;
  });
}

bool lies_in_shared_memory(const ElfFile& elf, const Elf64_Sym& symbol) {
  return symbol.st_shndx < elf.sections().size() &&
         elf.sections()[symbol.st_shndx].name.starts_with(".nv.shared");
}

Status read_elf(Bytes image, ImageFormat format, ImageNames& names) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols,
                elf.symbols(format == ImageFormat::kCubin ? SHT_SYMTAB : SHT_DYNSYM));
  for (const auto& [name, entry, offset] : symbols) {
    const int type = ELF64_ST_TYPE(entry.st_info);
    if (entry.st_shndx == SHN_UNDEF || name.empty() || name.ends_with(kCpuRecordSuffix)) {
      continue;
    }
    if (format == ImageFormat::kAmdgpu && name.ends_with(kAmdDescriptorSuffix)) {
      names.kernels.emplace_back(name.substr(0, name.size() - kAmdDescriptorSuffix.size()));
    } else if (type == STT_FUNC) {
      if (format == ImageFormat::kCpu ||
          (format == ImageFormat::kCubin && (entry.st_other & kCudaEntry) != 0)) {
        names.kernels.emplace_back(name);
      }
    } else if (type != STT_SECTION && entry.st_size > 0 && !lies_in_shared_memory(elf, entry)) {
      names.variables.emplace_back(name);
      if (format == ImageFormat::kCpu && is_protected_after_loading(elf, entry.st_value)) {
        names.read_only.emplace_back(name);
      }
    }
  }
  return {};
}

// Compilers write one declaration a line: directives, each after a dot, and then the name.
void read_ptx(std::string_view text, ImageNames& names) {
  for (std::string_view line : split(text, '\n')) {
    line = trim(line.substr(0, line.find_first_of("(=[;/")));
    const size_t space = line.find_last_of(" \t");
    if (!line.starts_with('.') || line.starts_with(".extern") || space == std::string_view::npos) {
      continue;
    }
    auto has = [&](std::string_view directive) { return line.find(directive) < space; };
    if (has(".entry")) {
      names.kernels.emplace_back(line.substr(space + 1));
    } else if ((has(".global") || has(".const")) && !has(".param")) {
      names.variables.emplace_back(line.substr(space + 1));
    }
  }
}

Status read_spirv(Bytes module, ImageNames& names) {
  std::map<uint32_t, std::string_view> linked;  // decorations come before what they decorate
  return spirv::for_each_instruction(module, [&](const spirv::Instruction& instruction) {
    if (instruction.opcode() == spv::OpEntryPoint) {
      names.kernels.emplace_back(instruction.text(3));
    } else if (instruction.opcode() == spv::OpDecorate &&
               instruction.word(2) == spv::DecorationLinkageAttributes) {
      linked[instruction.word(1)] = instruction.text(3);
    } else if (instruction.opcode() == spv::OpVariable && linked.contains(instruction.word(2)) &&
               (instruction.word(3) == spv::StorageClassCrossWorkgroup ||
                instruction.word(3) == spv::StorageClassUniformConstant)) {
      names.variables.emplace_back(linked[instruction.word(2)]);
    }
  });
}

Status read_wrapped_spirv(Bytes image, ImageNames& names) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  for (const ElfSection& section : elf.sections()) {
    Result<ImageIdentity> inner = identify_image(section.contents);
    if (inner.ok() && inner->format == ImageFormat::kSpirv &&
        !ElfFile::has_magic(section.contents)) {
      return read_spirv(section.contents, names);
    }
  }
  return {};
}

}  // namespace

Result<ImageNames> ImageNames::read(Bytes image) {
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  ImageNames names;
  if (identity.format == ImageFormat::kPtx) {
    read_ptx(as_text(image), names);
  } else if (identity.format == ImageFormat::kSpirv) {
    GANTRY_TRY(ElfFile::has_magic(image) ? read_wrapped_spirv(image, names)
                                         : read_spirv(image, names));
  } else if (identity.format != ImageFormat::kBitcode) {
    GANTRY_TRY(read_elf(image, identity.format, names));
  }
  for (std::vector<std::string>* list : {&names.kernels, &names.variables, &names.read_only}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return names;
}

}  // namespace gantry
