// Nothing on the host refers to this file.
#include "variables.h"

__device__ int only_in_archive(int value) {
  return value + 1000;
}
