// The plugin's corrections survive a compilation in several steps, and one that makes no code.
// RUN: rm -rf %t.files && mkdir %t.files && cd %t.files
// RUN: cp %S/inputs/precompiled.h header.h
// RUN: gantry-c++ --offload-arch=%arch -include header.h -fsyntax-only %s
// RUN: gantry-c++ --offload-arch=%arch -include header.h --offload-host-only -E %s -o text
// RUN: gantry-c++ --offload-arch=%arch -include header.h -g -save-temps %s -o saved && %run ./saved
//
// With a GPU's architecture, clang makes no precompiled header.
// RUN: %if host %{ gantry-c++ --offload-arch=host --offload-host-only -x c++-header header.h \
// RUN:   -o pch %}
// RUN: %if host %{ gantry-c++ --offload-arch=host -Xarch_host -include-pch -Xarch_host pch \
// RUN:   -Xarch_device --include=header.h %s -o precompiled && %run ./precompiled %}
// REQUIRES: compiler, gantry-library, gantry-runtime

static void fill_on_device() {
#pragma omp target
  for (int& cell : line) {
    cell = 7;
  }
}

int main() {
  fill_on_device();
  fetch_odd_elements(-1);
  int wrong = line[1];
  fetch_odd_elements(0);
  fetch_every_fourth(line);
  for (int i = 0; i < 16; i++) {
    wrong += (line[i] == 7) != (i % 4 != 0);
  }
  return wrong;
}
