#include "libomptarget/images/program.h"

#include <bit>

#include "support/images/image_format.h"
#include "support/text.h"

namespace gantry {
namespace {

// Clang 19's `requires` entry starts with a zero word too. But its second word is a pointer to a
// name, which never reads as version 1, one language and a few flags.
bool has_versioned_entries(Bytes table) {
  const std::optional<abi::Entry22> first = read_at<abi::Entry22>(table, 0);
  return first && table.size() % sizeof(abi::Entry22) == 0 && first->zero == 0 &&
         first->version == 1 && std::has_single_bit(first->language) && first->language <= 8 &&
         first->flags < 0x100;
}

Status add_entry(Program& program, const abi::Entry19& entry) {
  if ((entry.flags & abi::kEntryRequires) != 0) {
    program.requirements |= entry.data;
    return {};
  }
  // Neither compiler emits the look-up that would translate a virtual table's address.
  if ((entry.flags & abi::kEntryIndirectVtable) != 0 || entry.address == nullptr) {
    return {};
  }
  if (entry.name == nullptr || entry.bytes > UINTPTR_MAX - as_address(entry.address)) {
    return {GANTRY_ERROR_INVALID_IMAGE, "an entry of its offload table is damaged"};
  }
  if ((entry.flags & abi::kEntryIndirect) != 0) {
    program.indirect_functions.emplace(as_address(entry.address), entry.name);
  } else if (entry.bytes == 0) {
    program.kernels.emplace(entry.address, entry.name);
  } else {
    program.variables.push_back(
        {AddressRange::of(as_address(entry.address), entry.bytes), entry.name});
  }
  return {};
}

Status add_entries(Program& program, Bytes table) {
  if (has_versioned_entries(table)) {
    for (size_t at = 0; auto entry = read_at<abi::Entry22>(table, at); at += sizeof *entry) {
      if (entry->language == abi::kLanguageOpenMp) {
        GANTRY_TRY(add_entry(program, {entry->address, entry->name, entry->bytes, entry->flags,
                                       static_cast<uint32_t>(entry->data)}));
      }
    }
    return {};
  }
  if (table.size() % sizeof(abi::Entry19) != 0) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "its offload table of {} bytes has the layout of neither clang 19 nor clang 22",
                 table.size());
  }
  for (size_t at = 0; auto entry = read_at<abi::Entry19>(table, at); at += sizeof *entry) {
    GANTRY_TRY(add_entry(program, *entry));
  }
  return {};
}

Bytes between(const std::byte* begin, const std::byte* end) {
  return begin != nullptr && end > begin ? Bytes(begin, end) : Bytes();
}

}  // namespace

Result<Program> Program::read(const abi::Descriptor& descriptor) {
  Program program = {&descriptor};
  for (int32_t i = 0; i < descriptor.image_count; ++i) {
    program.images.push_back(between(descriptor.images[i].begin, descriptor.images[i].end));
  }
  GANTRY_TRY(add_entries(program, between(descriptor.entries_begin, descriptor.entries_end)));

  // An inline variable has an entry for each source file that defines it.
  auto address = [](const Variable& variable) { return variable.host.begin; };
  std::ranges::sort(program.variables, {}, address);
  auto repeats = std::ranges::unique(program.variables, {}, address);
  program.variables.erase(repeats.begin(), repeats.end());
  auto overlap =
      std::ranges::adjacent_find(program.variables, &AddressRange::overlaps, &Variable::host);
  if (overlap != program.variables.end()) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "its offload table is damaged: {} overlaps {}",
                 in_quotes(overlap->name), in_quotes(std::next(overlap)->name));
  }
  return program;
}

const Program::Variable* Program::find_variable_in(AddressRange range) const {
  auto next = std::ranges::partition_point(
      variables, [&](const Variable& variable) { return variable.host.end <= range.begin; });
  return next != variables.end() && next->host.overlaps(range) ? &*next : nullptr;
}

std::string Program::describe_images() const {
  std::vector<std::string> parts;
  for (Bytes image : images) {
    Result<ImageIdentity> identity = identify_image(image);
    if (!identity.ok()) {
      parts.push_back(fmt::format("an unknown architecture ({})", identity.status().message()));
    } else if (identity->format == ImageFormat::kBitcode) {
      parts.emplace_back(
          "LLVM bitcode (which Gantry cannot run: build without -fopenmp-target-jit)");
    } else {
      parts.push_back(identity->architecture);
    }
  }
  return parts.empty() ? "no architecture" : join(parts, ", ");
}

}  // namespace gantry
