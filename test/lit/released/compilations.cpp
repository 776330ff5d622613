// Compilations that the first release saved still load and run. They hold its device runtime, so
// the records that kernels share with the host, such as printf's, are part of their format.
// REQUIRES: host || spirv64 || cuda || gfx90a || gfx942
// RUN: %cxx %s -o %t
//
// DEFINE: %{saved} = %S/inputs/%if cuda %{compute_75%} %else %{%arch%}.module
// RUN: %if !level_zero %{ env MODULE=%{saved} %run %t 2>&1 | FileCheck %s %}
// RUN: %if sm_90 %{ env MODULE=%S/inputs/sm_90.module %run %t 2>&1 | FileCheck %s %}
// CHECK: the kernel has 168, 2.50 and -1099511627776
// CHECK: kernels.cu:{{[0-9]+}}: {{.*}}insist{{.*}}value > 0
// CHECK: PASS
//
// On Intel's GPUs that runtime traps by a stray store, at which a card's driver may abort. Where it
// cannot use the host's memory, as on a pvc, its buffer is then lost with the device.
// DEFINE: %{intel} = env MODULE=%{saved} %sim --waive null-store
// RUN: %if level_zero && simulator %{ %{intel} --arch bmg -- %witness %t 2>&1 | FileCheck %s %}
// RUN: %if level_zero && simulator %{ %{intel} -- %witness %t a_failed_assertion_is_reported a_region_runs_too %}
// RUN: %if level_zero %{ env MODULE=%{saved} %run %t a_region_runs_too a_kernel_prints a_large_argument_arrives \
// RUN:   a_kernel_and_the_host_share_variables | FileCheck %s --check-prefix=TWICE %}
// TWICE: the kernel has 168, 2.50 and -1099511627776
// TWICE-NEXT: the kernel has 168, 2.50 and 7
// TWICE-NEXT: PASS
//
// Where there is no NVIDIA card, those files are at least read as far as their images.
// RUN: %if !cuda %{ env MODULE=%S/inputs/sm_90.module not %run %t | grep 'which is for sm_90' %}
// RUN: %if !cuda %{ env MODULE=%S/inputs/compute_75.module not %run %t | grep 'is for sm_75' %}

#include "../api/inputs/compiled.h"

namespace {

gantry_module_handle module;

gantry_symbol_handle symbol(const char* name) {
  gantry_symbol_handle found = {};
  EXPECT_OK(gantry_module_get_symbol(module, DEVICE, name, &found));
  return found;
}

void a_kernel_and_the_host_share_variables() {
  const double factor = 2.5;
  EXPECT_OK(gantry_symbol_write(symbol("factor"), 0, &factor, sizeof factor));
  Buffer<double, 128> buffer;
  for (int i = 0; i < 128; ++i) {
    buffer.values[i] = 2 * i;
  }
  const gantry_kernel_handle reverse = kernel_of(module, "reverse<double>");
  EXPECT_OK(launch(reverse, {{2}, {64}}, buffer.send()));
  const double* got = buffer.fetch();
  EXPECT_EACH(i, 128, got[i], 5 * (i ^ 63));

  int calls = 0;
  EXPECT_OK(gantry_symbol_read(symbol("calls"), 0, &calls, sizeof calls));
  EXPECT_EQ(calls, 40 + 128);
  gantry_kernel_properties properties = {};
  EXPECT_OK(gantry_kernel_get_properties(reverse, &properties));
  EXPECT_EQ(properties.max_threads_per_block, 64);
}

void a_large_argument_arrives() {
  struct {
    int values[2500];
  } table = {};
  table.values[2499] = 7;
  EXPECT_EQ(result_of(module, "look_up", 2499, table), 7);
}

void a_kernel_prints() {
  EXPECT_OK(launch(kernel_of(module, "print"), kOneThread, -(1LL << 40)));
  EXPECT_OK(launch(kernel_of(module, "print"), kOneThread, 7LL));
  fflush(stdout);
}

void a_failed_assertion_is_reported() {
  EXPECT_OK(launch(kernel_of(module, "insist"), kOneThread, 1));
  EXPECT_FAILS(launch(kernel_of(module, "insist"), kOneThread, 0), DEVICE_LOST, "insist");
  printf("%s\n", gantry_last_error());
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  if (EXPECT_OK(gantry_module_load_file(getenv("MODULE"), &module))) {
    CASE(a_kernel_and_the_host_share_variables);
    CASE(a_large_argument_arrives);
    CASE(a_kernel_prints);
    CASE(a_failed_assertion_is_reported);
  }
  return finish();
}
