#include <hip/hip_runtime.h>

int main(void) {
  void* memory = NULL;
  int value = 0;
  hipMalloc(&memory, sizeof value);
  hipMemset(memory, 1, sizeof value);
  hipMemcpy(&value, memory, sizeof value, hipMemcpyDeviceToHost);
  return hipFree(memory) != hipSuccess || value != 0x01010101;
}
