#include "compiler/driver/link/host_link.h"

#include <elf.h>

#include <algorithm>
#include <fstream>

#include "support/file.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool has_any(const Arguments& arguments, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(arguments, [&](const auto& each) { return is_one_of(each, options); });
}

// Of an option such as -L, whether they are joined to it or follow it.
Arguments values_of(const Arguments& arguments, std::string_view option) {
  Arguments values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == option && i + 1 < arguments.size()) {
      values.push_back(arguments[++i]);
    } else if (arguments[i].starts_with(option)) {
      values.push_back(arguments[i].substr(option.size()));
    }
  }
  return values;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_shared_library(const fs::path& path) {
  Elf64_Ehdr header{};
  if (is_file(path)) {
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  }
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN;
}

fs::path find_library(const std::string& name, const Arguments& folders) {
  const Arguments files = name.starts_with(':')
                              ? Arguments{name.substr(1)}
                              : Arguments{"lib" + name + ".so", "lib" + name + ".a"};
  for (const fs::path folder : folders) {
    for (const std::string& file : files) {
      if (is_file(folder / file)) {
        return folder / file;
      }
    }
  }
  return {};
}

Result<int> edit_output(const WrappedLink& link, Arguments edits) {
  const auto option = std::find(link.arguments.rbegin(), link.arguments.rend(), "-o");
  const bool is_named = option != link.arguments.rend() && option != link.arguments.rbegin();
  const std::string output = is_named ? *option.base() : "a.out";
  if (edits.empty() || !is_file(output)) {
    return 0;
  }
  edits.insert(edits.begin(), link.llvm_tools / "llvm-objcopy");
  edits.push_back(output);
  return run_program(edits);
}

// gantry-link leaves in `folder` the code that other links may import, a file for each section.
Result<int> link_library_in(const fs::path& folder, WrappedLink link) {
  link.arguments.insert(link.arguments.begin(), {"--device-linker=--for-library",
                                                 "--device-linker=--export-to=" + folder.string()});
  GANTRY_ASSIGN(const int status, run_program(wrapper_command(link, own_library_dir())));
  Arguments edits;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& file = entry.path();
    edits.push_back(fmt::format("--add-section={}={}", file.filename().string(), file.string()));
  }
  std::ranges::sort(edits);
  return status != 0 ? status : edit_output(link, edits);
}

Result<int> link_library(const WrappedLink& link) {
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "gantry-link-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return system_failure(folder);
  }
  Result<int> status = link_library_in(folder, link);
  fs::remove_all(folder, ignored);
  return status;
}

// The object has an image of its own, so its entries must stay apart from those of a later link.
// LLVM's wrapper sees to that for all but clang 19's.
Result<int> link_relocatable(WrappedLink link) {
  // Such a link takes no shared library.
  std::erase_if(link.arguments,
                [](const auto& each) { return is_one_of(each, {"-lomp", "-lomptarget"}); });
  GANTRY_ASSIGN(const int status, run_program(wrapper_command(link, own_library_dir())));
  const std::string section = "omp_offloading_entries";
  std::error_code ignored;
  const size_t mark = std::hash<std::string>()(
      fmt::format("{} {}", fs::current_path(ignored).string(), join(link.arguments, " ")));
  Arguments edits = {fmt::format("--rename-section={0}={0}_{1:x}", section, mark)};
  for (const char* bound : {"__start_", "__stop_"}) {
    edits.push_back(fmt::format("--redefine-sym={0}{1}={0}{1}_{2:x}", bound, section, mark));
  }
  return status != 0 ? status : edit_output(link, edits);
}

}  // namespace

Arguments shared_libraries(const Arguments& arguments) {
  std::vector<fs::path> files;
  for (size_t i = 0; i < arguments.size(); ++i) {
    // An earlier build may have left a file under the name that follows these.
    if (is_one_of(arguments[i], {"-o", "-soname", "--soname", "-h", "-dynamic-linker"})) {
      ++i;
    } else if (!arguments[i].starts_with('-')) {
      files.emplace_back(arguments[i]);
    }
  }
  const Arguments folders = values_of(arguments, "-L");
  for (const std::string& name : values_of(arguments, "-l")) {
    files.push_back(find_library(name, folders));
  }
  Arguments libraries;
  for (const fs::path& file : files) {
    if (std::ranges::count(libraries, file.string()) == 0 && is_shared_library(file)) {
      libraries.push_back(file);
    }
  }
  return libraries;
}

Result<int> run_link(WrappedLink link) {
  if (link.llvm_tools.empty() || !find_program(link.llvm_tools / kLinkerWrapper)) {
    GANTRY_ASSIGN(link.llvm_tools, find_llvm_tools());
  }
  if (has_any(link.arguments, {"-r", "--relocatable"})) {
    return link_relocatable(link);
  }
  for (const std::string& library : shared_libraries(link.arguments)) {
    link.arguments.push_back("--device-linker=--import-from=" + library);
  }
  if (has_any(link.arguments, {"-shared", "--shared", "-Bshareable"})) {
    return link_library(link);
  }
  return become(wrapper_command(link, own_library_dir()));
}

}  // namespace gantry::cc
