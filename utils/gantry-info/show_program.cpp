#include "plugins-nextgen/common/devices/device_report.h"
#include "support/names.h"
#include "support/text.h"
#include "utils/gantry-info/json.h"
#include "utils/gantry-info/program_report.h"
#include "utils/gantry-info/show.h"

namespace gantry {
namespace {

struct Figure {
  const char* key;
  const char* label;
  uint32_t KernelFigures::* member;
};

constexpr Figure kFigures[] = {
    {"registers", "registers", &KernelFigures::registers},
    {"private_bytes", "private bytes", &KernelFigures::private_bytes},
    {"static_shared_bytes", "static shared bytes", &KernelFigures::static_shared_bytes},
    {"max_dynamic_shared_bytes", "most dynamic shared", &KernelFigures::max_dynamic_shared_bytes},
    {"max_threads_per_team", "most threads a team", &KernelFigures::max_threads},
    {"default_threads_per_team", "threads by default", &KernelFigures::usual_threads},
    {"occupancy", "occupancy, in teams", &KernelFigures::blocks_per_unit},
};

void print_image(const ImageReport& image) {
  const std::string runs =
      image.device ? fmt::format("runs on device {}", *image.device) : "no device here can run it";
  fmt::print("image for {}: {}, {}\n", image.architecture, format_size(image.bytes), runs);
  for (const auto& [name, figures] : image.kernels) {
    std::vector<DeviceFact> facts = {{"symbol", in_quotes(name)}};
    for (const Figure& figure : kFigures) {
      const uint32_t value = figures.*figure.member;
      facts.push_back({figure.label, value == GANTRY_UNKNOWN ? "unknown" : std::to_string(value)});
    }
    fmt::print("{}\n{}", describe_kernel(name), format_facts(facts));
  }
  for (const std::string& name : image.variables) {
    fmt::print("variable {}\n", in_quotes(demangle(name)));
  }
}

Json image_json(const ImageReport& image) {
  Json kernels = Json::array();
  for (const auto& [name, figures] : image.kernels) {
    Json kernel = {{"name", name}, {"description", describe_kernel(name)}};
    for (const Figure& figure : kFigures) {
      const uint32_t value = figures.*figure.member;
      kernel[figure.key] = value == GANTRY_UNKNOWN ? Json() : Json(value);
    }
    kernels.push_back(kernel);
  }
  return {{"architecture", image.architecture},
          {"bytes", image.bytes},
          {"device", image.device ? Json(*image.device) : Json()},
          {"kernels", kernels},
          {"variables", image.variables}};
}

}  // namespace

int show_program(const std::string& path, Platform& platform, bool json) {
  const Result<std::vector<ImageReport>> images = examine_program(path, platform);
  if (!images.ok()) {
    fmt::print(stderr, "gantry-info: {}\n", images.status().message());
    return 1;
  }
  if (!json) {
    std::ranges::for_each(*images, print_image);
    return 0;
  }
  Json listed = Json::array();
  std::ranges::transform(*images, std::back_inserter(listed), image_json);
  print_json({{"version", GANTRY_VERSION}, {"program", path}, {"images", listed}});
  return 0;
}

}  // namespace gantry
