// The environment variables of settings.def, and the values that this process has.
//
// The environment is read once, at the first use. Any thread may call anything here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/setting_type.h"

namespace gantry {

enum class Setting {
#define SETTING(identifier, ...) identifier,
#include "support/settings.def"
};

struct SettingDeclaration {
  std::string_view name;
  SettingType type;
  std::string_view default_text;
  std::string_view meaning;
};

struct SettingAlias {
  std::string_view name;
  Setting setting;
  std::string_view values;
};

struct IgnoredSetting {
  std::string_view name;
  std::string_view reason;
};

// In the order of `Setting`.
std::span<const SettingDeclaration> declared_settings();
std::span<const SettingAlias> setting_aliases();
std::span<const IgnoredSetting> ignored_settings();
std::optional<Setting> find_setting(std::string_view name);

class Settings {
 public:
  // `environment` is a null-terminated array of NAME=VALUE.
  explicit Settings(const char* const* environment);

  uint64_t number(Setting setting) const { return values_[static_cast<size_t>(setting)].number; }
  bool is_on(Setting setting) const { return number(setting) != 0; }
  // Whether the user gave a valid value.
  bool is_set(Setting setting) const { return !text(setting).empty(); }
  // What the user gave, trimmed; empty if nothing valid.
  const std::string& text(Setting setting) const {
    return values_[static_cast<size_t>(setting)].text;
  }

  // One for each bad value and each unknown GANTRY_ name.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Value {
    uint64_t number = 0;
    std::string text;
  };

  void assign(Setting setting, std::string_view name, std::string_view text);

  std::vector<Value> values_;
  std::vector<std::string> warnings_;
};

// The process's own. The first call sets the log up and writes the warnings.
const Settings& settings();

}  // namespace gantry
