// The ways to build a program: in steps, for several devices at once, as PTX, and with plain clang.
//
// DEFINE: %{fat} = %cc --cuda-path=%deps/cuda-12 --offload-arch=sm_90,gfx90a,gfx942,gfx1100,host
//
// One binary runs on this GPU and on the CPU device, and links for the other chips.
// RUN: %if cuda-12 %{ %{fat} %s -o %t.fat && %run %t.fat %}
// RUN: %if cuda-12 %{ env GANTRY_PLUGINS=host %witness %t.fat %}
//
// RUN: %if cuda && clang-22 %{ %cc --gantry-ptx %s -o %t.ptx && %run %t.ptx %}
//
// Unoptimised and with debug information, which ptxas takes only if it need not optimise.
// RUN: %cc -O0 -g %s -o %t.debug && %run %t.debug
//
// As a build system does it, with no word of the target in the link, and no warning.
// RUN: %if compiler %{ %cc -Werror -fPIC -c %s -o %t.o %}
// RUN: %if compiler %{ env GANTRY_CLANG=%clang gantry-cc -Werror %t.o -o %t.steps 2>&1 | not grep . %}
// RUN: %if compiler %{ %run %t.steps %}
// RUN: %if compiler %{ gantry-cc --offload-arch=%arch -Werror -I%S/../include -E %s | grep -c finish %}
//
// DEFINE: %{plain} = %cached %clang --config=%build/lib/gantry/%clang.cfg --offload-arch=%arch
// RUN: %if !spirv64 %{ %{plain} -I%S/../include %s -o %t.plain && %run %t.plain %}

#include "expect.h"

static void reduces(void) {
  long sum = 0;
  int on_host = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(on_host)
  for (int i = 0; i < 1000; i++) {
    sum += i;
    if (i == 0) {
      on_host = omp_is_initial_device();
    }
  }
  EXPECT_EQ(sum, 499500);
  EXPECT(!on_host);
}

int main(int argc, char** argv) {
  CASE(reduces);
  return finish();
}
