// gantry-run and gantry-info --check, on programs that were linked against LLVM's library.
// DEFINE: %{plain} = %clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -L%stock \
// DEFINE:   -idirafter %build/lib/gantry/%clang/include -Wl,-rpath,%stock %s
// RUN: %{plain} -o %t.runpath -Wl,--enable-new-dtags
// RUN: %{plain} -o %t.rpath -Wl,--disable-new-dtags
// DEFINE: %{bare} = env -u LD_LIBRARY_PATH
//
// RUN: not %{bare} gantry-info --check %t.rpath | FileCheck %s --check-prefix=STOCK
// STOCK: problem libomptarget: it would load {{.*}}, which is not Gantry's; run `gantry-run
// STOCK: ok {{.*}}.rpath: its image for x86{{.*}} fits device 0
//
// RUN: %{bare} %witness gantry-run --summary %t.runpath 'a b' --help 2>&1 | FileCheck %s
// RUN: %{bare} gantry-run --summary -- %t.rpath 'a b' --help 2>&1 | FileCheck %s
// CHECK-DAG: 3 arguments, the first 'a b'
// CHECK-DAG: 1 4 bytes 4 bytes the target region in main
// CHECK-DAG: Build with -g to see names
//
// RUN: rm -f %t.json && gantry-run --trace %t.json %t.runpath a && grep -q '"kernel"' %t.json
// RUN: test $(gantry-run sh -c 'exit 7'; echo $?) = 7
// RUN: not gantry-run --sumary %t.rpath 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: gantry-run: '--sumary' is not an option
// RUN: test $(gantry-run %t.absent; echo $?) = 127

#include <stdio.h>

int main(int argc, char** argv) {
  int count = argc - 1;
#pragma omp target map(tofrom : count)
  count += 1;
  printf("%d arguments, the first '%s'\n", count, argv[1]);
}
