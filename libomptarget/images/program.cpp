#include "libomptarget/images/program.h"

#include <bit>

#include "libomptarget/abi/decoders.h"
#include "support/images/image_format.h"
#include "support/text.h"

namespace gantry {
namespace {

Status add_entry(Program& program, const abi::Entry& entry) {
  if ((entry.flags & abi::kEntryRequires) != 0) {
    program.requirements |= entry.data;
    return {};
  }
  if (entry.address == nullptr) {
    return {};
  }
  if (entry.name == nullptr || entry.bytes > UINTPTR_MAX - as_address(entry.address)) {
    return {GANTRY_ERROR_INVALID_IMAGE, "an entry of its offload table is damaged"};
  }
  if ((entry.flags & abi::kEntryIndirect) != 0) {
    program.indirect_functions.emplace(entry.name, as_address(entry.address));
  } else if ((entry.flags & abi::kEntryIndirectVtable) != 0) {
    program.indirect_tables.push_back(
        {AddressRange::of(as_address(entry.address), entry.bytes), entry.name});
  } else if (entry.bytes == 0) {
    program.kernels.emplace(entry.address, entry.name);
  } else {
    program.variables.push_back(
        {AddressRange::of(as_address(entry.address), entry.bytes), entry.name});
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
  for (Bytes table : abi::tables_of(between(descriptor.entries_begin, descriptor.entries_end))) {
    GANTRY_ASSIGN(const std::vector<abi::Entry> entries, abi::decode_entries(table));
    for (const abi::Entry& entry : entries) {
      GANTRY_TRY(add_entry(program, entry));
    }
  }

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
