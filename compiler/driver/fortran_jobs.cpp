#include "compiler/driver/fortran_jobs.h"

#include <algorithm>

namespace gantry::cc {
namespace {

constexpr std::string_view kJobStart = " \"";
constexpr std::string_view kEscaped = "\"\\$";
constexpr const char* kLinkLibrary = "-mlink-builtin-bitcode";
constexpr const char* kHostsCode = "-fopenmp-host-ir-file-path";
// Flang has no code generator for Intel's GPUs. Their link takes code in the form that NVIDIA's
// has.
constexpr const char* kChipForIntel = "sm_70";

// Leaves `text` after the closing quote.
std::string take_argument(std::string_view& text) {
  std::string argument;
  size_t at = kJobStart.size();
  for (; at < text.size() && text[at] != '"'; ++at) {
    at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
    argument += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return argument;
}

bool has(const Arguments& job, std::string_view option) {
  return std::ranges::find(job, option) != job.end();
}

std::string value_of(const Arguments& job, std::string_view option) {
  const auto found = std::ranges::find(job, option);
  return job.end() - found < 2 ? "" : found[1];
}

void set_value(Arguments& job, std::string_view option, const std::string& value) {
  std::ranges::find(job, option)[1] = value;
}

// With its value, wherever it stands.
void drop_option(Arguments& job, std::string_view option) {
  for (auto found = std::ranges::find(job, option); job.end() - found >= 2;
       found = std::ranges::find(job, option)) {
    job.erase(found, found + 2);
  }
}

// The options go after "flang -fc1", so that those of the driver override them.
void add_options(Arguments& job, const Arguments& options) {
  job.insert(job.begin() + 2, options.begin(), options.end());
}

void set_input(Arguments& job, const std::string& language, const std::string& path) {
  set_value(job, "-x", language);
  job.back() = path;
}

bool is_image(const std::string& argument) {
  return argument.starts_with("--image=");
}

// flang has no -disable-llvm-passes.
Arguments without_llvm_passes(Arguments job) {
  add_options(job, {"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"});
  return job;
}

// The code of a GPU has no debug information. Gantry's messages have their lines without it.
void drop_debug_information(Arguments& job) {
  std::erase_if(job, [](const std::string& each) { return each.starts_with("-debug-info-kind="); });
}

class PlanRewriter {
 public:
  PlanRewriter(const Request& request, const Toolchain& toolchain)
      : toolchain_(toolchain),
        wants_intel_(request.targets_vendor(Vendor::kIntel)),
        wants_cpu_(request.targets_vendor(Vendor::kHost)) {}

  std::vector<Arguments> rewrite(std::vector<Arguments> planned) {
    for (size_t i = 0; i < planned.size(); ++i) {
      Arguments& job = planned[i];
      std::erase(job, fmt::format("--device-compiler={}=-g", triple_of(Vendor::kNvidia)));
      // No assembler runs. NVIDIA's code is bitcode under the name that its object would have had,
      // and flang lacks the `-cc1as` that it plans under -save-temps.
      const Arguments next = i + 1 < planned.size() ? planned[i + 1] : Arguments();
      if (const bool is_ptx = has(next, "--gpu-name");
          has(job, "-S") && (is_ptx || has(next, "-cc1as"))) {
        *std::ranges::find(job, "-S") = is_ptx ? "-emit-llvm-bc" : "-emit-obj";
        set_value(job, "-o", value_of(planned[++i], is_ptx ? "--output-file" : "-o"));
      }
      auto follows_job = [&](const Arguments& other) {
        return has(other, kHostsCode) && value_of(other, kHostsCode) == value_of(job, "-o");
      };
      if (has(job, "-fopenmp-is-target-device")) {
        add_device_job(job);
      } else if (std::ranges::any_of(job, is_image)) {
        add_packager(job);
      } else if (std::ranges::any_of(planned, follows_job) && value_of(job, "-x") != "ir") {
        hosts_job_ = job;
        jobs_.push_back(with_plugin(job, "gantry-host"));
      } else {
        jobs_.push_back(job);
      }
    }
    return std::move(jobs_);
  }

 private:
  Arguments with_plugin(Arguments job, const std::string& action) const {
    std::erase_if(job, [](const std::string& each) {
      return each == "-emit-llvm-bc" || each == "-emit-llvm" || each == "-S";
    });
    add_options(job, {"-load", toolchain_.flang_plugin(), "-plugin", action});
    return job;
  }

  // From the part that the host's job has left, to bitcode that has the Fortran library in it.
  void compile(Arguments job, Vendor vendor, const std::string& output) {
    const std::string front = output + ".front.bc";
    const std::string chip = vendor == Vendor::kHost    ? "host"
                             : vendor == Vendor::kIntel ? "spirv64"
                                                        : value_of(job, "-target-cpu");
    drop_option(job, kLinkLibrary);
    set_input(job, "mlir", value_of(hosts_job_, "-o") + ".mlir");
    set_value(job, "-o", front);
    if (vendor != Vendor::kHost) {
      drop_debug_information(job);
      // Without a level, flang leaves array assignments and intrinsics to its library.
      std::erase(job, "-O0");
      add_options(job, {"-O1"});
    }
    jobs_.push_back(with_plugin(job, "gantry-device"));
    jobs_.push_back({toolchain_.gantry_link(), "--source=fortran", "--offload-arch=" + chip,
                     "--emit-bitcode", front, "-o", output});
  }

  // No job but the host's reads the source.
  void add_device_job(Arguments job) {
    const std::string triple = value_of(job, "-triple");
    const bool is_nvidia = triple == triple_of(Vendor::kNvidia);
    if (!is_nvidia && triple != triple_of(Vendor::kAmd)) {
      wants_cpu_ |= !wants_intel_;
      return;
    }
    drop_debug_information(job);
    if (is_nvidia) {
      add_options(job, {"-target-feature", "+ptx80"});
    }
    if (has(job, kHostsCode)) {
      const std::string output = value_of(job, "-o") + ".fixed.bc";
      compile(job, is_nvidia ? Vendor::kNvidia : Vendor::kAmd, output);
      // What is left of the job adds the vendor's maths library.
      set_input(job, "ir", output);
      if (is_nvidia && toolchain_.cuda) {
        add_options(job, {kLinkLibrary, *toolchain_.cuda / "nvvm/libdevice/libdevice.10.bc"});
      }
    }
    if (value_of(job, "-x") == "ir") {
      jobs_.push_back(has(job, "-emit-llvm-bc") ? without_llvm_passes(job) : job);
    }
  }

  // Flang's driver cannot plan for Intel, nor for the CPU beside a GPU. So the jobs for those two
  // are made here, from the host's.
  void add_packager(Arguments packager) {
    std::erase_if(packager, [](const std::string& each) {
      return is_image(each) &&
             each.find(",triple=" + triple_of(Vendor::kHost) + ",") != std::string::npos;
    });
    auto add_image = [&](Arguments job, Vendor vendor) {
      const std::string output =
          fmt::format("{}.{}.bc", value_of(packager, "-o"), triple_of(vendor));
      std::erase(job, "-pic-is-pie");
      compile(job, vendor, output);
      packager.push_back(fmt::format("--image=file={},triple={},arch=generic,kind=openmp", output,
                                     triple_of(vendor)));
    };
    if (wants_intel_) {
      Arguments job = hosts_job_;
      drop_option(job, "-target-feature");
      drop_option(job, "-tune-cpu");
      set_value(job, "-triple", triple_of(Vendor::kNvidia));
      set_value(job, "-target-cpu", kChipForIntel);
      add_options(job, {"-fopenmp-is-target-device"});
      add_image(job, Vendor::kIntel);
    }
    if (wants_cpu_) {
      add_image(hosts_job_, Vendor::kHost);
    }
    jobs_.push_back(packager);
  }

  const Toolchain& toolchain_;
  const bool wants_intel_;
  bool wants_cpu_;
  Arguments hosts_job_;  // for the latest source file, as it was planned
  std::vector<Arguments> jobs_;
};

}  // namespace

DriverPlan read_plan(std::string_view listing) {
  DriverPlan plan;
  while (!listing.empty()) {
    Arguments job;
    while (listing.starts_with(kJobStart)) {
      job.push_back(take_argument(listing));
    }
    const std::string_view line = listing.substr(0, listing.find('\n'));
    listing.remove_prefix(std::min(line.size() + 1, listing.size()));
    if (!job.empty()) {
      plan.jobs.push_back(std::move(job));
    } else {
      plan.messages.append(line).append("\n");
    }
  }
  return plan;
}

std::string quote_argument(std::string_view argument) {
  std::string text = "\"";
  for (char letter : argument) {
    text += kEscaped.find(letter) != std::string_view::npos ? "\\" : "";
    text += letter;
  }
  return text + '"';
}

std::vector<Arguments> adapt_for_devices(std::vector<Arguments> jobs, const Request& request,
                                         const Toolchain& toolchain) {
  return PlanRewriter(request, toolchain).rewrite(std::move(jobs));
}

}  // namespace gantry::cc
