// Modules from --genco and from hiprtc. One is compiled first, for a machine that has no compiler.
//
// RUN: %hipcc --genco %S/inputs/module.hip -o %t.co
// RUN: %hipcc %S/inputs/compile_with_hiprtc.cpp -lhiprtc -o %t.compile
// RUN: %kernels_cached %t.compile %arch -c -o %t.compiled
// RUN: %hipcc %s -lhiprtc -o %t && env MODULE=%t.co COMPILED=%t.compiled %run %t

#include <hip/hiprtc.h>

#include <fstream>
#include <sstream>

#include "hip_checks.h"

static std::string rest_of(std::istream&& file) {
  std::stringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

static hipError_t launch(hipFunction_t function, void** arguments, void** extra = nullptr) {
  return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra);
}

static void from_a_file_and_from_memory() {
  hipModule_t modules[2];
  EXPECT_HIP(hipModuleLoad(&modules[0], getenv("MODULE")));
  EXPECT_HIP(hipModuleLoadData(&modules[1], rest_of(std::ifstream(getenv("MODULE"))).data()));
  for (hipModule_t module : modules) {
    hipFunction_t function;
    hipDeviceptr_t bias;
    size_t bytes;
    EXPECT_HIP(hipModuleGetFunction(&function, module, "combine"));
    EXPECT_HIP(hipModuleGetGlobal(&bias, &bytes, module, "bias"));
    DeviceArray<long> out(1);
    struct {
      char small;
      long* out;
      short middle;
      double real;
    } packed = {1, out.data, 2, 4};
    void* arguments[] = {&packed.small, &packed.out, &packed.middle, &packed.real};
    EXPECT_HIP(launch(function, arguments));
    EXPECT_EQ(out.read()[0], 107);

    const int more = 200;
    size_t size = sizeof packed;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    EXPECT_HIP(hipMemcpyHtoD(bias, &more, bytes));
    EXPECT_HIP(launch(function, nullptr, extra));
    EXPECT_EQ(out.read()[0], 207);

    int figure = 0;
    EXPECT_HIP(hipFuncGetAttribute(&figure, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    EXPECT(figure >= 256);
    size--;
    EXPECT_HIP_FAILS(launch(function, nullptr, extra), hipErrorInvalidValue);
    EXPECT_HIP_FAILS(launch(function, nullptr), hipErrorInvalidValue);
    EXPECT_HIP_FAILS(hipModuleGetGlobal(&bias, &bytes, module, "combine"), hipErrorNotFound);
    EXPECT_HIP(hipModuleUnload(module));
    EXPECT_HIP_FAILS(launch(function, arguments), hipErrorInvalidHandle);
  }
  EXPECT_HIP_FAILS(hipModuleLoad(modules, "/no/such/file"), hipErrorFileNotFound);
  EXPECT_HIP_FAILS(hipModuleLoadData(modules, "no image"), hipErrorInvalidImage);
}

static void name_expressions() {
  std::ifstream file(getenv("COMPILED"));
  std::string kernel, variable;
  getline(getline(file, kernel), variable);
  hipModule_t module;
  hipFunction_t function;
  hipDeviceptr_t offset;
  EXPECT_HIP(hipModuleLoadData(&module, rest_of(std::move(file)).data()));
  EXPECT_HIP(hipModuleGetFunction(&function, module, kernel.c_str()));
  EXPECT_HIP(hipModuleGetGlobal(&offset, nullptr, module, variable.c_str()));
  const double second = -2;
  EXPECT_HIP(hipMemcpyHtoD(offset, &second, sizeof second));
  DeviceArray<double> out(2);
  void* arguments[] = {&out.data};
  EXPECT_HIP(launch(function, arguments));
  EXPECT(out.read() == (std::vector<double>{1.5, -2}));
  EXPECT_HIP(hipModuleUnload(module));
}

static std::string log_of(hiprtcProgram program) {
  size_t bytes = 0;
  EXPECT_EQ(hiprtcGetProgramLogSize(program, &bytes), HIPRTC_SUCCESS);
  std::string log(bytes, '\0');
  EXPECT_EQ(hiprtcGetProgramLog(program, log.data()), HIPRTC_SUCCESS);
  return log;
}

static void compiling_here() {
  const char* source = "extern \"C\" __global__ void set(int* out) { *out = VALUE; }";
  const char *name, *good = "-DVALUE=6", *bad = "--no-such-option";
  hiprtcProgram program;
  size_t bytes;
  EXPECT_EQ(hiprtcCreateProgram(&program, nullptr, "", 0, nullptr, nullptr),
            HIPRTC_ERROR_INVALID_INPUT);
  EXPECT_EQ(hiprtcCreateProgram(&program, source, "set.hip", 0, nullptr, nullptr), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcGetLoweredName(program, "set", &name),
            HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT_EQ(hiprtcGetCodeSize(program, &bytes), HIPRTC_ERROR_INVALID_PROGRAM);
  if (!has_feature("compiler")) {
    EXPECT_EQ(hiprtcCompileProgram(program, 1, &good), HIPRTC_ERROR_INTERNAL_ERROR);
    EXPECT(log_of(program).find("there is no compiler") != std::string::npos);
    return;
  }
  EXPECT_EQ(hiprtcCompileProgram(program, 1, &bad), HIPRTC_ERROR_INVALID_OPTION);
  EXPECT_EQ(hiprtcCompileProgram(program, 0, nullptr), HIPRTC_ERROR_COMPILATION);
  EXPECT(log_of(program).find("set.hip:1:") != std::string::npos);
  EXPECT_EQ(hiprtcCompileProgram(program, 1, &good), HIPRTC_SUCCESS);
  EXPECT(log_of(program).empty());
  EXPECT_EQ(hiprtcAddNameExpression(program, "set"),
            HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  EXPECT_EQ(hiprtcGetLoweredName(program, "set", &name), HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT_EQ(hiprtcGetCodeSize(program, &bytes), HIPRTC_SUCCESS);
  std::vector<char> code(bytes);
  EXPECT_EQ(hiprtcGetCode(program, code.data()), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcDestroyProgram(&program), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcDestroyProgram(&program), HIPRTC_ERROR_INVALID_PROGRAM);

  hipModule_t module;
  hipFunction_t function;
  DeviceArray<int> out(1);
  void* arguments[] = {&out.data};
  EXPECT_HIP(hipModuleLoadData(&module, code.data()));
  EXPECT_HIP(hipModuleGetFunction(&function, module, "set"));
  EXPECT_HIP(launch(function, arguments));
  EXPECT_EQ(out.read()[0], 6);
  EXPECT_HIP(hipModuleUnload(module));
}

int main(int argc, char** argv) {
  CASE(from_a_file_and_from_memory);
  CASE(name_expressions);
  CASE(compiling_here);
  return finish();
}
