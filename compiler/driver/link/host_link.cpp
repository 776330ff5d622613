#include "compiler/driver/link/host_link.h"

#include <elf.h>

#include <algorithm>
#include <fstream>

#include "compiler/driver/hip/objects.h"
#include "support/file.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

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

std::string output_of_link(const WrappedLink& link) {
  const auto option = std::find(link.arguments.rbegin(), link.arguments.rend(), "-o");
  const bool is_named = option != link.arguments.rend() && option != link.arguments.rbegin();
  return is_named ? *option.base() : "a.out";
}

Result<int> edit_output(const WrappedLink& link, Arguments edits) {
  const std::string output = output_of_link(link);
  if (edits.empty() || !is_file(output)) {
    return 0;
  }
  edits.insert(edits.begin(), link.llvm_tools / "llvm-objcopy");
  edits.push_back(output);
  return run_program(edits);
}

// gantry-link leaves in `folder` the code that other links may import, a file for each section.
Result<int> link_library(WrappedLink link) {
  GANTRY_ASSIGN(const TemporaryFolder temporary, TemporaryFolder::create("gantry-link"));
  const fs::path& folder = temporary.folder();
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

// Those that `is_wanted` accepts, each once.
Arguments input_files(const Arguments& arguments, bool (*is_wanted)(const fs::path&)) {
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
  Arguments wanted;
  for (const fs::path& file : files) {
    if (std::ranges::count(wanted, file.string()) == 0 && is_wanted(file)) {
      wanted.push_back(file);
    }
  }
  return wanted;
}

Result<int> link_whole(const WrappedLink& link) {
  return has_any(link.arguments, {"-shared", "--shared", "-Bshareable"})
             ? link_library(link)
             : run_program(wrapper_command(link, own_library_dir()));
}

// The device code of files from -fgpu-rdc is linked here, and leaves the output afterwards.
Result<int> link_with_hip(WrappedLink link, const hip::Objects& objects) {
  link.arguments.push_back(own_library_dir() / hip::kLibrary);
  if (!objects.has_device_code()) {
    return link_whole(link);
  }
  GANTRY_ASSIGN(const TemporaryFolder temporary, TemporaryFolder::create("gantry-hipcc"));
  auto link_with = [&](const Arguments& more) {
    WrappedLink longer = link;
    longer.arguments.insert(longer.arguments.end(), more.begin(), more.end());
    return link_whole(longer);
  };
  GANTRY_ASSIGN(const int status, objects.link(temporary, output_of_link(link), link_with));
  return status != 0 ? status
                     : edit_output(link, {fmt::format("--remove-section={}", hip::kCodeSection)});
}

}  // namespace

Arguments shared_libraries(const Arguments& arguments) {
  return input_files(arguments, is_shared_library);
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
  auto is_static = [](const fs::path& file) { return is_file(file) && !is_shared_library(file); };
  GANTRY_ASSIGN(const hip::Objects objects,
                hip::Objects::find(input_files(link.arguments, is_static)));
  return objects.empty() ? link_whole(link) : link_with_hip(link, objects);
}

}  // namespace gantry::cc
