// One work-item does it all, which spares the example each vendor's way of numbering them.
kernel void triple(global int* values, int count) {
  for (int i = 0; i < count; i++) {
    values[i] *= 3;
  }
}
