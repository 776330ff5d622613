#include "compiler/driver/fortran_jobs.h"

#include <algorithm>

#include "compiler/passes/pipeline.h"

namespace gantry::cc {
namespace {

constexpr std::string_view kJobStart = " \"";
constexpr std::string_view kEscaped = "\"\\$";
constexpr const char* kLinkLibrary = "-mlink-builtin-bitcode";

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

// The options go after "flang -fc1", so that those of the driver override them.
void add_options(Arguments& job, const Arguments& options) {
  job.insert(job.begin() + 2, options.begin(), options.end());
}

// flang has no -disable-llvm-passes.
Arguments without_llvm_passes(Arguments job) {
  add_options(job, {"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"});
  return job;
}

// The job keeps a level, without which the front end leaves array
// assignments and intrinsics to a library that no GPU has.
Arguments front_end_of(Arguments job, const std::string& output) {
  for (auto library = std::ranges::find(job, kLinkLibrary); library != job.end();
       library = std::ranges::find(job, kLinkLibrary)) {
    job.erase(library, library + 2);
  }
  std::erase(job, "-O0");
  add_options(job, {"-O1", "-complex-range=improved"});
  set_value(job, "-o", output);
  return job;
}

// With debug information, flang 22 makes invalid code for some regions. Gantry's messages get their
// names and lines without it.
void drop_gpus_debug_information(Arguments& job, bool is_for_gpu) {
  std::erase_if(job, [&](const std::string& argument) {
    return (is_for_gpu && argument.starts_with("-debug-info-kind=")) ||
           argument.starts_with(fmt::format("--device-compiler={}=-g", triple_of(Vendor::kNvidia)));
  });
}

bool has_passes(Vendor vendor) {
  return std::ranges::any_of(passes::kPipeline, [&](const passes::Row& row) {
    return row.applies(passes::kFortranFile, vendor);
  });
}

// It adds the vendor's maths library.
Arguments back_end_of(Arguments job, const std::string& input) {
  set_value(job, "-x", "ir");
  job.back() = input;
  return job;
}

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

std::vector<Arguments> adapt_for_devices(std::vector<Arguments> jobs, const Toolchain& toolchain) {
  std::vector<Arguments> adapted;
  for (size_t i = 0; i < jobs.size(); ++i) {
    Arguments& job = jobs[i];
    const std::string triple = value_of(job, "-triple");
    const bool is_nvidia = triple == triple_of(Vendor::kNvidia);
    // NVIDIA's code is bitcode under the name that its object would have had.
    if (is_nvidia && has(job, "-S") && i + 1 < jobs.size() && has(jobs[i + 1], "--output-file")) {
      *std::ranges::find(job, "-S") = "-emit-llvm-bc";
      set_value(job, "-o", value_of(jobs[++i], "--output-file"));
    }
    const bool is_for_gpu = is_nvidia || triple == triple_of(Vendor::kAmd);
    drop_gpus_debug_information(job, is_for_gpu);
    const bool is_for_cpu = !is_for_gpu && has(job, "-fopenmp-is-target-device");
    if (is_for_cpu) {
      std::ranges::replace(job, std::string("-emit-obj"), "-emit-llvm-bc");
    }
    const bool writes_device_ir = (is_for_gpu || is_for_cpu) && has(job, "-emit-llvm-bc");
    if (writes_device_ir) {
      job = without_llvm_passes(job);
    }
    const Vendor gpu = is_nvidia ? Vendor::kNvidia : Vendor::kAmd;
    if (!writes_device_ir || value_of(job, "-x") == "ir" ||
        !has_passes(is_for_gpu ? gpu : Vendor::kHost)) {
      adapted.push_back(job);
      continue;
    }
    if (is_nvidia) {
      add_options(job, {"-target-feature", "+ptx80"});
    }
    if (is_nvidia && toolchain.cuda) {
      add_options(job, {kLinkLibrary, *toolchain.cuda / "nvvm/libdevice/libdevice.10.bc"});
    }
    const std::string front = value_of(job, "-o") + ".front.bc";
    const std::string fixed = value_of(job, "-o") + ".fixed.bc";
    const std::string chip = is_for_gpu ? value_of(job, "-target-cpu") : "host";
    adapted.push_back(front_end_of(job, front));
    adapted.push_back({toolchain.gantry_link(), "--source=fortran", "--offload-arch=" + chip,
                       "--emit-bitcode", front, "-o", fixed});
    adapted.push_back(back_end_of(job, fixed));
  }
  return adapted;
}

}  // namespace gantry::cc
