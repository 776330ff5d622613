// hiprtc, on gantry_compile.
#include <hip/hiprtc.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hip/call.h"

struct _hiprtcProgram {
  _hiprtcProgram() = default;
  _hiprtcProgram(const _hiprtcProgram&) = delete;
  ~_hiprtcProgram() { forget_result(); }

  void forget_result() {
    if (compilation.id != 0) {
      gantry_compilation_release(std::exchange(compilation, {}));
    }
    log.clear();
  }

  std::string name;
  std::string source;
  std::vector<std::pair<std::string, std::string>> headers;  // names and texts
  std::vector<std::string> expressions;
  gantry_compilation_handle compilation{};
  std::string log;
};

namespace gantry::hip {
namespace {

using Program = _hiprtcProgram;

constexpr const char* kResultNames[] = {
    "HIPRTC_SUCCESS",
    "HIPRTC_ERROR_OUT_OF_MEMORY",
    "HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
    "HIPRTC_ERROR_INVALID_INPUT",
    "HIPRTC_ERROR_INVALID_PROGRAM",
    "HIPRTC_ERROR_INVALID_OPTION",
    "HIPRTC_ERROR_COMPILATION",
    "HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
    "HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
    "HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
    "HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
    "HIPRTC_ERROR_INTERNAL_ERROR",
};

// The whole of an exported function. `is_valid` is of its other arguments.
template <class Body>
hiprtcResult program_call(const Program* program, bool is_valid, Body body) noexcept {
  if (program == nullptr || !is_valid) {
    return program == nullptr ? HIPRTC_ERROR_INVALID_PROGRAM : HIPRTC_ERROR_INVALID_INPUT;
  }
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return HIPRTC_ERROR_OUT_OF_MEMORY;
  }
}

bool are_texts(const char* const* texts, int count) {
  return count == 0 ||
         (count > 0 && texts != nullptr && std::count(texts, texts + count, nullptr) == 0);
}

// Null if it is another option.
const char* architecture_in(const char* option) {
  for (const std::string_view prefix : {"--offload-arch=", "--gpu-architecture=", "-arch="}) {
    if (std::string_view(option).starts_with(prefix)) {
      return option + prefix.size();
    }
  }
  return nullptr;
}

hiprtcResult as_result(gantry_error_code code) {
  switch (code) {
    case GANTRY_SUCCESS:
      return HIPRTC_SUCCESS;
    case GANTRY_ERROR_COMPILATION:
      return HIPRTC_ERROR_COMPILATION;
    case GANTRY_ERROR_INVALID_ARGUMENT:
      return HIPRTC_ERROR_INVALID_OPTION;
    case GANTRY_ERROR_OUT_OF_MEMORY:
      return HIPRTC_ERROR_OUT_OF_MEMORY;
    default:
      return HIPRTC_ERROR_INTERNAL_ERROR;
  }
}

gantry_error_code compile(Program& program, const char* const* given, int count) {
  gantry_device_properties device{};
  std::vector<const char*> options = {"-D__HIPCC__=1", "-D__HIPCC_RTC__=1",
                                      "-D__HIP_DEVICE_COMPILE__=1"};
  for (const char* option : std::span(given, count)) {
    if (const char* architecture = architecture_in(option)) {
      device.architecture = architecture;
    } else {
      options.push_back(option);
    }
  }
  if (device.architecture == nullptr) {
    number_devices();
    if (const auto code = gantry_device_get_properties(this_thread.device, &device); code != 0) {
      return code;
    }
  }
  std::vector<gantry_source_file> headers(program.headers.size());
  std::ranges::transform(program.headers, headers.begin(), [](const auto& header) {
    return gantry_source_file{header.first.c_str(), header.second.c_str()};
  });
  std::vector<const char*> expressions(program.expressions.size());
  std::ranges::transform(program.expressions, expressions.begin(), &std::string::c_str);
  const gantry_compile_request request = {
      .architecture = device.architecture,
      .source = {program.name.c_str(), program.source.c_str()},
      .headers = headers.data(),
      .header_count = headers.size(),
      .options = options.data(),
      .option_count = options.size(),
      .name_expressions = expressions.data(),
      .name_expression_count = expressions.size(),
  };
  return gantry_compile(&request, &program.compilation);
}

// Runs `use(image, bytes)`.
template <class Use>
hiprtcResult with_code(const Program* program, bool is_valid, Use use) {
  return program_call(program, is_valid, [&] {
    const void* image = nullptr;
    size_t bytes = 0;
    if (gantry_compilation_get_image(program->compilation, &image, &bytes) != GANTRY_SUCCESS) {
      return HIPRTC_ERROR_INVALID_PROGRAM;
    }
    use(image, bytes);
    return HIPRTC_SUCCESS;
  });
}

}  // namespace

