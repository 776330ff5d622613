#include "support/settings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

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
#include "support/settings.def"
};

constexpr SettingAlias kAliases[] = {
#define ALIAS(name, identifier, values) {name, Setting::identifier, values},
#include "support/settings.def"
};

constexpr IgnoredSetting kIgnored[] = {
#define IGNORED(...) {__VA_ARGS__},
#include "support/settings.def"
};

std::string_view in_our_words(const SettingAlias& alias, std::string_view text) {
  for (const std::string_view pair : split(alias.values, ',')) {
    if (!pair.empty() && pair.substr(0, pair.find('=')) == to_lower(text)) {
      return pair.substr(pair.find('=') + 1);
    }
  }
  return text;
}

std::string unknown_name_warning(std::string_view name) {
  const SettingDeclaration nearest = std::ranges::min(
      kDeclared, {},
      [&](const SettingDeclaration& each) { return edit_distance(each.name, name); });
  const bool is_printable = in_quotes(name) == fmt::format("'{}'", name);
  const std::string shown = is_printable ? std::string(name) : in_quotes(name);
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

std::span<const SettingDeclaration> declared_settings() {
  return kDeclared;
}

std::span<const SettingAlias> setting_aliases() {
  return kAliases;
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
    const std::string_view value = trim(entry.substr(std::min(name.size() + 1, entry.size())));
    const auto* alias = std::ranges::find(kAliases, name, &SettingAlias::name);
    if (std::optional<Setting> setting = find_setting(name)) {
      assign(*setting, name, value);
    } else if (alias != std::end(kAliases)) {
      // Our own name wins, wherever it stands.
      assign(alias->setting, name, is_set(alias->setting) ? "" : in_our_words(*alias, value));
    } else if (name.starts_with("GANTRY_") && !name.starts_with("GANTRY_SIM_")) {
      warnings_.push_back(unknown_name_warning(name));
    }
  }
}

void Settings::assign(Setting setting, std::string_view name, std::string_view text) {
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
      "{}={} is not {}; using the default{}{}", name, in_quotes(text), declared.type.describe(),
      declared.default_text.empty() ? "" : ", ", declared.default_text));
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
