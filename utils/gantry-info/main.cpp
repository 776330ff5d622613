// gantry-info: its command line.
#include <CLI/CLI.hpp>

#include "support/system/process.h"
#include "utils/gantry-info/show.h"

namespace gantry {
namespace {

Platform& the_platform() {
  static auto* const platform = new Platform(own_library_dir() / "gantry");
  return *platform;
}

// The numbers are those of a program that has an image for every device.
Platform& survey_machine() {
  the_platform().add_all_devices();
  return the_platform();
}

}  // namespace
}  // namespace gantry

int main(int argc, char** argv) {
  CLI::App app("Shows the devices that Gantry can use here, its settings, or a program's kernels.",
               "gantry-info");
  bool json = false;
  bool environment = false;
  app.add_flag("--json", json, "Write JSON");
  std::optional<std::string> program;
  CLI::Option* env =
      app.add_flag("--env", environment, "Show the settings, with their values and meanings");
  app.add_option("PROGRAM", program, "A program, a shared library or a GPU's image")->excludes(env);
  bool check = false;
  std::string root = "/";
  CLI::Option* checking =
      app.add_flag("--check", check,
                   "Say why a device is not there, what the compilers lack, or why PROGRAM will "
                   "not run; the status is 1 if there is a problem")
          ->excludes(env);
  app.add_option("--root", root, "For --check: the folder that holds sys and dev")->needs(checking);
  app.set_version_flag("--version", "gantry-info " GANTRY_VERSION);
  CLI11_PARSE(app, argc, argv);

  if (check) {
    return gantry::show_check(program, gantry::survey_machine(), root, json);
  }
  if (program) {
    return gantry::show_program(*program, gantry::the_platform(), json);
  }
  if (environment) {
    gantry::show_settings(json);
  } else {
    gantry::show_devices(gantry::survey_machine(), json);
  }
}
