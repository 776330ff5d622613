#include "support/settings.h"
#include "support/text.h"
#include "utils/gantry-info/json.h"
#include "utils/gantry-info/show.h"

namespace gantry {
namespace {

// Empty if the user gave none that is valid.
const std::string& given_value(const SettingDeclaration& declared) {
  return settings().text(static_cast<Setting>(&declared - declared_settings().data()));
}

std::string_view own_name(const SettingAlias& alias) {
  return declared_settings()[static_cast<size_t>(alias.setting)].name;
}

void print_settings() {
  for (const SettingDeclaration& declared : declared_settings()) {
    const std::string& given = given_value(declared);
    const std::string fallback =
        declared.default_text.empty() ? "unset" : fmt::format("default {}", declared.default_text);
    fmt::print("{}{} ({}; {})\n    {}\n", declared.name,
               given.empty() ? "" : "=" + in_quotes(given), declared.type.describe(), fallback,
               declared.meaning);
  }
  for (const SettingAlias& alias : setting_aliases()) {
    fmt::print("{} (another name)\n    The same as {}.\n", alias.name, own_name(alias));
  }
  for (const IgnoredSetting& ignored : ignored_settings()) {
    fmt::print("{} (ignored)\n    {}\n", ignored.name, ignored.reason);
  }
}

Json settings_json() {
  auto text_or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  Json honoured = Json::array();
  for (const SettingDeclaration& declared : declared_settings()) {
    honoured.push_back({{"name", declared.name},
                        {"value", text_or_null(given_value(declared))},
                        {"default", text_or_null(declared.default_text)},
                        {"takes", declared.type.describe()},
                        {"meaning", declared.meaning}});
  }
  Json aliases = Json::array();
  for (const SettingAlias& alias : setting_aliases()) {
    aliases.push_back({{"name", alias.name}, {"of", own_name(alias)}, {"values", alias.values}});
  }
  Json ignored = Json::array();
  for (const IgnoredSetting& each : ignored_settings()) {
    ignored.push_back({{"name", each.name}, {"reason", each.reason}});
  }
  return {{"version", GANTRY_VERSION},
          {"settings", honoured},
          {"aliases", aliases},
          {"ignored", ignored}};
}

}  // namespace

void show_settings(bool json) {
  if (json) {
    print_json(settings_json());
  } else {
    print_settings();
  }
}

}  // namespace gantry
