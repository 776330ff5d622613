#include "runtime/observers/repeated_copies.h"

#include <algorithm>

#include "support/text.h"

namespace gantry {
namespace {

constexpr uint64_t kLeastRepeats = 3;
constexpr size_t kMostRanges = 100'000;
constexpr size_t kMostSources = 3;

const Operation::Place& on_host(const Operation& copy) {
  return copy.from.device == nullptr ? copy.from : copy.to;
}

}  // namespace

std::string label_of(const Operation& copy) {
  return *copy.name == '\0' ? fmt::format("unnamed data of {}", format_size(copy.bytes))
                            : in_quotes(copy.name);
}

DiskCache::Digest RepeatedCopies::fingerprint(const Operation& copy) {
  return DiskCache::hash(as_bytes(as_pointer(on_host(copy).address), copy.bytes));
}

void RepeatedCopies::note(const Operation& copy, const DiskCache::Digest& contents,
                          const std::string& source) {
  if (last_copied_.size() == kMostRanges) {
    last_copied_.clear();
  }
  const auto [last, is_first] =
      last_copied_.try_emplace({copy.device()->number(), on_host(copy).address, copy.bytes});
  const bool is_unchanged = std::exchange(last->second, contents) == contents && !is_first;
  if (!is_unchanged || copy.to.device == nullptr) {
    return;
  }
  Waste& waste = waste_[label_of(copy)];
  ++waste.uploads;
  waste.bytes += copy.bytes;
  if (!source.empty() && waste.sources.size() < kMostSources) {
    waste.sources.insert(source);
  }
}

std::vector<std::string> RepeatedCopies::advice() const {
  std::vector<std::pair<std::string, Waste>> ranked(waste_.begin(), waste_.end());
  std::erase_if(ranked, [](const auto& each) { return each.second.uploads < kLeastRepeats; });
  std::ranges::sort(ranked, std::greater(), [](const auto& each) { return each.second.bytes; });
  std::vector<std::string> sentences;
  sentences.reserve(ranked.size());
  for (const auto& [label, waste] : ranked) {
    sentences.push_back(fmt::format(
        "{} went to the device {} more times ({}) though the host had not changed it{}{}. One "
        "`target data` region round those constructs would keep it there.",
        label, waste.uploads, format_size(waste.bytes), waste.sources.empty() ? "" : ", at ",
        join(waste.sources, ", ")));
  }
  return sentences;
}

}  // namespace gantry
