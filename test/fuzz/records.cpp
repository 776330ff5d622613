// The readers of what is not an image: tables, settings, kernels' output and our own files.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "compiler/client/compilation.h"
#include "libomptarget/images/program.h"
#include "plugins-nextgen/common/output/output_ring.h"
#include "plugins-nextgen/common/output/printf_record.h"
#include "support/file.h"
#include "support/settings.h"
#include "support/system/disk_cache.h"
#include "support/text.h"
#include "test/fuzz/targets.h"

namespace gantry::fuzz {
namespace {

// Any bytes that are left over are dropped.
template <class T>
std::vector<T> array_from(Bytes input) {
  std::vector<T> array;
  for (size_t at = 0; std::optional<T> element = read_at<T>(input, at); at += sizeof(T)) {
    array.push_back(*element);
  }
  return array;
}

// A name is a pointer that the linker has filled in, so it is null or good.
template <class Entry>
void read_entries(std::vector<Entry> entries) {
  for (Entry& entry : entries) {
    entry.name = entry.name != nullptr ? "name" : nullptr;
  }
  const Bytes table = std::as_bytes(std::span(entries));
  const Result<Program> program =
      Program::read({0, nullptr, table.data(), table.data() + table.size()});
  if (!program.ok()) {
    return;
  }
  REQUIRE(program->kernels.size() + program->variables.size() <= entries.size());
  for (const Program::Variable& variable : program->variables) {
    REQUIRE(program->find_variable_in(AddressRange::of(variable.host.begin, 1)) != nullptr);
    REQUIRE(program->find_variable_in(AddressRange::of(variable.host.end - 1, 1)) != nullptr);
  }
}

bool is_one_line(std::string_view message) {
  return std::ranges::none_of(message, [](unsigned char letter) { return letter < ' '; });
}

class TemporaryFolder {
 public:
  TemporaryFolder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "gantry-fuzz-XXXXXX";
};

}  // namespace

void entry_table(Bytes input) {
  read_entries(array_from<abi::Entry19>(input));
  std::vector<abi::Entry22> entries = array_from<abi::Entry22>(input);
  // Without this beginning the table is clang 19's, with its names in other places.
  entries.insert(entries.begin(), {.version = 1, .language = abi::kLanguageOpenMp});
  // The bounds of another table are pointers that the linker has filled in.
  std::erase_if(entries,
                [](const auto& entry) { return entry.language == abi::kLanguageOlderTable; });
  read_entries(entries);
}

// The variables have NULs between them.
void environment(Bytes input) {
  const std::string text(as_text(input));
  std::vector<const char*> variables;
  for (std::string_view variable : split(text, '\0')) {
    variables.push_back(variable.data());
  }
  variables.push_back(nullptr);

  const Settings read(variables.data());
  REQUIRE(read.warnings().size() < variables.size());
  REQUIRE(std::ranges::all_of(read.warnings(), is_one_line));
  for (size_t i = 0; i < declared_settings().size(); ++i) {
    const auto setting = static_cast<Setting>(i);
    const SettingType& type = declared_settings()[i].type;
    if (read.is_set(setting)) {
      REQUIRE(read.number(setting) >= type.least && read.number(setting) <= type.most);
      REQUIRE(type.parse(read.text(setting)) == read.number(setting));
    }
  }
}

void printf_record(Bytes input) {
  const std::string text = format_printf_record(array_from<uint64_t>(input));
  // Only a conversion can lengthen it.
  REQUIRE(text.size() <= input.size() || as_text(input).find('%') != std::string_view::npos);
}

// A kernel that faults may have written anything, anywhere in the buffer.
void printf_ring(Bytes input) {
  constexpr uint64_t kRingWords = 32;
  struct {
    device::OutputBuffer buffer;
    uint64_t ring[kRingWords];
    device::HostAnswers answers;
  } memory;
  OutputRing ring(&memory, kRingWords);
  // The ring comes first, since the buffer's head is mostly the texts of a failure.
  const size_t ring_bytes = std::min(input.size(), sizeof memory.ring);
  const Bytes head = input.subspan(ring_bytes);
  std::ranges::copy(input.first(ring_bytes), reinterpret_cast<std::byte*>(memory.ring));
  std::ranges::copy(head.first(std::min(head.size(), sizeof memory.buffer)),
                    reinterpret_cast<std::byte*>(&memory.buffer));
  const uint64_t reserved = memory.buffer.reserved;
  ring.read(true, [](std::span<const uint64_t> record, bool /*is_for_stderr*/) {
    REQUIRE(record.size() < kRingWords);
    format_printf_record(record);
  });
  REQUIRE(reserved == 0 || memory.buffer.consumed == std::min(reserved, kRingWords));
}

// No fuzzer would guess a checksum, so the input is the damage to a good file: its new length,
// and the bits to flip.
void cache_file(Bytes input) {
  constexpr std::string_view kBinary = "what a driver compiled";
  static const TemporaryFolder folder;
  const DiskCache cache(folder.path(), kMiB, "the limit");
  const DiskCache::Digest key = {1, 2};
  REQUIRE(cache.store(key, as_bytes(kBinary.data(), kBinary.size())).ok());
  const Result<std::vector<std::byte>> good = read_file(cache.path_of(key), kMiB);
  REQUIRE(good.ok());

  std::vector<std::byte> damaged = *good;
  if (!input.empty()) {
    damaged.resize(std::to_integer<size_t>(input.front()));
  }
  for (size_t i = 1; i < input.size() && i <= damaged.size(); ++i) {
    damaged[i - 1] ^= input[i];
  }
  std::ofstream(cache.path_of(key)) << as_text(damaged);

  const Result<std::vector<std::byte>> found = cache.find(key);
  REQUIRE(found.ok() == (damaged == *good));
  REQUIRE(!found.ok() || as_text(*found) == kBinary);
}

// The input is read as a whole record, and as the fields of one whose checksum is right.
void saved_compilation(Bytes input) {
  using compiler::Compilation;
  std::string sealed(Compilation::kFormat.magic);
  const DiskCache::Digest checksum = DiskCache::hash(input);
  for (uint64_t number : {Compilation::kFormat.version, checksum[0], checksum[1]}) {
    sealed += as_text(as_bytes(&number, sizeof number));
  }
  sealed += as_text(input);

  for (Bytes record : {input, compiler::bytes_of(sealed)}) {
    const Result<Compilation> read = compiler::decode<Compilation>(record);
    if (!read.ok()) {
      REQUIRE(read.status().is(GANTRY_ERROR_INVALID_IMAGE));
      continue;
    }
    REQUIRE(compiler::encode(*read) == as_text(record));
    // The log stands in for a name that a program asks for.
    const compiler::NamedSymbol* found = read->manifest.find(read->log);
    REQUIRE(found == nullptr || read->manifest.find(found->expression) != nullptr);
    REQUIRE(read->manifest.most_threads(read->log) > 0);
  }
}

}  // namespace gantry::fuzz
