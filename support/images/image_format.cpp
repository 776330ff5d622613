#include "support/images/image_format.h"

#include <spirv/unified1/spirv.hpp>

#include "support/images/elf_file.h"
#include "support/text.h"

namespace gantry {
namespace {

#if defined(__x86_64__)
constexpr uint16_t kHostMachine = EM_X86_64;
constexpr const char* kHostArchitecture = "x86_64";
#elif defined(__aarch64__)
constexpr uint16_t kHostMachine = EM_AARCH64;
constexpr const char* kHostArchitecture = "aarch64";
#else
#error "Gantry does not know this processor's ELF machine"
#endif

std::string cubin_architecture(const Elf64_Ehdr& header) {
  // CUDA 13 moved the number up a byte, and the mark of an "a" target with it.
  const bool moved = header.e_ident[EI_ABIVERSION] >= 8;
  uint32_t number = (moved ? header.e_flags >> 8 : header.e_flags) & 0xff;
  bool specific = (header.e_flags & (moved ? 0x8 : 0x800)) != 0;
  return fmt::format("sm_{}{}", number, specific ? "a" : "");
}

// The metadata note spells out the target, which saves a table of chip numbers.
Result<std::string> amdgpu_architecture(const ElfFile& elf) {
  constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789:+-";
  GANTRY_ASSIGN(std::vector<ElfNote> notes, elf.notes());
  for (const ElfNote& note : notes) {
    std::string_view text = as_text(note.contents);
    if (size_t start = text.rfind(kTriple); start != std::string_view::npos) {
      text.remove_prefix(start + kTriple.size());
      return std::string(text.substr(0, text.find_first_not_of(kLetters)));
    }
  }
  return fmt::format("amdgcn chip {:#x}", elf.header().e_flags & 0xff);
}

Result<ImageIdentity> identify_elf(Bytes image) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  switch (elf.header().e_machine) {
    case kHostMachine:
      return ImageIdentity{ImageFormat::kCpu, kHostArchitecture};
    case EM_CUDA:
      return ImageIdentity{ImageFormat::kCubin, cubin_architecture(elf.header())};
    case EM_INTELGT:
      return ImageIdentity{ImageFormat::kSpirv, "spirv64"};
    case EM_AMDGPU: {
      GANTRY_ASSIGN(std::string architecture, amdgpu_architecture(elf));
      return ImageIdentity{ImageFormat::kAmdgpu, std::move(architecture)};
    }
    default:
      return error(GANTRY_ERROR_INVALID_IMAGE, "the image is for ELF machine {}, which is unknown",
                   elf.header().e_machine);
  }
}

}  // namespace

Result<ImageIdentity> identify_image(Bytes image) {
  if (ElfFile::has_magic(image)) {
    return identify_elf(image);
  }
  std::string_view text = as_text(image);
  if (text.starts_with("BC\xc0\xde")) {
    return ImageIdentity{ImageFormat::kBitcode, "LLVM bitcode"};
  }
  if (read_at<uint32_t>(image, 0) == spv::MagicNumber) {
    return ImageIdentity{ImageFormat::kSpirv, "spirv64"};
  }
  constexpr std::string_view kTarget = "\n.target ";
  if (size_t start = text.find(kTarget); start != std::string_view::npos) {
    text = trim(text.substr(start + kTarget.size(), 32));
    text = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
    return ImageIdentity{ImageFormat::kPtx, std::string(text)};
  }
  if (image.size() < SELFMAG) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is truncated: it has {}",
                 format_size(image.size()));
  }
  return error(GANTRY_ERROR_INVALID_IMAGE, "the image, of {}, is in no known format",
               format_size(image.size()));
}

}  // namespace gantry
