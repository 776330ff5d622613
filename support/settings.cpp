#include "support/settings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "support/bytes.h"
#include "support/file.h"
#include "support/log.h"
#include "support/rank.h"
#include "support/text.h"

namespace gantry {
namespace {

constexpr SettingType text() {
  return {SettingType::kText};
}
constexpr SettingType toggle() {
  return {SettingType::kSwitch};
}
constexpr SettingType mask() {
  return {SettingType::kMask};
}
constexpr SettingType number(uint64_t least, uint64_t most) {
  return {SettingType::kNumber, least, most};
}
constexpr SettingType size(uint64_t least = 0, uint64_t most = UINT64_MAX) {
  return {SettingType::kSize, least, most};
}
constexpr SettingType choice(std::string_view choices) {
  return {.kind = SettingType::kChoice, .choices = choices};
}

constexpr SettingDeclaration kDeclared[] = {
#define SETTING(identifier, ...) {__VA_ARGS__},
#define IGNORED(...)
#include "support/settings.def"
#undef SETTING
#undef IGNORED
};

constexpr IgnoredSetting kIgnored[] = {
#define SETTING(...)
#define IGNORED(...) {__VA_ARGS__},
#include "support/settings.def"
#undef SETTING
#undef IGNORED
};

std::optional<uint64_t> index_in(std::string_view list, std::string_view word) {
  std::vector<std::string_view> words = split(list, ',');
  auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    return std::nullopt;
  }
  return found - words.begin();
}

// Reads a decimal or hexadecimal number from the front of `text`, and leaves the rest there.
std::optional<uint64_t> take_number(std::string_view& text) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  int base = 10;
  if (text.starts_with("0x")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t value = 0;
  auto [rest, failure] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (failure != std::errc()) {
    return std::nullopt;
  }
  text.remove_prefix(rest - text.data());
  return value;
}

std::optional<uint64_t> parse_number(std::string_view text) {
  std::optional<uint64_t> value = take_number(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  std::optional<uint64_t> count = take_number(text);
  std::string_view unit = trim(text);
  if (!count || unit.empty() || unit == "b") {
    return count;
  }
  size_t power = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  if (power == std::string_view::npos || !(unit.empty() || unit == "b" || unit == "ib")) {
    return std::nullopt;
  }
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(*count, kKiB << (10 * power), &bytes)) {
    return std::nullopt;
  }
  return bytes;
}

std::optional<uint64_t> parse_switch(std::string_view text) {
  if (index_in("1,on,true,yes", text)) {
    return 1;
  }
  if (index_in("0,off,false,no", text)) {
    return 0;
  }
  return std::nullopt;
}

std::string unknown_name_warning(std::string_view name) {
  const SettingDeclaration nearest = std::ranges::min(
      kDeclared, {},
      [&](const SettingDeclaration& each) { return edit_distance(each.name, name); });
  const bool is_printable = quoted(name) == fmt::format("'{}'", name);
  const std::string shown = is_printable ? std::string(name) : quoted(name);
  if (edit_distance(nearest.name, name) <= 3) {
    return fmt::format("{} is not a setting and is ignored; did you mean {}?", shown, nearest.name);
  }
  return fmt::format("{} is not a setting and is ignored; `gantry-info --env` lists them", shown);
}

void start_log(const Settings& read) {
  set_log_level(static_cast<gantry_log_level>(read.number(Setting::kLog)));
  const Rank& rank = Rank::of_process();
  if (rank.has_company()) {
    show_rank_in_log(rank.number);
  }
  if (!read.is_set(Setting::kLogFile)) {
    return;
  }
  const std::string path = rank.own_file(read.text(Setting::kLogFile));
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    log(GANTRY_LOG_WARN, "GANTRY_LOG_FILE: {}; using stderr", system_failure(path).message());
  }
  append_log_to(file);
}

}  // namespace

std::optional<uint64_t> SettingType::parse(std::string_view text) const {
  const std::string word = to_lower(trim(text));
  std::optional<uint64_t> value;
  switch (kind) {
    case kText:
      return 0;
    case kSwitch:
      return parse_switch(word);
    case kChoice:
      return index_in(choices, word);
    case kMask:
      return word == "-1" ? UINT32_MAX : parse_number(word);
    case kNumber:
      value = parse_number(word);
      break;
    case kSize:
      value = parse_size(word);
      break;
  }
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

std::string SettingType::describe() const {
  switch (kind) {
    case kSwitch:
      return "on or off";
    case kChoice:
      return "one of " + join(split(choices, ','), ", ");
    case kMask:
      return "a set of bits as a number, or -1 for all";
    case kNumber:
      return most >= INT32_MAX ? fmt::format("a number from {} up", least)
                               : fmt::format("a number from {} to {}", least, most);
    case kSize:
      return least <= 1 ? "a size such as 4096, 64K or 1G"
                        : fmt::format("a size of at least {}", format_size(least));
    case kText:
      break;
  }
  return "text";
}

std::span<const SettingDeclaration> declared_settings() {
  return kDeclared;
}

std::span<const IgnoredSetting> ignored_settings() {
  return kIgnored;
}

std::optional<Setting> find_setting(std::string_view name) {
  const auto* found = std::ranges::find(kDeclared, name, &SettingDeclaration::name);
  if (found == std::end(kDeclared)) {
    return std::nullopt;
  }
  return static_cast<Setting>(found - kDeclared);
}

Settings::Settings(const char* const* environment) {
  for (const SettingDeclaration& declared : kDeclared) {
    values_.push_back({.number = declared.type.parse(declared.default_text).value_or(0)});
  }
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    std::string_view entry = *environment;
    std::string_view name = entry.substr(0, entry.find('='));
    if (std::optional<Setting> setting = find_setting(name)) {
      assign(*setting, trim(entry.substr(std::min(name.size() + 1, entry.size()))));
    } else if (name.starts_with("GANTRY_") && !name.starts_with("GANTRY_SIM_")) {
      warnings_.push_back(unknown_name_warning(name));
    }
  }
}

void Settings::assign(Setting setting, std::string_view text) {
  // Job scripts often export a variable that they leave empty.
  if (text.empty()) {
    return;
  }
  const SettingDeclaration& declared = kDeclared[static_cast<size_t>(setting)];
  if (std::optional<uint64_t> value = declared.type.parse(text)) {
    values_[static_cast<size_t>(setting)] = {*value, std::string(text)};
    return;
  }
  warnings_.push_back(fmt::format(
      "{}={} is not {}; using the default{}{}", declared.name, quoted(text),
      declared.type.describe(), declared.default_text.empty() ? "" : ", ", declared.default_text));
}

const Settings& settings() {
  static const Settings* const instance = [] {
    const auto* read = new Settings(environ);
    start_log(*read);
    for (const std::string& warning : read->warnings()) {
      log(GANTRY_LOG_WARN, "{}", warning);
    }
    for (const IgnoredSetting& ignored : kIgnored) {
      if (std::getenv(std::string(ignored.name).c_str()) != nullptr) {
        log(GANTRY_LOG_INFO, "{} is ignored. {}", ignored.name, ignored.reason);
      }
    }
    return read;
  }();
  return *instance;
}

}  // namespace gantry
