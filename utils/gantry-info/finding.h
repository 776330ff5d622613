// One line of `gantry-info --check`.
#pragma once

#include <string>
#include <vector>

namespace gantry {

struct Finding {
  // A note is of something that is absent, but that nothing here needs.
  enum Verdict { kFine, kNote, kProblem };

  Verdict verdict;
  std::string subject;
  std::string text;  // unless all is fine, it ends with what to do
};

using Findings = std::vector<Finding>;

}  // namespace gantry
