#include "libomptarget/abi/decoders.h"

#include <bit>

namespace gantry::abi {
namespace {

// Each decoder gives nothing if the table is not in its layout.
using Entries = std::optional<std::vector<Entry>>;

// Clang 19's `requires` entry starts with a zero word too. But its second word is a pointer to a
// name, which never reads as a version, one language and a few flags. LLVM ignores the version, so
// tables that are written by hand may leave it zero.
bool is_from_clang_22(Bytes table) {
  const std::optional<Entry22> first = read_at<Entry22>(table, 0);
  return first && table.size() % sizeof(Entry22) == 0 && first->zero == 0 && first->version <= 1 &&
         std::has_single_bit(first->language) &&
         (first->language <= 8 || first->language == kLanguageOlderTable) && first->flags < 0x100;
}

Entries decode_clang_22(Bytes table) {
  if (!is_from_clang_22(table)) {
    return std::nullopt;
  }
  std::vector<Entry> entries;
  for (size_t at = 0; auto entry = read_at<Entry22>(table, at); at += sizeof *entry) {
    if (entry->language == kLanguageOpenMp) {
      entries.push_back({entry->address, entry->name, entry->bytes, entry->flags, entry->data});
    }
  }
  return entries;
}

Entries decode_clang_19(Bytes table) {
  if (table.size() % sizeof(Entry19) != 0) {
    return std::nullopt;
  }
  std::vector<Entry> entries;
  for (size_t at = 0; auto entry = read_at<Entry19>(table, at); at += sizeof *entry) {
    entries.push_back({entry->address, entry->name, entry->bytes, entry->flags, entry->data});
  }
  return entries;
}

// Clang 19's entries have no version to check, so that decoder comes last.
constexpr Entries (*kEntryDecoders[])(Bytes) = {decode_clang_22, decode_clang_19};

}  // namespace

Result<std::vector<Entry>> decode_entries(Bytes table) {
  for (const auto decode : kEntryDecoders) {
    if (Entries entries = decode(table)) {
      return std::move(*entries);
    }
  }
  return error(GANTRY_ERROR_UNSUPPORTED,
               "its offload table of {} bytes has the layout of neither clang 19 nor clang 22",
               table.size());
}

std::vector<Bytes> tables_of(Bytes table) {
  std::vector<Bytes> tables = {table};
  if (!is_from_clang_22(table)) {
    return tables;
  }
  for (size_t at = 0; auto entry = read_at<Entry22>(table, at); at += sizeof *entry) {
    if (entry->language == kLanguageOlderTable && entry->address != nullptr &&
        entry->spare > entry->address) {
      tables.emplace_back(static_cast<const std::byte*>(entry->address),
                          static_cast<const std::byte*>(entry->spare));
    }
  }
  return tables;
}

Result<RegionCall> decode_region_call(int32_t teams, int32_t threads,
                                      const KernelArguments& arguments) {
  if (arguments.version != kKernelArgumentsVersion) [[unlikely]] {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "the program passes kernel arguments of version {}, from a compiler {}, which "
                 "Gantry does not know",
                 arguments.version,
                 arguments.version < kKernelArgumentsVersion ? "older than clang 19"
                                                             : "newer than clang 22");
  }
  // A region with no teams construct says -1.
  const auto team_count = static_cast<uint32_t>(teams < 0 ? 1 : teams);
  const auto thread_count = static_cast<uint32_t>(std::max(threads, 0));
  RegionCall call = {
      .maps = {arguments.count, arguments.bases, arguments.begins, arguments.sizes, arguments.types,
               arguments.names, arguments.mappers},
      .launch = {.teams = {team_count, arguments.teams[1], arguments.teams[2]},
                 .threads = {thread_count, arguments.threads[1], arguments.threads[2]},
                 .trip_count = arguments.trip_count,
                 .dynamic_shared_bytes = arguments.dynamic_shared_bytes},
      .nowait = (arguments.flags & kKernelNowait) != 0,
  };
  if ((arguments.flags & kKernelWithHeap) != 0) {
    const auto& more = static_cast<const KernelArgumentsWithHeap&>(arguments);
    call.launch.heap_bytes_per_team = more.heap_bytes_per_team;
    call.launch.heap_bytes_per_thread = more.heap_bytes_per_thread;
  }
  return call;
}

}  // namespace gantry::abi
