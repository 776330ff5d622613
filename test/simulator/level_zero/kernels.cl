// Kernels for the simulator's own tests. Each macro selects a module of its own.

#if defined(UNKNOWN_BUILTIN)
kernel void measure(global float4* vector, global float* result) {
  *result = length(*vector);
}

#elif defined(UNRESOLVED)
int defined_nowhere(int);

kernel void call_out(global int* value) {
  *value = defined_nowhere(*value);
}

#elif defined(MATHS)
kernel void maths(global double* reals, global float* floats, global int* integers) {
  double x = reals[0];
  float y = floats[0];
  int a = integers[0];
  reals[1] = sin(x);
  reals[2] = pow(x, x);
  reals[3] = erf(x);
  reals[4] = frexp(x * 64, &integers[1]);
  reals[5] = cospi(x * 2);
  reals[6] = fma(x, x, -x * x);
  reals[7] = rootn(-x, 3);
  floats[1] = exp(y);
  floats[2] = nextafter(y, 9.0f);
  floats[3] = modf(y, &floats[4]);
  floats[5] = rsqrt(y);
  integers[2] = clz(a);
  integers[3] = mul_hi(a, -0x40000000);
  integers[4] = rotate(a, 30);
  integers[5] = isnan(sqrt(-x));
  integers[6] = add_sat(a, 0x7fffffff);
  integers[7] = a / integers[8];
}

#else
global int counter = 42;
global int* global counter_address = &counter;
static global int hidden = 7;

kernel void fill(global uint* to, uint value) {
  to[get_global_id(0)] = value;
}

kernel void copy(global uint* to, const global uint* from) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void store_at(global uchar* to, ulong offset) {
  to[offset] = 9;
}

kernel void store_through(const global ulong* address) {
  *(global uint*)*address = 5;
}

kernel void bump(global int* result) {
  *counter_address += ++hidden;
  *result = counter;
}

kernel void store_ids(global uint* to) {
  size_t place = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                 get_global_id(0);
  to[place] = get_group_id(2) * 1000 + get_group_id(0) * 100 + get_local_id(1) * 10 + get_local_id(0);
}

// Each group reverses its own part, through both kinds of work-group memory.
kernel void reverse(global uint* values, local uint* spare, uint overrun) {
  local uint mirror[64];
  uint own = get_local_id(0);
  mirror[own + overrun] = 63 - own;
  spare[own] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = spare[63 - mirror[63 - own]];
}

kernel void count_under_lock(global int* lock, global int* count, global int* order) {
  while (atomic_cmpxchg(lock, 0, 1) != 0) {
  }
  int seen = *count;
  order[seen] = get_global_id(0);
  *count = seen + 1;
  atomic_and(lock, 0);
}

// No group finishes until all have started.
kernel void meet_other_groups(global int* arrived) {
  atomic_add(arrived, 1);
  while (atomic_add(arrived, 0) < get_num_groups(0)) {
  }
}

kernel void handshake(volatile global uint* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}

kernel void collectives(global int* to) {
  int own = get_local_id(0);
  to += 6 * own;
  to[0] = sub_group_reduce_add(own);
  to[1] = sub_group_shuffle_xor(own, 1);
  to[2] = work_group_scan_exclusive_max(own - 5);
  to[3] = work_group_reduce_add((float)own);
  to[4] = sub_group_broadcast(own, 3);
  if (own % 2 == 1) {
    to[5] = sub_group_ballot(own % 4 == 1).x;
  }
}

kernel void part_ways(global int* to, int diverge) {
  if (diverge && get_local_id(0) == 0) {
    to[0] = sub_group_reduce_add(1);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void greet(int number) {
  printf("%5d|%-4s|%#lx|%.2f|%c|100%%\n", number, "ab", 1UL << 40, 2.5f, 'z');
}

kernel void store_as_private(ulong address, int as_private) {
  if (as_private) {
    *(volatile private int*)address = 1;
  } else {
    *(volatile global int*)address = 1;
  }
}

__attribute__((noinline)) static int descend(int depth) {
  volatile int frame[256];
  frame[depth % 256] = depth;
  return depth > 0 ? descend(depth - 1) + frame[depth % 256] : 0;
}

kernel void recurse(global int* result, int depth) {
  *result = descend(depth);
}
#endif
