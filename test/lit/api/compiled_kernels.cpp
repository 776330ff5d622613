// The kernel language. The modules are compiled and saved first, so this needs no compiler to run.
//
// RUN: %rtc %S/inputs/kernels.cu -o %t.module -DT=float -DN=41 %if maths %{ -DMATHS \
// RUN:   '--name=evaluate<float>' '--name=evaluate<double>' %} \
// RUN:   '--name=square<int>' '--name=square<complex<double>>' '--name=SQUARE_OF(Alias)' \
// RUN:   '--name=&inner::tell<unsigned int, 1 + 2>' "--name=inner::tell<char, 0, '\"'>" \
// RUN:   '--name=static_cast<void (*)(int*)>(overloaded)' '--name=(void (*)(int*, int))overloaded' \
// RUN:   --name=unnamed '--name=&hidden_factor' '--name=&bias<int>' --name=weights
// RUN: %if maths %{ %rtc %S/inputs/standard_library.cu -o %t.module.standard \
// RUN:   '--name=func<int>' '--name=func<complex<double>>' %}
// RUN: %rtc %S/inputs/no_include.cu -o %t.module.no-std
// RUN: %rtc %S/inputs/no_include.cu -o %t.module.real-std -DREAL
// RUN: %rtc %S/inputs/no_include.cu -o %t.module.own-std -DOWN
// RUN: %rtc %S/inputs/printing.cu -o %t.module.printing
// RUN: %rtc %S/inputs/one_kernel.cu -o %t.module.foreign \
// RUN:   --offload-arch=%if cuda %{sm_75%} %else %{gfx1010%}
// RUN: %if cuda %{ %rtc %S/inputs/one_kernel.cu -o %t.module.ptx --offload-arch=compute_75 %}
// RUN: %cxx %s -o %t
// RUN: env MODULE=%t.module OMP_NUM_THREADS=2 %run %t | FileCheck %s
// CHECK-LABEL: case printing
// CHECK-DAG: thread 0 of the block has 2.50 and -1099511627776
// CHECK-DAG: thread 1 of the block has 2.50 and -1099511627776
// CHECK: printed
//
// RUN: env MODULE=%t.module FAIL=1 %run %t 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT: inputs/kernels.cu:{{[0-9]+}}: {{.*}}insist{{.*}}value > 0
// ASSERT: PASS

#include <algorithm>
#include <cmath>
#include <string>

#include "inputs/compiled.h"
#include "inputs/kernel_types.h"

