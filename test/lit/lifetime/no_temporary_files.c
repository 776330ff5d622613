// Loading an image on every device writes no file that could be left behind.
// RUN: %cc %s -o %t
// RUN: rm -rf %t.tmp && mkdir %t.tmp && cd %t.tmp
// RUN: env TMPDIR=%t.tmp %run %t
// RUN: test -z "$(ls -A)"
//
// Stock's CPU device loads images from files in /tmp, and leaves them there.
// UNSUPPORTED: stock-library && host

#include "expect.h"

int main(void) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int ran = 0;
#pragma omp target device(device) map(from : ran)
    ran = 1;
    EXPECT(ran);
  }

  // A file in a fixed folder would escape TMPDIR, but code that was loaded from it shows here.
  char line[1024];
  FILE* maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) {
    const char* path = strchr(line, '/');
    bool is_code = strstr(line, " r-xp ") != NULL;
    bool is_test = path && strstr(path, "no_temporary_files");
    if (is_code && path && !is_test && !strstr(path, ".so") && !strstr(path, "/memfd:")) {
      printf("%s", line);
      EXPECT(!"code was loaded from a file that is no library");
    }
  }
  fclose(maps);
  return finish();
}
