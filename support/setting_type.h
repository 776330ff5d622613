// The kinds of value that a setting takes, and how users may spell them. Any thread may call these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry {

struct SettingType {
  enum Kind { kText, kSwitch, kNumber, kSize, kMask, kChoice };

  Kind kind = kText;
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
  std::string_view choices;  // separated by commas; the value is an index

  // Empty if `text` is not a value of this type. Case and surrounding spaces do not matter.
  std::optional<uint64_t> parse(std::string_view text) const;
  // What a user may write, such as "a number from 1 to 64".
  std::string describe() const;
};

}  // namespace gantry
