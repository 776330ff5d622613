// What OpenCL C cannot say.

#define GLOBAL __attribute__((address_space(1)))
#define KERNEL __attribute__((device_kernel)) void

typedef int (*Function)(int);

static int twice(int value) {
  return 2 * value;
}

static int square(int value) {
  return value * value;
}

// The pointer passes through an integer, to which `stray` is added.
KERNEL apply(GLOBAL int* value, int squares, unsigned long stray) {
  volatile Function function = squares ? square : twice;
  *value = ((Function)((unsigned long)function + stray))(*value);
}

KERNEL trap(void) {
  __builtin_trap();
}
