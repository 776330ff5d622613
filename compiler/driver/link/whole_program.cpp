#include "compiler/driver/link/whole_program.h"

#include <algorithm>
#include <fstream>

#include "support/text.h"

namespace gantry::nvptx_link {
namespace {

constexpr std::string_view kToolkitOption = "--cuda-path=";
constexpr std::string_view kLevelOption = "-plugin-opt=O";

bool is_bitcode_file(const std::string& path) {
  constexpr std::string_view kMagic = "BC\xc0\xde";
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMagic;
}

// A library of machine code may be among them. The link takes from it only what the PTX lacks.
bool concerns_only_compiling(std::string_view option) {
  constexpr std::string_view kStarts[] = {"-L", "-l",
                                          "-plugin-opt=", "--plugin-opt=", "--lto-newpm-passes="};
  return std::ranges::any_of(kStarts, [&](auto start) { return option.starts_with(start); });
}

bool is_from_driver(std::string_view declaration) {
  constexpr std::string_view kFunctions[] = {" vprintf", " malloc", " free", " __assertfail"};
  return declaration.starts_with(".extern .shared") ||
         std::ranges::any_of(kFunctions, [&](auto name) { return declaration.ends_with(name); });
}

}  // namespace

std::optional<WholeProgram> plan_whole_program(const Arguments& link) {
  WholeProgram plan = {.compile = link};
  std::string toolkit;
  std::string output;
  Arguments options;
  for (size_t i = 1; i < link.size(); ++i) {
    const std::string& argument = link[i];
    const bool has_next = i + 1 < link.size();
    if (argument == "-o" && has_next) {
      output = link[++i];
      plan.ptx = plan.compile[i] = output + ".ptx";
    } else if (argument == "-arch" && has_next) {
      options.insert(options.end(), {argument, link[++i]});
    } else if (argument == "-plugin" && has_next) {
      ++i;
    } else if (argument == "-v") {
      options.push_back(argument);
    } else if (argument == "--save-temps" || argument == "-save-temps") {
      plan.keeps_ptx = true;
    } else if (argument.starts_with(kToolkitOption)) {
      toolkit = argument.substr(kToolkitOption.size());
    } else if (argument.starts_with(kLevelOption)) {
      options.push_back("-O" + argument.substr(kLevelOption.size()));
    } else if (!concerns_only_compiling(argument) && !is_bitcode_file(argument)) {
      return std::nullopt;
    }
  }
  if (toolkit.empty() || output.empty()) {
    return std::nullopt;
  }
  plan.compile.emplace_back("--lto-emit-asm");
  plan.assemble = {toolkit + "/bin/ptxas", "-m64", plan.ptx, "-o", output};
  plan.assemble.insert(plan.assemble.end(), options.begin(), options.end());
  return plan;
}

bool is_self_contained(std::string_view ptx) {
  return std::ranges::all_of(split(ptx, '\n'), [](std::string_view line) {
    return !line.starts_with(".extern") || is_from_driver(trim(line));
  });
}

}  // namespace gantry::nvptx_link
