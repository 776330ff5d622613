#include "support/images/amdgpu/code_object.h"

#include <algorithm>
#include <bit>

#include "support/images/amdgpu/message_pack.h"
#include "support/images/elf_file.h"
#include "support/text.h"

namespace gantry::amdgpu {
namespace {

constexpr uint8_t kOsAbiHsa = 64;
constexpr uint32_t kMetadataNote = 32;

constexpr std::pair<std::string_view, HiddenValue> kHiddenValues[] = {
    {"hidden_block_count_x", HiddenValue::kBlocksX},
    {"hidden_block_count_y", HiddenValue::kBlocksY},
    {"hidden_block_count_z", HiddenValue::kBlocksZ},
    {"hidden_group_size_x", HiddenValue::kThreadsX},
    {"hidden_group_size_y", HiddenValue::kThreadsY},
    {"hidden_group_size_z", HiddenValue::kThreadsZ},
    {"hidden_grid_dims", HiddenValue::kDimensions},
    {"hidden_dynamic_lds_size", HiddenValue::kDynamicSharedBytes},
    {"hidden_queue_ptr", HiddenValue::kQueue},
};

constexpr std::pair<std::string_view, uint32_t KernelMetadata::*> kKernelNumbers[] = {
    {".group_segment_fixed_size", &KernelMetadata::shared_bytes},
    {".kernarg_segment_align", &KernelMetadata::argument_alignment},
    {".kernarg_segment_size", &KernelMetadata::argument_bytes},
    {".max_flat_workgroup_size", &KernelMetadata::max_threads},
    {".private_segment_fixed_size", &KernelMetadata::private_bytes},
    {".sgpr_count", &KernelMetadata::scalar_registers},
    {".vgpr_count", &KernelMetadata::vector_registers},
    {".vgpr_spill_count", &KernelMetadata::spilled_vector_registers},
    {".wavefront_size", &KernelMetadata::wave_size},
};

template <class Value, size_t N>
const Value* look_up(const std::pair<std::string_view, Value> (&table)[N], std::string_view key) {
  auto found = std::ranges::find(table, key, &std::pair<std::string_view, Value>::first);
  return found != std::end(table) ? &found->second : nullptr;
}

template <class ReadValue>
void for_each_key(MessagePackReader& reader, ReadValue read_value) {
  for (uint64_t count = reader.read_map(); count > 0 && !reader.failed(); --count) {
    read_value(reader.read_string());
  }
}

template <class ReadElement>
void for_each_element(MessagePackReader& reader, ReadElement read_element) {
  for (uint64_t count = reader.read_array(); count > 0 && !reader.failed(); --count) {
    read_element();
  }
}

void read_argument(MessagePackReader& reader, KernelMetadata& kernel) {
  ArgumentSlot slot;
  std::string_view kind;
  for_each_key(reader, [&](std::string_view key) {
    if (key == ".offset") {
      slot.offset = reader.read_uint32();
    } else if (key == ".size") {
      slot.bytes = reader.read_uint32();
    } else if (key == ".value_kind") {
      kind = reader.read_string();
    } else {
      reader.skip();
    }
  });
  if (!kind.starts_with("hidden_")) {
    kernel.arguments.push_back(slot);
  } else if (const HiddenValue* value = look_up(kHiddenValues, kind)) {
    kernel.hidden_arguments.push_back({*value, slot});
  }
}

KernelMetadata read_kernel(MessagePackReader& reader) {
  KernelMetadata kernel;
  for_each_key(reader, [&](std::string_view key) {
    if (const auto* number = look_up(kKernelNumbers, key)) {
      kernel.*(*number) = reader.read_uint32();
    } else if (key == ".args") {
      for_each_element(reader, [&] { read_argument(reader, kernel); });
    } else if (key == ".name") {
      kernel.name = reader.read_string();
    } else if (key == ".symbol") {
      kernel.descriptor_symbol = reader.read_string();
    } else if (key == ".uses_dynamic_stack") {
      kernel.has_dynamic_stack = reader.read_bool();
    } else {
      reader.skip();
    }
  });
  return kernel;
}

// Empty if nothing is wrong.
std::string_view find_flaw(const KernelMetadata& kernel) {
  auto fits = [&](ArgumentSlot slot) {
    return uint64_t{slot.offset} + slot.bytes <= kernel.argument_bytes;
  };
  auto fits_hidden = [&](const HiddenArgument& hidden) {
    return fits(hidden.slot) && hidden.slot.bytes <= sizeof(uint64_t);
  };
  if (kernel.name.empty() || kernel.descriptor_symbol.empty()) {
    return "lacks a name or a symbol";
  }
  if (!std::ranges::all_of(kernel.arguments, fits) ||
      !std::ranges::all_of(kernel.hidden_arguments, fits_hidden)) {
    return "has an argument that does not fit its place";
  }
  if (!std::has_single_bit(kernel.argument_alignment)) {
    return "aligns its arguments to no power of two";
  }
  if ((kernel.wave_size != 32 && kernel.wave_size != 64) || kernel.max_threads == 0) {
    return "has an impossible wave or block size";
  }
  return "";
}

Status damaged(std::string_view what) {
  return error(GANTRY_ERROR_INVALID_IMAGE, "the image's metadata is damaged: {}", what);
}

}  // namespace

Status CodeObject::add_metadata(Bytes note) {
  MessagePackReader reader(note);
  std::string_view target_text;
  Status flaw;
  for_each_key(reader, [&](std::string_view key) {
    if (key == "amdhsa.target") {
      target_text = reader.read_string();
    } else if (key == "amdhsa.kernels") {
      for_each_element(reader, [&] {
        KernelMetadata kernel = read_kernel(reader);
        if (std::string_view found = find_flaw(kernel); found.empty()) {
          kernels.push_back(std::move(kernel));
        } else if (flaw.ok()) {
          flaw = damaged(fmt::format("kernel {} {}", in_quotes(kernel.name), found));
        }
      });
    } else {
      reader.skip();
    }
  });
  if (reader.failed()) {
    return damaged("a value is cut off or of the wrong type");
  }
  std::optional<TargetId> parsed = TargetId::parse(target_text);
  if (!parsed) {
    return damaged(fmt::format("{} is no target id", in_quotes(target_text)));
  }
  target = std::move(*parsed);
  return flaw;
}

Result<CodeObject> CodeObject::read_metadata(Bytes image) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  CodeObject code;
  GANTRY_ASSIGN(std::vector<ElfNote> notes, elf.notes());
  for (const ElfNote& note : notes) {
    if (note.owner == "AMDGPU" && note.type == kMetadataNote) {
      GANTRY_TRY(code.add_metadata(note.contents));
    }
  }
  if (code.target.processor.empty()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image has no metadata note");
  }
  return code;
}

Result<CodeObject> CodeObject::read(Bytes image) {
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(image));
  const Elf64_Ehdr& header = elf.header();
  if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != kOsAbiHsa ||
      header.e_type != ET_DYN) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is not a linked AMDGPU code object");
  }
  const uint32_t version = header.e_ident[EI_ABIVERSION] + 2;
  if (version != 5 && version != 6) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "the image is a code object of version {}; build it with "
                 "-mcode-object-version=5 or 6",
                 version);
  }

  GANTRY_ASSIGN(CodeObject code, read_metadata(image));
  code.version = version;
  GANTRY_ASSIGN(std::vector<ElfSymbol> symbols, elf.symbols(SHT_DYNSYM));
  for (const ElfSymbol& symbol : symbols) {
    if (symbol.entry.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.entry.st_info) == STB_GLOBAL) {
      code.undefined_symbols.emplace_back(symbol.name);
    }
  }
  return code;
}

}  // namespace gantry::amdgpu
