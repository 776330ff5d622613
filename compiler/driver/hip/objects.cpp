#include "compiler/driver/hip/objects.h"

#include <algorithm>

#include "compiler/driver/hip/images.h"
#include "compiler/driver/kernels/front_end.h"
#include "support/file.h"
#include "support/system/atomic_file.h"
#include "support/text.h"

namespace gantry::cc::hip {
namespace {

// A length and a record follow it. So the code is found in an object, an archive or a program
// alike.
constexpr std::string_view kMarker = "Gantry's HIP device code:";
constexpr std::string_view kHandle = "__hip_gpubin_handle_";

// Calls `visit` with what follows each occurrence.
template <class Visit>
Status for_each_after(std::string_view text, std::string_view wanted, Visit visit) {
  while (const void* found = memmem(text.data(), text.size(), wanted.data(), wanted.size())) {
    text.remove_prefix(static_cast<const char*>(found) - text.data() + wanted.size());
    GANTRY_TRY(visit(text));
  }
  return {};
}

bool holds(std::string_view text, std::string_view wanted) {
  return memmem(text.data(), text.size(), wanted.data(), wanted.size()) != nullptr;
}

Result<std::vector<DeviceCode>> read_code(std::string_view file) {
  std::vector<DeviceCode> found;
  GANTRY_TRY(for_each_after(file, kMarker, [&](std::string_view rest) -> Status {
    const Bytes bytes = compiler::bytes_of(rest);
    const std::optional<Bytes> record =
        slice(bytes, sizeof(uint64_t), read_at<uint64_t>(bytes, 0).value_or(0));
    GANTRY_ASSIGN(found.emplace_back(), compiler::decode<DeviceCode>(record.value_or(Bytes())));
    return {};
  }));
  return found;
}

// As a string of C's or of the assembler's.
std::string escaped(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    result += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", letter);
  }
  return '"' + result + '"';
}

}  // namespace

Result<std::string> write_embedding(const DeviceCode& code, const TemporaryFolder& folder) {
  const std::string record = compiler::encode(code);
  const std::string path = folder.path_of("device-code");
  GANTRY_TRY(save_file(path, record));
  const std::string assembly =
      fmt::format(".pushsection {}, \"\"\n.ascii {}\n.quad {}\n.incbin {}\n.popsection",
                  kCodeSection, escaped(kMarker), record.size(), escaped(path));
  return escaped(assembly);
}

Result<Objects> Objects::find(const Arguments& files) {
  Objects objects;
  for (const std::string& path : files) {
    GANTRY_ASSIGN(const std::vector<std::byte> contents, read_file(path, UINT64_MAX));
    const std::string_view file = as_text(contents);
    objects.has_images_ |=
        holds(file, "__hipRegisterFatBinary") && holds(file, compiler::Bundle::kFormat.magic);
    Result<std::vector<DeviceCode>> found = read_code(file);
    GANTRY_TRY(found.status().within(in_quotes(path)));
    if (found->empty()) {
      continue;
    }
    objects.has_archived_code_ |= file.starts_with("!<arch>");
    for (DeviceCode& code : *found) {
      if (std::ranges::count(objects.code_, code.unit, &DeviceCode::unit) == 0) {
        objects.code_.push_back(std::move(code));
      }
    }
    GANTRY_TRY(for_each_after(file, kHandle, [&](std::string_view rest) {
      // An object without -fgpu-rdc has such a name too, for a symbol that no other object sees.
      objects.suffixes_.emplace(rest.substr(0, rest.find_first_not_of("0123456789abcdef")));
      return Status();
    }));
  }
  return objects;
}

Result<std::string> Objects::define_symbols(const Toolchain& toolchain, std::string_view bundle,
                                            const TemporaryFolder& folder) const {
  const std::string path = folder.path_of("bundle");
  GANTRY_TRY(save_file(path, bundle));
  auto labels = [&](std::string_view prefix) {
    std::string text;
    for (const std::string& suffix : suffixes_) {
      text += fmt::format(".globl {0}{1}\n.hidden {0}{1}\n{0}{1}:\n", prefix, suffix);
    }
    return text;
  };
  GANTRY_TRY(save_file(path + ".s",
                       fmt::format(".section .hip_fatbin, \"a\"\n.p2align 3\n{}.incbin {}\n"
                                   ".bss\n.p2align 3\n{}.zero 8\n.section .note.GNU-stack, \"\"\n",
                                   labels("__hip_fatbin_"), escaped(path), labels(kHandle))));
  GANTRY_TRY(run_tool({toolchain.clang, "-c", path + ".s", "-o", path + ".o"}));
  return path + ".o";
}

// The members of archives that the host's link has not taken may still define what kernels need.
Result<std::string> Objects::link_devices(const Toolchain& toolchain,
                                          const std::set<std::string>& taken,
                                          const TemporaryFolder& folder) const {
  const auto first = std::ranges::find_if(
      code_, [&](const DeviceCode& code) { return taken.contains(code.unit); });
  compiler::Bundle bundle;
  for (const Bitcode& wanted : first != code_.end() ? first->bitcode : std::vector<Bitcode>()) {
    Arguments inputs;
    Arguments members;
    for (const DeviceCode& code : code_) {
      const auto own = std::ranges::find(code.bitcode, wanted.architecture, &Bitcode::architecture);
      const bool is_taken = taken.contains(code.unit);
      if (own != code.bitcode.end()) {
        const std::string path = folder.path_of(code.unit + ".bc");
        GANTRY_TRY(save_file(path, own->bytes));
        (is_taken ? inputs : members).push_back(path);
      } else if (is_taken) {
        return error(GANTRY_ERROR_INVALID_ARGUMENT,
                     "{} was compiled for {}, and {} was not; give them the same --offload-arch",
                     in_quotes(first->source), wanted.architecture, in_quotes(code.source));
      }
    }
    if (!members.empty()) {
      inputs.push_back(folder.path_of(wanted.architecture + ".a"));
      GANTRY_TRY(
          run_tool(Arguments{toolchain.llvm_tools / "llvm-ar", "qc", inputs.back()} + members));
    }
    GANTRY_ASSIGN(const BackEnd back_end, BackEnd::plan(toolchain, wanted.architecture));
    GANTRY_ASSIGN(bundle.compilations.emplace_back(),
                  make_image(back_end, inputs, first->options, folder));
  }
  return compiler::encode(bundle);
}

Result<int> Objects::link(const TemporaryFolder& folder, const std::string& output,
                          const HostLink& link_host) const {
  GANTRY_ASSIGN(const Toolchain toolchain, find_kernel_toolchain());
  std::vector<DeviceCode> linked = code_;
  // Only a link can tell which members of an archive it takes.
  if (has_archived_code_) {
    GANTRY_ASSIGN(const std::string stand_in, define_symbols(toolchain, "", folder));
    GANTRY_ASSIGN(const int status, link_host({stand_in}));
    if (status != 0) {
      return status;
    }
    GANTRY_ASSIGN(const std::string trial, read_text(output));
    std::remove(output.c_str());
    GANTRY_ASSIGN(linked, read_code(trial));
  }
  std::set<std::string> taken;
  for (const DeviceCode& code : linked) {
    taken.insert(code.unit);
  }
  Result<std::string> bundle = link_devices(toolchain, taken, folder);
  if (!bundle.ok()) {
    return is_tool_failure(bundle.status()) ? Result<int>(1) : bundle.take_status();
  }
  GANTRY_ASSIGN(const std::string definitions, define_symbols(toolchain, *bundle, folder));
  return link_host({definitions});
}

}  // namespace gantry::cc::hip
