// compile_with_hiprtc ARCHITECTURE -c -o FILE writes two lowered names, a line each, and the code.
#include <hip/hiprtc.h>

#include <fstream>
#include <iostream>
#include <string>

int main(int, char** argv) {
  const char* header = "template <class T> struct complex { T re, im; };";
  const char* header_name = "maths/complex.h";
  const char* source = R"(
    #include <hip/hip_runtime.h>
    #include "maths/complex.h"
    #ifdef __HIPCC_RTC__
    template <class T> __device__ T offset;
    template <class T> __global__ void func(T* out) { *out = {std::move(FIRST), offset<double>}; }
    #endif)";
  const std::string architecture = std::string("--offload-arch=") + argv[1];
  const char* options[] = {architecture.c_str(), "-DFIRST=1.5"};
  const char* expressions[] = {"func<complex<double>>", "&offset<double>"};
  hiprtcProgram program;
  hiprtcCreateProgram(&program, source, "func.hip", 1, &header, &header_name);
  for (const char* expression : expressions) {
    hiprtcAddNameExpression(program, expression);
  }
  size_t bytes = 0;
  if (hiprtcCompileProgram(program, 2, options) != HIPRTC_SUCCESS) {
    hiprtcGetProgramLogSize(program, &bytes);
    std::string log(bytes, '\0');
    hiprtcGetProgramLog(program, log.data());
    std::cerr << log;
    return 1;
  }
  std::ofstream file(argv[4], std::ios::binary);
  for (const char* expression : expressions) {
    const char* name = "";
    hiprtcGetLoweredName(program, expression, &name);
    file << name << '\n';
  }
  hiprtcGetCodeSize(program, &bytes);
  std::string code(bytes, '\0');
  hiprtcGetCode(program, code.data());
  file << code;
  return hiprtcDestroyProgram(&program);
}
