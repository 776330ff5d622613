// Opens the plugin, and chooses the device and the image to test it with.
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/plugin/services.h"
#include "support/system/shared_library.h"
#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

Status open_plugin(const char* path) {
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open(std::filesystem::absolute(path)));
  decltype(&gantry_plugin) entry = nullptr;
  GANTRY_TRY(library.bind("gantry_plugin", entry));
  const gantry_plugin_table* plugin = entry();
  if (plugin->version != GANTRY_PLUGIN_VERSION || plugin->size != sizeof(gantry_plugin_table)) {
    return error(GANTRY_ERROR_UNSUPPORTED, "{} has another version of the table", path);
  }
  subject().plugin = plugin;
  return Status(plugin->init(plugin_services(), &subject().device_count));
}

Result<std::string> read_file(const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream contents;
  if (!(contents << file.rdbuf())) {
    return error(GANTRY_ERROR_NOT_FOUND, "cannot read {}", path);
  }
  return contents.str();
}

Status choose_device(std::span<char*> image_paths) {
  Subject& chosen = subject();
  for (uint32_t index = 0; index < chosen.device_count; ++index) {
    uint32_t best_score = 0;
    const char* best_path = nullptr;
    for (const char* path : image_paths) {
      GANTRY_ASSIGN(std::string image, read_file(path));
      uint32_t score = chosen.plugin->image_match(index, image.data(), image.size());
      if (score > best_score) {
        best_score = score;
        best_path = path;
        chosen.image = std::move(image);
      }
    }
    if (best_path != nullptr) {
      chosen.device_index = index;
      gantry_device_info info{};
      GANTRY_TRY(chosen.plugin->device_info(index, &info));
      fmt::print("Testing {} device {} ({}, {}) with {}\n", chosen.plugin->name, index, info.name,
                 info.architecture, best_path);
      return {};
    }
  }
  return error(GANTRY_ERROR_NOT_FOUND, "none of the plugin's {} devices matches an image",
               chosen.device_count);
}

Status set_up(std::span<char*> arguments) {
  GANTRY_TRY(open_plugin(arguments[0]));
  return choose_device(arguments.subspan(1));
}

}  // namespace
}  // namespace gantry::conformance

int main(int argc, char** argv) {
  using namespace gantry::conformance;
  // A forked child could not use the vendor's library.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    fmt::print("gantry-conformance {}\n", GANTRY_VERSION);
    return 0;
  }
  const bool asks_for_help = argc == 2 && std::string_view(argv[1]) == "--help";
  if (argc < 3) {
    fmt::print(
        asks_for_help ? stdout : stderr,
        "Usage: gantry-conformance PLUGIN IMAGE... [GoogleTest's options]\n"
        "Check a plugin against the promises of plugin.h, with the image that fits it best.\n");
    return asks_for_help ? 0 : 2;
  }
  testing::InitGoogleTest(&argc, argv);
  if (gantry::Status status = set_up({argv + 1, argv + argc}); !status.ok()) {
    fmt::print(stderr, "{}: {}\n", argv[0], status.message());
    return 1;
  }
  int outcome = RUN_ALL_TESTS();
  if (outcome == 0) {  // a failed test may have left its device open
    subject().plugin->shutdown();
  }
  return outcome;
}
