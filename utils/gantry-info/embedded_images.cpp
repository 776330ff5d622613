#include "utils/gantry-info/embedded_images.h"

#include <algorithm>

#include "libomptarget/abi/decoders.h"
#include "support/images/elf_file.h"
#include "support/images/image_format.h"

namespace gantry {
namespace {

// Clang's container. Offsets count from its first byte.
struct ContainerHeader {
  uint32_t magic;
  uint32_t version;
  uint64_t bytes;
  uint64_t entry_offset;
  uint64_t entry_bytes;
};

struct ContainerEntry {
  uint16_t image_kind;
  uint16_t language;
  uint32_t flags;
  uint64_t strings_offset;
  uint64_t string_count;
  uint64_t image_offset;
  uint64_t image_bytes;
};

constexpr uint32_t kContainerMagic = 0xad10ff10;
constexpr uint32_t kContainerVersion = 1;
constexpr size_t kContainerAlignment = 8;

Result<std::vector<Bytes>> read_containers(Bytes section) {
  auto damaged = [] { return Status(GANTRY_ERROR_INVALID_IMAGE, "its device images are damaged"); };
  std::vector<Bytes> images;
  for (uint64_t at = 0; at < section.size();) {
    const auto header = read_at<ContainerHeader>(section, at);
    if (!header || header->magic != kContainerMagic) {
      return damaged();
    }
    if (header->version != kContainerVersion) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "its device images are in version {} of clang's container, not version {}",
                   header->version, kContainerVersion);
    }
    const Bytes container = slice(section, at, header->bytes).value_or(Bytes());
    const auto entry = read_at<ContainerEntry>(container, header->entry_offset);
    const auto image =
        entry ? slice(container, entry->image_offset, entry->image_bytes) : std::nullopt;
    if (!image) {
      return damaged();
    }
    images.push_back(*image);
    at += align_up(container.size(), kContainerAlignment);
  }
  return images;
}

Status add_bundle(Bytes record, EmbeddedImages& images) {
  GANTRY_ASSIGN(images.bundles.emplace_back(), compiler::read_as_bundle(record));
  for (const compiler::Compilation& compilation : images.bundles.back().compilations) {
    images.all.push_back(compiler::bytes_of(compilation.image));
  }
  return {};
}

// The linker pads between them, and AMD's compiler puts its own kind in the same section.
Status add_bundles(Bytes section, EmbeddedImages& images) {
  constexpr std::string_view kMagic = compiler::Bundle::kFormat.magic;
  while (as_text(section).find(kMagic) != std::string_view::npos) {
    section = section.subspan(as_text(section).find(kMagic));
    GANTRY_ASSIGN(const size_t bytes, compiler::measure<compiler::Bundle>(section));
    GANTRY_TRY(add_bundle(section.first(bytes), images));
    section = section.subspan(bytes);
  }
  return {};
}

bool has_unified_memory_entry(const ElfSection* table) {
  const auto entries = abi::decode_entries(table != nullptr ? table->contents : Bytes());
  return entries.ok() && std::ranges::any_of(*entries, [](const abi::Entry& entry) {
           return (entry.flags & abi::kEntryRequires) != 0 &&
                  (entry.data & abi::kRequiresUnifiedSharedMemory) != 0;
         });
}

}  // namespace

Result<EmbeddedImages> find_images(Bytes file) {
  EmbeddedImages images;
  if (compiler::Bundle::kFormat.starts(file) || compiler::Compilation::kFormat.starts(file)) {
    GANTRY_TRY(add_bundle(file, images));
    return images;
  }
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(file));
  if (identity.format != ImageFormat::kCpu) {
    return EmbeddedImages{{file}};
  }
  GANTRY_ASSIGN(ElfFile elf, ElfFile::parse(file));
  if (const ElfSection* section = elf.find_section(".llvm.offloading")) {
    GANTRY_ASSIGN(images.all, read_containers(section->contents));
  }
  if (const ElfSection* section = elf.find_section(".hip_fatbin")) {
    GANTRY_TRY(add_bundles(section->contents, images));
  }
  if (images.all.empty()) {
    return Status(GANTRY_ERROR_NOT_FOUND,
                  "it holds no device image; was it built with --offload-arch? Its libraries are "
                  "not searched");
  }
  return images;
}

bool requires_unified_memory(Bytes file) {
  const Result<ElfFile> elf = ElfFile::parse(file);
  return elf.ok() && std::ranges::any_of(abi::kEntrySections, [&](const char* name) {
           return has_unified_memory_entry(elf->find_section(name));
         });
}

}  // namespace gantry
