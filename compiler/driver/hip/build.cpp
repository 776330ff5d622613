#include "compiler/driver/hip/build.h"

#include <algorithm>

#include "compiler/driver/command.h"
#include "compiler/driver/hip/images.h"
#include "compiler/driver/hip/objects.h"
#include "compiler/driver/hip/targets.h"
#include "compiler/driver/kernels/front_end.h"
#include "support/system/atomic_file.h"
#include "support/system/disk_cache.h"
#include "support/text.h"

namespace gantry::cc::hip {
namespace {

namespace fs = std::filesystem;
using Goal = Options::Goal;

enum class Route { kHip, kCuda, kOpenMp, kHostOnly };

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto each) { return text.find(each) != text.npos; });
}

struct Guess {
  Route route;
  bool is_certain;
};

Guess guess_route(const Source& source) {
  const std::string suffix = fs::path(source.path).extension();
  if (source.language == "cuda") {
    return {Route::kCuda, true};
  }
  if (source.language.empty() ? suffix == ".hip" : source.language == "hip") {
    return {Route::kHip, true};
  }
  if (!source.language.empty() || suffix == ".c" || to_lower(suffix) == ".s") {
    return {Route::kHostOnly, true};
  }
  return {suffix == ".cu" ? Route::kCuda : Route::kHip, false};
}

// The standard library has `operator<<<T>`, so only the file's own text is searched.
Status check_launches_nothing(const Source& source) {
  GANTRY_ASSIGN(const std::string text, read_text(source.path));
  if (source.path.ends_with(".hip") || source.path.ends_with(".cu") || mentions(text, {"<<<"})) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "{} is HIP and has OpenMP target constructs, which clang cannot compile "
                 "together; move them to a .c or .cpp file that launches no kernel",
                 in_quotes(source.path));
  }
  return {};
}

// Clang searches a folder late if any option calls it a system one, as CMake's do.
Arguments without_system_folder(const Arguments& options, const fs::path& folder) {
  Arguments kept;
  for (const std::string& option : options) {
    std::error_code ignored;
    if (!kept.empty() && kept.back() == "-isystem" && fs::equivalent(option, folder, ignored)) {
      kept.pop_back();
    } else {
      kept.push_back(option);
    }
  }
  return kept;
}

class Builder {
 public:
  Builder(const Options& options, const Toolchain& toolchain, Arguments architectures)
      : options_(options),
        toolchain_(toolchain),
        architectures_(std::move(architectures)),
        shows_(options.is_verbose || options.is_dry_run) {}

