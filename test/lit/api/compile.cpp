// gantry_compile itself. compiled_kernels.cpp has the language, and what needs no compiler.
// REQUIRES: compiler
//
// RUN: %cxx %s -o %t
// RUN: rm -rf %t.work && mkdir -p "%t.work/a tmp" && cd %t.work
// RUN: env TMPDIR="%t.work/a tmp" %run %t
// RUN: rmdir "a tmp"
//
// RUN: %if host %{ env TMPDIR=. GANTRY_SAVE_TEMPS=1 %run %t keeps_files 2>&1 | FileCheck %s %}
// RUN: %if host %{ ls gantry-rtc-*/source/kernels.cu gantry-rtc-*/lowered.bc %}
// CHECK: the intermediate files of 'kept.cu' are kept in /{{.*}}/gantry-rtc-

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>
#include <string>

#include "inputs/compiled.h"

// What does not depend on the target is shown once, since each compilation takes a while.
#define ONLY_FOR_THE_CPU() \
  SKIP_IF(!has_feature("host") || has_feature("wrapped"), "it is the same for every target")

namespace {

using Texts = std::initializer_list<const char*>;

constexpr const char* kAnswer = "extern \"C\" __global__ void answer(int* out) { *out = ANSWER; }";

struct Job {
  const char* text;
  Texts options;
  Texts names;
  std::initializer_list<gantry_source_file> headers;
  const char* name = "user.cu";
  const char* architecture;
};

gantry_error_code compile(const Job& job, gantry_compilation_handle* result = nullptr) {
  gantry_device_properties device = {};
  EXPECT_OK(gantry_device_get_properties(DEVICE, &device));
  const gantry_compile_request request = {
      .architecture = job.architecture != nullptr ? job.architecture : device.architecture,
      .source = {job.name, job.text},
      .headers = job.headers.begin(),
      .header_count = job.headers.size(),
      .options = job.options.begin(),
      .option_count = job.options.size(),
      .name_expressions = job.names.begin(),
      .name_expression_count = job.names.size(),
  };
  gantry_compilation_handle unwanted = {};
  const gantry_error_code code = gantry_compile(&request, result != nullptr ? result : &unwanted);
  if (unwanted.id != 0) {
    EXPECT_OK(gantry_compilation_release(unwanted));
  }
  return code;
}

int answer_of(const Job& job) {
  gantry_compilation_handle compilation = {};
  const void* image = nullptr;
  size_t bytes = 0;
  gantry_module_handle module = {};
  if (!EXPECT_OK(compile(job, &compilation))) {
    return -1;
  }
  EXPECT_OK(gantry_compilation_get_image(compilation, &image, &bytes));
  EXPECT_OK(gantry_module_load(image, bytes, &module));
  EXPECT_OK(gantry_compilation_release(compilation));
  const int answer = result_of(module, "answer");
  EXPECT_OK(gantry_module_unload(module));
  return answer;
}

bool exists(const char* path) {
  return access(path, F_OK) == 0;
}

void write_file(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
}

// The compiler becomes a script, which notes each run.
void use_script(const char* commands) {
  write_file("clang-22", (std::string("#!/bin/sh\ntouch ran\n") + commands).c_str());
  chmod("clang-22", S_IRWXU);
  setenv("GANTRY_CLANG", "./clang-22", 1);
}

void a_result_has_its_warnings_and_names_and_can_be_saved() {
  mkdir("my headers", S_IRWXU);
  write_file("my headers/on_disk.h", "#define FROM_DISK 300\n");
  gantry_compilation_handle compilation = {};
  EXPECT_OK(
      compile({.text = "\xef\xbb\xbf#include \"deep/first.h\"\n"
                       "#include <on_disk.h>\n"
                       "template <int kBase> __global__ void add(int* out) {\n"
                       "  int unused;\n"
                       "  *out = kBase + FROM_DISK + from_memory() + TWICE(x);\n"
                       "} // \\",
               .options = {"-I", "my headers", "--std=c++20", "-Wall", "-Dx=2", "-D TWICE(y)=y + y",
                           "-DGONE", "-UGONE", "--fmad=false", "-lineinfo"},
               .names = {"add<1000> // a comment"},
               .headers = {{"deep/first.h", "#include \"../second.h\""},
                           {"./second.h",
                            "#ifndef GONE\n#warning from memory\n"
                            "consteval int from_memory() { return 20; }\n#endif"}}},
              &compilation));
  const char* text = "";
  EXPECT_OK(gantry_compilation_get_log(compilation, &text));
  EXPECT(strstr(text, "user.cu:4:7: warning: unused variable 'unused'"));
  EXPECT(strstr(text, "./second.h:2:2: warning: from memory"));
  EXPECT(!strstr(text, "gantry-rtc-") && !strstr(text, "sm_70"));
  EXPECT_OK(gantry_compilation_get_linker_name(compilation, "add <1000>// a comment", &text));
  EXPECT(strcmp(text, "_Z3addILi1000EEvPi") == 0);
  EXPECT_FAILS(gantry_compilation_get_linker_name(compilation, "add<1>", &text), NOT_FOUND,
               "the nearest is 'add<1000>");

  write_file("saved", "old");
  EXPECT_OK(gantry_compilation_save(compilation, "saved"));
  EXPECT_FAILS(gantry_compilation_save(compilation, "missing/saved"), NOT_FOUND, "missing/saved");
  EXPECT_FAILS(gantry_compilation_save(compilation, "/dev/full"), FAILED, "No space");
  EXPECT_OK(gantry_compilation_release(compilation));
  EXPECT_FAILS(gantry_compilation_get_log(compilation, &text), INVALID_HANDLE, "compilation");
  EXPECT_FAILS(gantry_compilation_release(compilation), INVALID_HANDLE, "compilation");

  gantry_module_handle module = {};
  EXPECT_OK(gantry_module_load_file("saved", &module));
  EXPECT_EQ(result_of(module, "_Z3addILi1000EEvPi"), 1324);
  EXPECT_OK(gantry_module_unload(module));
}

void errors_have_the_users_lines() {
  EXPECT_FAILS(compile({"\n\n__global__ void f() { oops; }"}), COMPILATION,
               "user.cu:3:23: error: use of undeclared identifier 'oops'");
  EXPECT_FAILS(compile({"__device__ int missing(); __global__ void f(int* p) { *p = missing(); }"}),
               COMPILATION, "missing");
}

void an_expression_must_name_a_kernel() {
  const char* text =
      "template <class T> __global__ void f(T*) {} __device__ void helper() {}"
      "__global__ void twice(int) {} __global__ void twice(float) {} __global__ void declared();";
  EXPECT_FAILS(compile({.text = text, .names = {"f<int>", "g<int>"}}), COMPILATION,
               "name expression 'g<int>':1:1: error: use of undeclared identifier 'g'");
  EXPECT_FAILS(compile({.text = text, .names = {"f<int>", "helper"}}), COMPILATION,
               "the name expression 'helper' names no kernel");
  ONLY_FOR_THE_CPU();
  for (const char* name : {"f", "twice", "declared", "42", "\"text\"", "", "f<int>); int x = (0"}) {
    EXPECT_FAILS(compile({.text = text, .names = {name}}), COMPILATION, "name expression '");
  }
}

void every_architecture_compiles_without_its_device() {
  ONLY_FOR_THE_CPU();
  for (const char* architecture : {"sm_90", "compute_80", "gfx942:xnack+", "gfx1100", "spirv64"}) {
    gantry_compilation_handle compilation = {};
    const void* image = nullptr;
    size_t bytes = 0;
    gantry_module_handle module = {};
    EXPECT_OK(compile({.text = kAnswer, .options = {"-DANSWER"}, .architecture = architecture},
                      &compilation));
    EXPECT_OK(gantry_compilation_get_image(compilation, &image, &bytes));
    EXPECT_FAILS(gantry_module_load(image, bytes, &module), INVALID_IMAGE,
                 architecture[0] == 'c' ? "sm_80" : architecture);
    EXPECT_OK(gantry_compilation_release(compilation));
  }
  for (const char* architecture : {"", "pentium", "sm_999", "sm_90,gfx90a", "gfx90a -o x"}) {
    EXPECT_FAILS(compile({.text = "", .architecture = architecture}), INVALID_ARGUMENT,
                 architecture);
  }
}

void the_cpu_refuses_what_it_cannot_run() {
  ONLY_FOR_THE_CPU();
  EXPECT_FAILS(compile({"__device__ void f(int n) { if (n) { f(n - 1); __syncthreads(); } }"
                        "__global__ void k(int n) { f(n); }"}),
               COMPILATION, "'f(int)' waits for other threads, and is recursive");
  EXPECT_FAILS(compile({"__global__ void k() { asm(\"exit;\"); }"}), COMPILATION, "assembly");
  EXPECT_FAILS(
      compile({"__global__ void k(int* p) { __shared__ int a[1 << 20]; a[*p] = 1; *p = *a; }"}),
      COMPILATION, "4194304 bytes of shared memory");
}

void odd_text_stays_text() {
  ONLY_FOR_THE_CPU();
  EXPECT_FAILS(compile({.text = "?", .name = "a \"b\" $(touch made)\\.cu"}), COMPILATION,
               "a \"b\" $(touch made)\\.cu:1:1: error");
  EXPECT_EQ(answer_of({.text = kAnswer,
                       .options = {"-DANSWER=sizeof \"; touch made `touch made`\"",
                                   "-I$(touch made)", "-I", "@options", "-DENDS=\\"},
                       .name = "two\nlines"}),
            26);
  for (const char* name : {"../../made", "a/../../made", "/made", "", ".", "folder/"}) {
    EXPECT_FAILS(compile({.text = "", .headers = {{name, ""}}}), INVALID_ARGUMENT,
                 "cannot be called");
  }
  EXPECT_FAILS(compile({.text = "", .headers = {{"a.h", ""}, {"./a.h", ""}}}), INVALID_ARGUMENT,
               "two headers are called");
  for (const char* option : {"-o", "-omade", "made.cu", "@options", "-Xclang", "-Wl,-Map=made",
                             "-fplugin=made", "-ftime-trace=made", "-MF", "", "-arch=sm_90"}) {
    EXPECT_FAILS(compile({.text = "", .options = {option}}), INVALID_ARGUMENT, "does not take");
  }
  EXPECT_FAILS(compile({.text = "", .options = {"-DA=1\n#error"}}), INVALID_ARGUMENT, "line break");
  EXPECT_FAILS(compile({.text = "", .options = {"-I"}}), INVALID_ARGUMENT, "needs a value");
  EXPECT_FAILS(compile({.text = "", .options = {"-fnonsense"}}), INVALID_ARGUMENT, "-fnonsense");
  EXPECT(!exists("made") && !exists("a tmp/made"));
}

void a_bad_request_is_refused() {
  gantry_compilation_handle none = {};
  EXPECT_FAILS(gantry_compile(nullptr, &none), INVALID_ARGUMENT, "`request` is null");
  EXPECT_FAILS(compile({nullptr}), INVALID_ARGUMENT, "`source.text` is null");
  EXPECT_FAILS(compile({.text = "", .names = {"a", nullptr}}), INVALID_ARGUMENT,
               "`name_expressions[1]` is null");
  const gantry_compile_request many = {"host", {"", ""}, nullptr, SIZE_MAX};
  EXPECT_FAILS(gantry_compile(&many, &none), INVALID_ARGUMENT, "the limit is 65536");
  EXPECT_EQ(none.id, 0);
}

// Whether clang ran for the job, whose result must be `answer` either way.
bool clang_ran_for(const Job& job, int answer) {
  unlink("ran");
  EXPECT_EQ(answer_of(job), answer);
  return exists("ran");
}

void the_cache_sees_all_that_shapes_a_result() {
  ONLY_FOR_THE_CPU();
  setenv("GANTRY_MODULE_CACHE", "cache", 1);
  use_script("exec clang-22 \"$@\"");
  mkdir("early", S_IRWXU);
  mkdir("late $#", S_IRWXU);
  write_file("late $#/value.h", "#define VALUE 1\n");
  const std::string text =
      "#include <value.h>\n#if __has_include(<more.h>)\n#define MORE 100\n#else\n#define MORE 0\n"
      "#endif\n#include \"memory.h\"\n" +
      std::string(kAnswer);
  auto ran = [&](int answer, const char* header = "", const char* sum = "-DANSWER=VALUE+MORE") {
    return clang_ran_for({.text = text.c_str(),
                          .options = {"-Iearly", "-Ilate $#", sum},
                          .headers = {{"memory.h", header}}},
                         answer);
  };
  EXPECT(ran(1));
  EXPECT(!ran(1));
  EXPECT(ran(-1, "", "-DANSWER=-VALUE"));
  EXPECT(ran(0, "#undef VALUE\n#define VALUE 0"));
  write_file("late $#/value.h", "#define VALUE 2\n");
  EXPECT(ran(2));
  write_file("early/value.h", "#define VALUE 3\n");
  EXPECT(ran(3));
  write_file("late $#/more.h", "");
  EXPECT(ran(103));
  EXPECT(!ran(103));
  use_script("exec clang-22 \"$@\" # a new compiler");
  EXPECT(ran(103));
  EXPECT_EQ(system("for entry in cache/*; do truncate -s -1 $entry; done"), 0);
  EXPECT(ran(103));
  EXPECT(!ran(103));
  setenv("GANTRY_MODULE_CACHE", "off", 1);
  unsetenv("GANTRY_CLANG");
}

void a_compiler_that_dies_is_reported() {
  use_script("kill -KILL $$");
  EXPECT_FAILS(compile({""}), FAILED, "clang-22 gave no result: it was ended by signal 9");
  // As a terminal or a batch system would, it signals gantry-rtc too. No file may be left.
  use_script("kill -TERM $PPID $$");
  EXPECT_FAILS(compile({""}), FAILED, "signal 15");
  use_script("exit 0");
  EXPECT_FAILS(compile({""}), FAILED, "gave no result");
  unsetenv("GANTRY_CLANG");
}

void the_programs_signals_and_descriptors_do_not_matter() {
  ONLY_FOR_THE_CPU();
  const int inherited = dup2(STDOUT_FILENO, 100);
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  use_script("test -e /proc/$$/fd/100 || exec clang-22 \"$@\"");
  signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(answer_of({kAnswer, {"-DANSWER=1"}}), 1);
  EXPECT_FAILS(compile({"?"}), COMPILATION, "user.cu:1:1");
  signal(SIGCHLD, [](int) {
    const int saved = errno;
    waitpid(-1, nullptr, WNOHANG);
    errno = saved;
  });
  EXPECT_EQ(answer_of({kAnswer, {"-DANSWER=2"}}), 2);
  signal(SIGCHLD, SIG_DFL);
  unsetenv("GANTRY_CLANG");
  dup2(input, STDIN_FILENO);
  close(input);
  close(inherited);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

void a_limit_on_file_sizes_is_an_error() {
  ONLY_FOR_THE_CPU();
  gantry_compilation_handle compilation = {};
  EXPECT_OK(compile({""}, &compilation));
  rlimit before = {};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small = {16, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const gantry_error_code compiled = compile({""});
  const gantry_error_code saved = gantry_compilation_save(compilation, "too large");
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(compiled, GANTRY_ERROR_FAILED);
  EXPECT_FAILS(saved, FAILED, "ulimit -f");
  EXPECT_OK(gantry_compilation_release(compilation));
}

void fast_maths_keeps_infinities() {
  EXPECT_EQ(answer_of({kAnswer, {"-use_fast_math", "-DANSWER=isinf(1.0F / *out)"}}), 1);
}

void threads_compile_at_once() {
  ONLY_FOR_THE_CPU();
  setenv("GANTRY_MODULE_CACHE", "cache", 1);
#pragma omp parallel num_threads(4)
  {
    const int answer = omp_get_thread_num() / 2;
    EXPECT_EQ(answer_of({kAnswer, {answer == 0 ? "-DANSWER=0" : "-DANSWER=1"}}), answer);
  }
  setenv("GANTRY_MODULE_CACHE", "off", 1);
}

void keeps_files() {
  SKIP_IF(getenv("GANTRY_SAVE_TEMPS") == nullptr, "it has a run of its own");
  EXPECT_OK(compile({.text = "", .name = "kept.cu"}));
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  CASE(a_result_has_its_warnings_and_names_and_can_be_saved);
  CASE(errors_have_the_users_lines);
  CASE(an_expression_must_name_a_kernel);
  CASE(every_architecture_compiles_without_its_device);
  CASE(the_cpu_refuses_what_it_cannot_run);
  CASE(odd_text_stays_text);
  CASE(a_bad_request_is_refused);
  CASE(the_cache_sees_all_that_shapes_a_result);
  CASE(a_compiler_that_dies_is_reported);
  CASE(the_programs_signals_and_descriptors_do_not_matter);
  CASE(a_limit_on_file_sizes_is_an_error);
  CASE(fast_maths_keeps_infinities);
  CASE(threads_compile_at_once);
  CASE(keeps_files);
  return finish();
}
