// The readers of device images, and of the parts of one.
#include <algorithm>
#include <bit>

#include "support/images/amdgpu/code_object.h"
#include "support/images/elf_file.h"
#include "support/images/image_format.h"
#include "support/images/image_names.h"
#include "support/images/spills.h"
#include "support/images/spirv/outline.h"
#include "support/images/spirv/program.h"
#include "support/names.h"
#include "test/fuzz/targets.h"

namespace gantry::fuzz {
namespace {

template <class Part>
bool lies_in(Bytes whole, const Part& part) {
  return part.empty() ||
         slice(whole, as_address(part.data()) - as_address(whole.data()), part.size());
}

// Whether it succeeded. A refusal must blame the image, and say why.
template <class Outcome>
bool accepted(const Outcome& outcome) {
  REQUIRE(outcome.ok() || outcome.status().is(GANTRY_ERROR_INVALID_IMAGE));
  REQUIRE(outcome.ok() || !outcome.status().message().empty());
  return outcome.ok();
}

void check_kernels(const amdgpu::CodeObject& code) {
  for (const amdgpu::KernelMetadata& kernel : code.kernels) {
    auto fits = [&](amdgpu::ArgumentSlot slot) {
      return slot.offset <= kernel.argument_bytes &&
             slot.bytes <= kernel.argument_bytes - slot.offset;
    };
    REQUIRE(std::ranges::all_of(kernel.arguments, fits));
    for (const amdgpu::HiddenArgument& hidden : kernel.hidden_arguments) {
      REQUIRE(fits(hidden.slot) && hidden.slot.bytes <= sizeof(uint64_t));
    }
    REQUIRE(std::has_single_bit(kernel.argument_alignment));
    REQUIRE(kernel.wave_size == 32 || kernel.wave_size == 64);
  }
}

}  // namespace

void elf(Bytes input) {
  const Result<ElfFile> file = ElfFile::parse(input);
  if (!accepted(file)) {
    return;
  }
  for (const ElfSection& section : file->sections()) {
    REQUIRE(lies_in(input, section.name) && lies_in(input, section.contents));
  }
  for (const ElfSegment& segment : file->segments()) {
    REQUIRE(lies_in(input, segment.contents));
  }
  for (uint32_t table : {SHT_SYMTAB, SHT_DYNSYM}) {
    if (const auto symbols = file->symbols(table); accepted(symbols)) {
      for (const ElfSymbol& symbol : *symbols) {
        REQUIRE(lies_in(input, symbol.name) && read_at<Elf64_Sym>(input, symbol.entry_offset));
      }
    }
  }
  if (const auto notes = file->notes(); accepted(notes)) {
    for (const ElfNote& note : *notes) {
      REQUIRE(lies_in(input, note.owner) && lies_in(input, note.contents));
    }
  }
}

// Every plugin is shown every image.
void image(Bytes input) {
  const Result<ImageIdentity> identity = identify_image(input);
  const bool identified = accepted(identity);
  if (const SpillsByKernel spills = read_spills_trailer(input); !spills.empty()) {
    const std::string again = spills_trailer(spills);
    REQUIRE(read_spills_trailer(as_bytes(again.data(), again.size())) == spills);
  }
  if (const auto names = ImageNames::read(input); accepted(names)) {
    REQUIRE(std::ranges::is_sorted(names->kernels) && std::ranges::is_sorted(names->variables));
  }
  if (const auto code = amdgpu::CodeObject::read(input); accepted(code)) {
    REQUIRE(identified && identity->format == ImageFormat::kAmdgpu);
    check_kernels(*code);
  }
  if (const auto program = spirv::Program::read(input); accepted(program)) {
    REQUIRE(!program->code.empty() && lies_in(input, program->code));
    REQUIRE(program->compile_flags.find('\0') == std::string::npos);
    REQUIRE(program->link_flags.find('\0') == std::string::npos);
    REQUIRE(program->missing_from(program->needs).empty());
    REQUIRE(!program->needs.double_precision || !program->missing_from({}).empty());
  }
  if (const auto outline = spirv::Outline::read(input); accepted(outline)) {
    for (const auto& [name, kernel] : outline->kernels) {
      REQUIRE(outline->reached_from(kernel).contains(kernel));
    }
    REQUIRE(outline->recursive_functions().size() <= outline->functions.size());
  }
}

void amdgpu_metadata(Bytes input) {
  amdgpu::CodeObject code;
  if (code.add_metadata(input).ok()) {
    REQUIRE(!code.target.processor.empty());
  }
  check_kernels(code);
}

void target_id(Bytes input) {
  using amdgpu::TargetId;
  if (const std::optional<TargetId> id = TargetId::parse(as_text(input))) {
    const std::string spelt = "amdgcn-amd-amdhsa--" + id->spelling();
    const std::optional<TargetId> again = TargetId::parse(spelt);
    REQUIRE(spelt.size() == input.size());
    REQUIRE(again && again->spelling() == id->spelling() && match_score(*id, *again) > 0);
  }
}

void kernel_name(Bytes input) {
  const std::string name(as_text(input));
  REQUIRE(!describe_kernel(name).empty());
  REQUIRE(is_spelling_of(demangle(name), name));
  REQUIRE(suggest_names("kernel", std::span(&name, 1)).starts_with("the nearest is"));
}

}  // namespace gantry::fuzz