namespace {

gantry_module_handle module;

gantry_error_code load_beside(const char* suffix, gantry_module_handle* other) {
  return gantry_module_load_file((getenv("MODULE") + std::string(suffix)).c_str(), other);
}

struct Complex {
  double re, im;
};

gantry_kernel_handle kernel(const char* name) {
  return kernel_of(module, name);
}

gantry_symbol_handle symbol(const char* name) {
  gantry_symbol_handle found = {};
  EXPECT_OK(gantry_module_get_symbol(module, DEVICE, name, &found));
  return found;
}

int calls() {
  int value = 0;
  EXPECT_OK(gantry_symbol_read(symbol("calls"), 0, &value, sizeof value));
  return value;
}

std::string contents_of(const char* path) {
  std::string text(4 << 20, '\0');
  FILE* file = fopen(path, "rb");
  text.resize(fread(text.data(), 1, text.size(), file));
  fclose(file);
  return text;
}

void kernels_are_found_by_their_expressions() {
  EXPECT_EQ(result_of(module, "square<int>", 7), 49);
  EXPECT_EQ(result_of<unsigned short>(module, "SQUARE_OF( Alias )", 300), 90000 % 65536);
  const Complex squared = result_of(module, " square < complex<double> >\n", Complex{1, 2});
  EXPECT(squared.re == -3 && squared.im == 4);
  EXPECT_EQ(result_of(module, "inner :: tell<unsigned\tint,1+2>"), 43000 + ' ');
  EXPECT_EQ(result_of(module, "& inner::tell<char,0,'\"'>"), 10000 + '"');
  EXPECT_EQ(result_of(module, "static_cast<void(*)(int *)>(overloaded)"), 1);
  EXPECT_EQ(result_of(module, "(void(*)(int*,int)) overloaded", 0, 0), 2);
  EXPECT_EQ(result_of(module, "unnamed"), 3);
  EXPECT_EQ(kernel("square<int>").id, kernel("_Z6squareIiEvPT_").id);
  EXPECT(result_of<float>(module, "from_options") == 41.5F);
}

void other_names_are_not() {
  gantry_kernel_handle none = {};
  auto find = [&](const char* name) {
    return gantry_module_get_kernel(module, DEVICE, name, &none);
  };
  EXPECT_FAILS(find("square<long>"), NOT_FOUND, "the nearest are 'square<int>'");
  EXPECT_FAILS(find("inner::tell<unsignedint,1+2>"), NOT_FOUND, "no kernel");
  EXPECT_FAILS(find("inner::tell<char,0,' \"'>"), NOT_FOUND, "no kernel");
  EXPECT_FAILS(find("weights"), NOT_FOUND, "no kernel 'weights'");
  EXPECT_FAILS(find("_Z12sum_of_blocki"), NOT_FOUND, "no kernel");
  gantry_symbol_handle nothing = {};
  EXPECT_FAILS(gantry_module_get_symbol(module, DEVICE, "square<int>", &nothing), NOT_FOUND,
               "no variable");
}

void the_host_writes_variables() {
  Buffer<int, 3> out;
  EXPECT_OK(launch(kernel("weigh"), {{1}, {3}}, out.send()));
  EXPECT_EACH(i, 3, out.fetch()[i], i + 1 + 5);

  const int values[] = {20, 30, 100, 4};
  EXPECT_OK(gantry_symbol_write(symbol("weights"), sizeof(int), values, 2 * sizeof(int)));
  EXPECT_OK(gantry_symbol_write(symbol("&hidden_factor"), 0, values + 2, sizeof(int)));
  EXPECT_OK(gantry_symbol_write(symbol("bias<int>"), 0, values + 3, sizeof(int)));
  EXPECT_OK(launch(kernel("weigh"), {{1}, {3}}, out.send()));
  const int expected[] = {104, 2004, 3004};
  EXPECT_EACH(i, 3, out.fetch()[i], expected[i]);
  EXPECT_EQ(calls(), 16);
  EXPECT_FAILS(gantry_symbol_write(symbol("weights"), 0, values, sizeof values), INVALID_ARGUMENT,
               "12 bytes");
}

void arguments_have_any_size() {
  Buffer<int> extra;
  extra.values[0] = 5;
  Large large = {.extra = extra.send(), .last = -2};
  count_from(0, large.values, 200);
  const struct {
    float x, y, z, w;
  } vector = {2, 0, 0, 8};
  Buffer<double, 8> out;
  EXPECT_OK(launch(kernel("take_all"), {{1}, {2}}, char{3}, Mixed{1.5, 4, 0.25}, true, large,
                   Empty{}, Odd{{1, 2, 9}}, short{-300}, vector, 0.5F, out.send()));
  const double expected[] = {703.5, 6.25, 198 + 199 + 1000 + 5 - 2, 25};
  EXPECT_EACH(i, 8, out.fetch()[i] * 4, expected[i % 4] * 4);

  EXPECT_OK(launch(kernel("take_one"), kOneThread, large));
  EXPECT_EQ(*extra.fetch(), 199);
  EXPECT_OK(launch(kernel("take_none"), kOneThread));
  EXPECT_EQ(calls(), -1);
}

void huge_arguments_are_read_before_the_launch_returns() {
  static Huge first;
  static Huge second;
  Large large = {};
  count_from(0, second.values, 2500);
  Buffer<int[2], 3> out;
  int* next = *out.send();
  const gantry_grid pair = {{1}, {2}};
  gantry_stream_handle stream = {};
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  for (int round = 0; round < 3; ++round, next += 2) {
    count_from(round * 100, first.values, 2500);
    const gantry_argument arguments[] = {GANTRY_ARGUMENT(first), GANTRY_ARGUMENT(next),
                                         GANTRY_ARGUMENT(second), GANTRY_ARGUMENT(large)};
    EXPECT_OK(gantry_kernel_launch(kernel("take_huge"), &pair, arguments, 4,
                                   round > 0 ? &stream : nullptr));
  }
  first = {};
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_EACH(i, 6, out.fetch()[i / 2][i % 2], 2499 + i / 2 * 100);

  // No thread copies what it only reads.
  gantry_kernel_properties properties = {};
  EXPECT_OK(gantry_kernel_get_properties(kernel("take_huge"), &properties));
  EXPECT(properties.private_bytes < sizeof(Huge) || has_feature("O0"));
}

void wrong_arguments_are_refused() {
  SKIP_IF(has_feature("wrapped"), "the wrapper may accept work before the plugin has seen it");
  Buffer<float, 64> matrix;
  float* pointer = matrix.send();
  const gantry_kernel_handle two = kernel("transpose");
  EXPECT_FAILS(launch(two, kOneThread, pointer), INVALID_ARGUMENT, "takes 2 arguments");
  EXPECT_FAILS(launch(two, kOneThread, pointer, 1, 1), INVALID_ARGUMENT, "was given 3");
  EXPECT_FAILS(launch(two, kOneThread, pointer, 1L), INVALID_ARGUMENT, "");
  EXPECT_FAILS(launch(two, kOneThread, 1, 1), INVALID_ARGUMENT, "");
  EXPECT_FAILS(launch(kernel("take_one"), kOneThread, pointer), INVALID_ARGUMENT, "");
  EXPECT_FAILS(launch(kernel("normalize"), kOneThread, pointer, pointer), INVALID_ARGUMENT,
               "takes 1 arguments");
  EXPECT_FAILS(launch(kernel("take_huge"), kOneThread, pointer, pointer, pointer, Large{}),
               INVALID_ARGUMENT, "10048");
  EXPECT_OK(launch(two, kOneThread, pointer, 1));
}

void grids_have_three_dimensions() {
  struct Place {
    int thread, block;
  };
  constexpr int kThreads = 5 * 3 * 2;
  Buffer<Place, 2 * 3 * 4 * kThreads> out;
  EXPECT_OK(launch(kernel("locate"), {{2, 3, 4}, {5, 3, 2}}, out.send()));
  const Place* places = out.fetch();
  EXPECT_EACH(i, std::size(out.values), places[i].thread, digits(i % 5, i / 5 % 3, i / 15 % 2));
  EXPECT_EACH(b, 24, places[b * kThreads + 7].block, digits(b % 2, b / 2 % 3, b / 6) * 10 + 4);
}

// Some vendors allow only 65,535 blocks along the second axis, but none so few threads.
void grids_may_be_tall() {
  Buffer<int> count;
  EXPECT_OK(launch(kernel("count_rows"), {{1, 520}, {1, 128}}, count.send()));
  EXPECT_EQ(*count.fetch(), 520 * 128);
}

void blocks_share_memory_and_wait() {
  constexpr int kBlocks = 5;
  constexpr int kThreads = 128;
  Buffer<int, kBlocks * kThreads> values;
  count_from(0, values.values, kBlocks * kThreads);
  EXPECT_OK(
      launch(kernel("normalize"), {{kBlocks}, {kThreads}, kThreads * sizeof(int)}, values.send()));
  const int* got = values.fetch();
  auto expected = [](long i) {
    const long first = i / kThreads * kThreads;
    return first * kThreads + kThreads * (kThreads - 1) / 2 + first + 2 * i;
  };
  EXPECT_EACH(i, kBlocks * kThreads, got[i], expected(i));
}

void spare_threads_may_return_before_a_barrier() {
  Buffer<float, 25> matrix;
  for (int i = 0; i < 25; ++i) {
    matrix.values[i] = i;
  }
  EXPECT_OK(launch(kernel("transpose"), {{1}, {8, 8}}, matrix.send(), 5));
  EXPECT_EACH(i, 25, matrix.fetch()[i], i % 5 * 5 + i / 5);
}

void launch_bounds_and_shared_bytes_are_reported() {
  gantry_kernel_properties properties = {};
  EXPECT_OK(gantry_kernel_get_properties(kernel("transpose"), &properties));
  EXPECT_EQ(properties.max_threads_per_block, 64);
  // Intel's barriers and NVIDIA's system keep a little for themselves.
  EXPECT(properties.static_shared_bytes >= 288 && properties.static_shared_bytes < 1500);
  EXPECT_FAILS(launch(kernel("transpose"), {{1}, {13, 5}}, nullptr, 0), INVALID_ARGUMENT, "is 64");
  EXPECT_OK(gantry_kernel_get_properties(kernel("locate"), &properties));
  EXPECT(properties.max_threads_per_block >= 256 && properties.static_shared_bytes == 0);
  EXPECT(properties.max_dynamic_shared_bytes >= 32 << 10);
}

void warps_exchange_values() {
  gantry_kernel_properties properties = {};
  EXPECT_OK(gantry_kernel_get_properties(kernel("cooperate"), &properties));
  const long lanes = properties.warp_size;
  Buffer<double[6], 128> out;
  EXPECT_OK(launch(kernel("cooperate"), {{1}, {128}}, out.send()));
  const double (*got)[6] = out.fetch();
  EXPECT_EACH(i, 128, got[i][0], i / lanes * lanes * lanes + lanes * (lanes - 1) / 2);
  EXPECT_EACH(i, 128, got[i][1], i ^ 1);
  EXPECT_EACH(i, 128, got[i][2], i % 8 < 3 ? i : i - 3);
  EXPECT_EACH(i, 128, got[i][3], lanes / 4);
  EXPECT_EACH(i, 128, got[i][4], i < lanes ? 1 : 2);
  EXPECT_EACH(i, 128, got[i][5], 43);
}

void blocks_run_at_once() {
  SKIP_IF(has_feature("simulator"), "it may run one block after another");
  Buffer<int> arrived;
  EXPECT_OK(launch(kernel("meet"), {{2}, {1}}, arrived.send()));
  EXPECT_EQ(*arrived.fetch(), 2);
}

void streams_and_parallel_regions_launch_too() {
#pragma omp parallel num_threads(2)
  {
    gantry_stream_handle stream = {};
    EXPECT_OK(gantry_stream_create(DEVICE, &stream));
    Buffer<int> cell;
    cell.values[0] = 2 + omp_get_thread_num();
    int* pointer = cell.send();
    const gantry_argument argument = GANTRY_ARGUMENT(pointer);
    for (int i = 0; i < 3; ++i) {
      EXPECT_OK(gantry_kernel_launch(kernel("square<int>"), &kOneThread, &argument, 1, &stream));
    }
    EXPECT_OK(gantry_stream_release(stream));
    EXPECT_EQ(*cell.fetch(), omp_get_thread_num() == 0 ? 256 : 6561);
    blocks_share_memory_and_wait();
  }
}

void atomics_lose_nothing() {
  const unsigned blocks = scaled(200, 2);
  const long count = blocks * 33;
  Buffer<Totals> totals;
  EXPECT_OK(launch(kernel("accumulate"), {{blocks}, {33}}, totals.send()));
  const Totals& got = *totals.fetch();
  const long last = count - 1;
  EXPECT_EQ(got.sum, count * last / 2);
  EXPECT(got.least == 5 - last && got.most == last - 5);
  EXPECT(got.swaps == blocks && got.double_swaps == blocks);
  EXPECT(got.bits == 0xfffff && got.unsigned_most == UINT32_MAX && got.wrapped == count % 10);
  EXPECT(got.long_least == -(last << 32) && got.long_sum == count << 32);
  EXPECT(got.float_sum == count && got.float_least == -0.5 * last && got.float_most == 0.5 * last);
  EXPECT(got.double_sum == 0.25 * count && got.double_least == -0.25 * last);
  EXPECT(got.double_most == 0.25 * last);
}

template <class Real>
void check_formulas(const char* name, double tolerance) {
  using namespace std;
  const Real x = 0.3;
  const Real y = 0.8;
  Buffer<Real, 32> out;
  EXPECT_OK(launch(kernel(name), kOneThread, x, y, out.send()));
  const Real* got = out.fetch();
  int n = 0;
#define CHECK(formula) expect_near(__LINE__, #formula, *got++, formula, tolerance);
  EACH_FORMULA(CHECK)
  EXPECT_EQ(got[0], 2);
  EXPECT_NEAR(got[1], 1 / sqrt(x) + exp(y) + x + 7, 1e-4);
  EXPECT_NEAR(got[2], 5 / y, tolerance);
}

void maths() {
  SKIP_IF(!has_feature("maths"), "the vendor's library is missing");
  check_formulas<float>("evaluate<float>", 2e-6);
  check_formulas<double>("evaluate<double>", 1e-14);
}

void the_standard_library() {
  SKIP_IF(!has_feature("maths"), "the vendor's library is missing");
  gantry_module_handle standard = {};
  EXPECT_OK(load_beside(".standard", &standard));
  EXPECT_EQ(result_of(standard, "func<int>", 0, 7), 6);
  const Complex quotient = result_of(standard, "func<complex<double> >", Complex{}, Complex{1, 2});
  EXPECT_NEAR(quotient.re, 0.25, 1e-15);
  EXPECT_NEAR(quotient.im, 1.75, 1e-15);

  Buffer<Complex, 3> out;
  EXPECT_OK(launch(kernel_of(standard, "functions"), kOneThread, out.send(), Complex{3, 4}, 0.5F));
  const Complex* got = out.fetch();
  EXPECT_NEAR(got[0].re, exp(3.0) * cos(4.0) + 2 + 15, 1e-12);
  EXPECT_NEAR(got[0].im, exp(3.0) * sin(4.0) + 1 - 20, 1e-12);
  EXPECT_NEAR(got[1].re, sin(0.5) + cos(0.5) + 0.75, 1e-6);
  EXPECT_EQ(got[2].re, 8);
  EXPECT_OK(gantry_module_unload(standard));
}

void a_little_of_std_needs_no_include() {
  for (const char* suffix : {".no-std", ".real-std", ".own-std"}) {
    gantry_module_handle lists = {};
    EXPECT_OK(load_beside(suffix, &lists));
    EXPECT_EQ(result_of(lists, "digits"), 1212);
    EXPECT_OK(gantry_module_unload(lists));
  }
}

void printing() {
  gantry_module_handle printer = {};
  EXPECT_OK(load_beside(".printing", &printer));
  EXPECT_OK(launch(kernel_of(printer, "greet"), {{1}, {2}}, 2.5));
  printf("printed\n");
  EXPECT_OK(gantry_module_unload(printer));
}

void a_module_for_another_device_is_refused() {
  const char* other = has_feature("cuda") ? "sm_75" : "gfx1010";
  gantry_device_properties device = {};
  EXPECT_OK(gantry_device_get_properties(DEVICE, &device));
  SKIP_IF(strstr(device.architecture, other), "this is that device");
  gantry_module_handle foreign = {};
  EXPECT_FAILS(load_beside(".foreign", &foreign), INVALID_IMAGE, other);
}

void ptx_serves_later_chips() {
  SKIP_IF(!has_feature("cuda"), "only NVIDIA has it");
  gantry_module_handle portable = {};
  EXPECT_OK(load_beside(".ptx", &portable));
  EXPECT_EQ(result_of(portable, "answer"), 42);
  EXPECT_OK(gantry_module_unload(portable));
}

void without_a_compiler_nothing_compiles() {
  setenv("GANTRY_CLANG", "/no/such/clang", 1);
  const gantry_compile_request request = {.architecture = "host", .source = {.text = ""}};
  gantry_compilation_handle none = {};
  EXPECT_FAILS(gantry_compile(&request, &none), UNAVAILABLE, "there is no compiler");
}

void a_damaged_or_newer_file_is_refused() {
  const std::string saved = contents_of(getenv("MODULE"));
  gantry_module_handle none = {};
  auto load = [&](const std::string& bytes) {
    return gantry_module_load(bytes.data(), bytes.size(), &none);
  };
  constexpr size_t kVersionAt = 8;
  std::string newer = saved;
  ++newer[kVersionAt];
  EXPECT_FAILS(load(newer), INVALID_IMAGE, "it is from a newer Gantry");
  EXPECT_FAILS(load(saved + '\0'), INVALID_IMAGE, "damaged");
  for (size_t at = 2 * kVersionAt; at < saved.size(); at += 1 + at / 8) {
    std::string flipped = saved;
    flipped[at] ^= 0x10;
    EXPECT_FAILS(load(flipped), INVALID_IMAGE, "truncated or damaged");
    EXPECT_FAILS(load(saved.substr(0, at - kVersionAt)), INVALID_IMAGE, "truncated or damaged");
  }
  EXPECT_EQ(none.id, 0);
}

void a_failed_assertion_loses_the_device() {
  EXPECT_OK(launch(kernel("insist"), kOneThread, 1));
  EXPECT_FAILS(launch(kernel("insist"), {{3}, {2}}, 0), DEVICE_LOST, "insist");
  printf("%s\n", gantry_last_error());
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  EXPECT_OK(gantry_module_load_file(getenv("MODULE"), &module));
  if (getenv("FAIL") != nullptr) {
    CASE(a_failed_assertion_loses_the_device);
    return finish();
  }
  CASE(kernels_are_found_by_their_expressions);
  CASE(other_names_are_not);
  CASE(the_host_writes_variables);
  CASE(arguments_have_any_size);
  CASE(huge_arguments_are_read_before_the_launch_returns);
  CASE(wrong_arguments_are_refused);
  CASE(grids_have_three_dimensions);
  CASE(grids_may_be_tall);
  CASE(blocks_share_memory_and_wait);
  CASE(spare_threads_may_return_before_a_barrier);
  CASE(launch_bounds_and_shared_bytes_are_reported);
  CASE(warps_exchange_values);
  CASE(blocks_run_at_once);
  CASE(streams_and_parallel_regions_launch_too);
  CASE(atomics_lose_nothing);
  CASE(maths);
  CASE(the_standard_library);
  CASE(a_little_of_std_needs_no_include);
  CASE(printing);
  CASE(a_module_for_another_device_is_refused);
  CASE(ptx_serves_later_chips);
  CASE(without_a_compiler_nothing_compiles);
  CASE(a_damaged_or_newer_file_is_refused);
  EXPECT_OK(gantry_module_unload(module));
  return finish();
}
