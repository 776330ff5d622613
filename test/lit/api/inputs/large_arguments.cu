struct Table {
  int values[4096];
};

extern "C" __global__ void add(Table table, int* sum) {
  *sum += table.values[4095];
}

extern "C" __global__ void wait_until_set(volatile int* flag) {
  while (*flag == 0) {
  }
}
