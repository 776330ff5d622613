// Translations, kept in gantry/sim-level-zero under the user's cache folder.
//
// They are code that will be run, so a folder that others can write to is not used. An entry
// appears whole or not at all, and a damaged one counts as missing. Any thread or process may call
// these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gantry::sim::ze {

std::optional<std::string> read_cache(const std::string& key);
// Does nothing if it cannot. Drops the entries that were used longest ago when there are too many.
void write_cache(const std::string& key, std::string_view contents);

}  // namespace gantry::sim::ze
