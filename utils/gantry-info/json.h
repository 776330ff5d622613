#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace gantry {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& report) {
  // A setting, a path or a symbol need not be UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace gantry