GANTRY_HIP_EXPORT const char* hiprtcGetErrorString(hiprtcResult result) {
  const auto index = static_cast<size_t>(result);
  return index < std::size(kResultNames) ? kResultNames[index] : "an invalid hiprtcResult";
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcVersion(int* major, int* minor) {
  if (major == nullptr || minor == nullptr) {
    return HIPRTC_ERROR_INVALID_INPUT;
  }
  *major = HIP_VERSION_MAJOR;
  *minor = HIP_VERSION_MINOR;
  return HIPRTC_SUCCESS;
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source,
                                                   const char* name, int header_count,
                                                   const char* const* headers,
                                                   const char* const* header_names) {
  if (program == nullptr) {
    return HIPRTC_ERROR_INVALID_PROGRAM;
  }
  const bool is_valid = source != nullptr && are_texts(headers, header_count) &&
                        are_texts(header_names, header_count);
  std::unique_ptr<Program> made(new (std::nothrow) Program);
  return program_call(made.get(), is_valid, [&] {
    made->name = name != nullptr && *name != '\0' ? name : "default_program";
    made->source = source;
    for (int index = 0; index < header_count; ++index) {
      made->headers.emplace_back(header_names[index], headers[index]);
    }
    *program = made.release();
    return HIPRTC_SUCCESS;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return program_call(program != nullptr ? *program : nullptr, true, [&] {
    delete std::exchange(*program, nullptr);
    return HIPRTC_SUCCESS;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcAddNameExpression(hiprtcProgram program,
                                                       const char* expression) {
  return program_call(program, expression != nullptr, [&] {
    if (program->compilation.id != 0) {
      return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    }
    program->expressions.emplace_back(expression);
    return HIPRTC_SUCCESS;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count,
                                                    const char* const* options) {
  return program_call(program, are_texts(options, option_count), [&] {
    program->forget_result();
    const gantry_error_code code = compile(*program, options, option_count);
    const char* log = gantry_last_error();
    if (code == GANTRY_SUCCESS) {
      gantry_compilation_get_log(program->compilation, &log);
    }
    program->log = log;
    return as_result(code);
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression,
                                                    const char** name) {
  return program_call(program, expression != nullptr && name != nullptr, [&] {
    if (program->compilation.id == 0) {
      return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    }
    return gantry_compilation_get_linker_name(program->compilation, expression, name) ==
                   GANTRY_SUCCESS
               ? HIPRTC_SUCCESS
               : HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return program_call(program, bytes != nullptr, [&] {
    *bytes = program->log.empty() ? 0 : program->log.size() + 1;
    return HIPRTC_SUCCESS;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return program_call(program, log != nullptr, [&] {
    std::memcpy(log, program->log.c_str(), program->log.empty() ? 0 : program->log.size() + 1);
    return HIPRTC_SUCCESS;
  });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return with_code(program, bytes != nullptr,
                   [&](const void* /*image*/, size_t size) { *bytes = size; });
}

GANTRY_HIP_EXPORT hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return with_code(program, code != nullptr,
                   [&](const void* image, size_t size) { std::memcpy(code, image, size); });
}

}  // namespace gantry::hip