  Status build() {
    for (const std::string& architecture : architectures_) {
      GANTRY_ASSIGN(back_ends_.emplace_back(), BackEnd::plan(toolchain_, architecture));
    }
    if (options_.goal != Goal::kProgram && options_.sources.size() > 1 &&
        !options_.output.empty()) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "-o cannot name the outputs of several sources"};
    }
    // The devices' code is linked with the host's, so there is nothing to do before that.
    if (options_.goal == Goal::kDeviceLink) {
      const std::string output = options_.output.empty() ? "a_dlink.o" : options_.output;
      return run({toolchain_.clang, "-c", "-xc", "/dev/null", "-o", output});
    }
    Arguments link = options_.link;
    std::vector<TemporaryFolder> folders;
    for (const Source& source : options_.sources) {
      GANTRY_ASSIGN(TemporaryFolder made,
                    TemporaryFolder::create("gantry-hipcc", options_.keeps_files));
      const TemporaryFolder& folder = folders.emplace_back(std::move(made));
      if (options_.keeps_files) {
        fmt::print(stderr, "gantry-hipcc: the intermediate files of {} are kept in {}\n",
                   in_quotes(source.path), folder.folder().string());
      }
      link[source.place] = output_for(source, folder);
      GANTRY_TRY(compile(source, link[source.place], folder));
    }
    return options_.goal == Goal::kProgram ? link_program(link) : Status();
  }

 private:
  Status run(const Arguments& command) const {
    if (shows_) {
      fmt::print(stderr, " {}\n", join(command, " "));
    }
    GANTRY_ASSIGN(const int status, options_.is_dry_run ? 0 : run_program(command));
    return status == 0 ? Status() : tool_failed();
  }

  // Empty for the standard output, or for none.
  std::string output_for(const Source& source, const TemporaryFolder& folder) const {
    const std::string stem = fs::path(source.path).stem();
    if (options_.goal == Goal::kProgram) {
      return folder.path_of(stem + ".o");
    }
    if (!options_.output.empty() || options_.goal > Goal::kModule) {
      return options_.output;
    }
    return stem + (options_.goal == Goal::kModule ? ".co" : options_.emits_assembly ? ".s" : ".o");
  }

  // Programs test these to learn whose built-ins and libraries there are.
  std::string platform_macro() const {
    auto is_nvidia = [](const BackEnd& each) { return each.target().vendor == Vendor::kNvidia; };
    return std::ranges::all_of(back_ends_, is_nvidia) ? "-D__HIP_PLATFORM_NVIDIA__"
                                                      : "-D__HIP_PLATFORM_AMD__";
  }

  // Ours come before the user's -I, which may well name the headers of ROCm or of CUDA.
  Arguments common_options() const {
    const fs::path own = toolchain_.library_dir / "gantry/hip";
    return Arguments{"-I",
                     own / "include",
                     "-I",
                     own / "cuda",
                     "-I",
                     language_folder(toolchain_) / "compatibility",
                     "-idirafter",
                     toolchain_.library_dir.parent_path() / "include",
                     "-idirafter",
                     toolchain_.files() / "include",
                     platform_macro()} +
           (options_.has_level ? Arguments() : Arguments{"-O3"}) +
           without_system_folder(options_.every_pass, own / "include");
  }

  static bool is_c(const Source& source) {
    return source.language == "c" || (source.language.empty() && source.path.ends_with(".c"));
  }

  // For a source that is read as plain C or C++.
  Arguments plain_options(const Source& source) const {
    Arguments options = common_options();
    if (is_c(source)) {
      std::erase_if(options, [](const std::string& each) {
        return each.starts_with("-std=") && each.find("++") != std::string::npos;
      });
    }
    const bool is_hip = source.language == "hip" || source.language == "cuda";
    return source.language.empty() || is_hip ? options : options + Arguments{"-x", source.language};
  }

  Result<std::string> preprocess(const Source& source, bool as_cpp) const {
    const Arguments language = {"-xc++", options_.is_nvcc ? "-D__CUDACC__" : "-D__HIPCC__"};
    return output_of(Arguments{toolchain_.clang, "-E"} + plain_options(source) +
                     (as_cpp ? language : Arguments()) + Arguments{source.path});
  }

  // Clang cannot offload HIP and OpenMP from one source. A .cu file may be CUDA or HIP. And a C++
  // file that has no HIP in it must not get the language's names, which it may define itself.
  Result<Route> choose_route(const Source& source) const {
    const auto [likely, is_certain] = guess_route(source);
    if (source.path == "-" || (is_certain && !options_.has_openmp)) {
      return likely;
    }
    const Result<std::string> text = preprocess(source, likely != Route::kHostOnly);
    // The real pass will say what is wrong.
    if (!text.ok()) {
      return likely;
    }
    if (options_.has_openmp && mentions(*text, {"#pragma omp target"})) {
      GANTRY_TRY(check_launches_nothing(source));
      return Route::kOpenMp;
    }
    if (is_certain) {
      return likely;
    }
    if (likely == Route::kCuda) {
      return mentions(*text, {"/hip/hip_runtime.h"}) ? Route::kHip : Route::kCuda;
    }
    const bool is_hip = mentions(*text, {"/hip/hip_", "__global__", "__device__", "__constant__"});
    return is_hip && !options_.is_nvcc ? Route::kHip : Route::kHostOnly;
  }

  Arguments ending(const Source& source, const std::string& output) const {
    Arguments words = options_.host_pass;
    if (options_.goal <= Goal::kObjects || options_.goal == Goal::kCheck) {
      const char* action = options_.emits_assembly ? "-S" : "-c";
      words.emplace_back(options_.goal == Goal::kCheck ? "-fsyntax-only" : action);
    }
    words.push_back(source.path);
    return output.empty() ? words : words + Arguments{"-o", output};
  }

  Status compile(const Source& source, const std::string& output, const TemporaryFolder& folder) {
    GANTRY_ASSIGN(const Route route, choose_route(source));
    if (route == Route::kHip || route == Route::kCuda || options_.goal == Goal::kModule) {
      return compile_hip({source.path, route == Route::kCuda ? "cuda" : "hip"}, output, folder);
    }
    const Arguments arguments = plain_options(source) + ending(source, output);
    if (route == Route::kHostOnly) {
      return run(Arguments{toolchain_.clang, "-Qunused-arguments"} + arguments);
    }
    return run_openmp_driver(is_c(source) ? Language::kC : Language::kCxx, arguments, false);
  }

  // Static names get this as a suffix under -fgpu-rdc, so it differs between a program's objects.
  std::string unit_of(const Source& source) const {
    std::error_code ignored;
    const std::string identity =
        fmt::format("{} {} {}", fs::absolute(source.path, ignored).string(), options_.output,
                    join(options_.every_pass, " "));
    return fmt::format("{:016x}", DiskCache::hash(compiler::bytes_of(identity))[0]);
  }

  Arguments hip_options(const Source& source) const {
    const fs::path own = toolchain_.library_dir / "gantry/hip";
    Arguments options = {toolchain_.clang, "-cuid=" + unit_of(source),
                         "-include",       language_folder(toolchain_) / "hip_prelude.h",
                         "-include",       own / "include/hip/detail/launch.h"};
    if (source.language == "cuda") {
      options = options + Arguments{"-D__GANTRY_CUDA_SOURCE__", "-U__HIPCC__", "-include",
                                    own / "cuda/cuda_runtime.h"};
    }
    if (options_.is_relocatable && options_.goal != Goal::kModule) {
      options.emplace_back("-fgpu-rdc");
    }
    return options + default_pass_options() + common_options();
  }

  BackEndOptions back_end_options() const {
    BackEndOptions options = options_.back_end;
    options.link.emplace_back("--for-library");
    if (options_.line_tables) {
      options.ptxas.emplace_back("-lineinfo");
    }
    return options;
  }

  Result<std::string> run_device_pass(const Source& source, const BackEnd& back_end,
                                      const TemporaryFolder& folder) const {
    const std::string bitcode = folder.path_of(back_end.target().architecture + ".bc");
    Arguments command = hip_options(source) + options_.device_passes +
                        device_pass_options(toolchain_, back_end.target(), KernelLanguage::kHip,
                                            options_.every_pass, options_.line_tables) +
                        Arguments{options_.back_end.level, source.path, "-o", bitcode};
    // Clang would take it for a wish to offload OpenMP too. The macro stays, as that of the last
    // version whose omp.h needs no directives.
    if (std::erase_if(command, is_openmp_option) > 0) {
      command.insert(command.end(), {"-D_OPENMP=201511", "-Wno-source-uses-openmp"});
    }
    if (back_end.target().vendor != Vendor::kAmd) {
      std::erase_if(command, [](const std::string& each) {
        return each.starts_with("-mcode-object-version=") || each.ends_with("unsafe-fp-atomics");
      });
    }
    GANTRY_TRY(options_.is_dry_run ? run(command) : run_tool(command, shows_));
    return bitcode;
  }

  Result<std::string> make_bundle(const Source& source, const TemporaryFolder& folder) const {
    compiler::Bundle bundle;
    for (const BackEnd& back_end : back_ends_) {
      GANTRY_ASSIGN(const std::string bitcode, run_device_pass(source, back_end, folder));
      if (options_.is_dry_run) {
        for (const Step& step : back_end.steps({bitcode}, back_end_options(), folder)) {
          GANTRY_TRY(run(step.command));
        }
      } else if (options_.goal != Goal::kCheck) {
        GANTRY_ASSIGN(bundle.compilations.emplace_back(),
                      make_image(back_end, {bitcode}, back_end_options(), folder, shows_));
      }
    }
    return compiler::encode(bundle);
  }

  Result<DeviceCode> make_device_code(const Source& source, const TemporaryFolder& folder) const {
    DeviceCode code = {source.path, unit_of(source), back_end_options()};
    for (size_t index = 0; index < back_ends_.size(); ++index) {
      const BackEnd& back_end = back_ends_[index];
      GANTRY_ASSIGN(const std::string bitcode, run_device_pass(source, back_end, folder));
      const std::string joined = bitcode + ".joined";
      // gantry-link takes Intel's and the CPU's code for NVIDIA's until it has converted it.
      const bool is_amd = back_end.target().vendor == Vendor::kAmd;
      GANTRY_TRY(run({toolchain_.gantry_link(), "--source=kernels", "--passes=join-static-twins",
                      "--offload-arch=" + (is_amd ? back_end.target().architecture : "sm_70"),
                      "--emit-bitcode", bitcode, "-o", joined}));
      GANTRY_ASSIGN(std::string bytes, options_.is_dry_run ? std::string() : read_text(joined));
      code.bitcode.push_back({architectures_[index], std::move(bytes)});
    }
    return code;
  }

  // Gives the options with which the host's pass takes in what the devices' have made.
  Result<Arguments> compile_for_devices(const Source& source, const TemporaryFolder& folder) const {
    if (options_.skips_devices || options_.goal == Goal::kHostText) {
      return Arguments();
    }
    if (options_.is_relocatable) {
      GANTRY_ASSIGN(const DeviceCode code, make_device_code(source, folder));
      GANTRY_ASSIGN(const std::string assembly, write_embedding(code, folder));
      return Arguments{"-fno-lto", "-D__GANTRY_DEVICE_CODE__=" + assembly};
    }
    GANTRY_ASSIGN(const std::string bundle, make_bundle(source, folder));
    GANTRY_TRY(save_file(folder.path_of("bundle"), bundle));
    return Arguments{"-Xclang", "-fcuda-include-gpubinary", "-Xclang", folder.path_of("bundle")};
  }

  Status compile_hip(Source source, const std::string& output,
                     const TemporaryFolder& folder) const {
    // Every pass reads it.
    if (source.path == "-") {
      source.path = folder.path_of("stdin.hip");
      GANTRY_ASSIGN(const std::string text, output_of({"cat"}));
      GANTRY_TRY(save_file(source.path, text));
    }
    if (options_.goal == Goal::kModule) {
      GANTRY_ASSIGN(const std::string bundle, make_bundle(source, folder));
      return options_.is_dry_run ? Status() : save_file(output, bundle);
    }
    GANTRY_ASSIGN(const Arguments devices_code, compile_for_devices(source, folder));
    Arguments command =
        hip_options(source) + host_pass_options() +
        Arguments{"-Qunused-arguments", "-fpass-plugin=" + toolchain_.host_passes().string()};
    if (options_.has_openmp) {
      command.push_back("-fplugin=" + toolchain_.plugin().string());
    }
    return run(command + ending(source, output) + devices_code);
  }

  Status run_openmp_driver(Language language, const Arguments& arguments, bool links) const {
    Request request = {.language = language, .has_input = true, .links = links};
    request.passed_through = Arguments{"-Qunused-arguments"} + arguments;
    request.link_level = options_.back_end.level == "-O3" ? 3 : 2;
    for (const BackEnd& back_end : back_ends_) {
      request.add_target(back_end.target());
    }
    request.ptx = request.targets_vendor(Vendor::kNvidia) && !toolchain_.cuda;
    GANTRY_ASSIGN(const Command command, build_command(request, toolchain_));
    return run(command.arguments);
  }

  Status link_program(Arguments arguments) const {
    if (!options_.output.empty()) {
      arguments = arguments + Arguments{"-o", options_.output};
    }
    if (std::ranges::count(arguments, "-r") == 0) {
      arguments.emplace_back("-lgantry-hip");
    }
    return run_openmp_driver(Language::kCxx, arguments, true);
  }

  const Options& options_;
  const Toolchain& toolchain_;
  const Arguments architectures_;
  const bool shows_;
  std::vector<BackEnd> back_ends_;  // one for each of those
};

}  // namespace

Status build(const Options& options, const Toolchain& toolchain) {
  auto is_input = [](const std::string& each) { return !each.starts_with('-') || each == "-"; };
  // Such as -v or -print-search-dirs, which build systems ask.
  if (std::ranges::none_of(options.link, is_input)) {
    return become(Arguments{toolchain.clang, "--driver-mode=g++"} + options.link);
  }
  GANTRY_ASSIGN(Arguments architectures, choose_architectures(options, toolchain));
  return Builder(options, toolchain, std::move(architectures)).build();
}

}  // namespace gantry::cc::hip
