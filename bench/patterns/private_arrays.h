// One team's work, as statements that private_arrays.c and its twin include in a block. Eight
// planes are spread over each thread's columns, which are then mixed. Every thread of a team of 256
// runs it. The includer defines BARRIER, `team`, `thread`, `plane`, `weight`, `in` and `out`.
double p[16], q[16], r[16], p0[16], q0[16], r0[16];
weight[thread / 16][thread % 16] = thread % 5 - 2;
for (int z = 0; z < 16; z++) {
  p[z] = q[z] = r[z] = p0[z] = q0[z] = r0[z] = 0;
}
for (int layer = 0; layer < 8; layer++) {
  plane[thread] = in[(team * 8 + layer) * 256 + thread];
  BARRIER;
  double a = plane[thread ^ 1], b = plane[thread ^ 16], c = plane[255 - thread];
  for (int z = 0; z < 16; z++) {
    p[z] += weight[layer][z] * a;
    q[z] += weight[layer][z] * b;
    r[z] += weight[layer][z] * c;
  }
  for (int z = 0; z < 16; z++) {
    p0[z] = p[z];
    q0[z] = q[z];
    r0[z] = r[z];
  }
  BARRIER;
}
double total = 0;
for (int z = 0; z < 16; z++) {
  plane[thread] = p0[z] + q0[z] - r0[z];
  BARRIER;
  double along = 0, up = 0;
  for (int n = 0; n < 16; n++) {
    along += weight[thread % 16][n] * plane[thread / 16 * 16 + n];
  }
  for (int n = 0; n < 16; n++) {
    up += weight[z][n] * (p0[n] + 2 * q0[n] + 3 * r0[n]);
  }
  total += along * p[z] + up * (q[z] - r[z]);
  BARRIER;
}
out[team * 256 + thread] = total;
