#include "utils/gantry-info/check.h"
#include "utils/gantry-info/json.h"
#include "utils/gantry-info/show.h"

namespace gantry {

int show_check(const std::optional<std::string>& program, Platform& platform,
               const std::string& root, bool json) {
  Findings findings = check_devices(platform, root);
  std::ranges::copy(program ? check_program(*program, platform) : check_compilers(platform),
                    std::back_inserter(findings));

  constexpr const char* kVerdicts[] = {"ok", "note", "problem"};
  Json listed = Json::array();
  for (const auto& [verdict, subject, text] : findings) {
    listed.push_back({{"verdict", kVerdicts[verdict]}, {"subject", subject}, {"text", text}});
    if (!json) {
      fmt::print("{:<8} {}: {}\n", kVerdicts[verdict], subject, text);
    }
  }
  if (json) {
    print_json({{"version", GANTRY_VERSION}, {"findings", listed}});
  }
  return std::ranges::count(findings, Finding::kProblem, &Finding::verdict) > 0 ? 1 : 0;
}

}  // namespace gantry
