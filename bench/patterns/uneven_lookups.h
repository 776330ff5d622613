// The problem of uneven_lookups.c and its twin. A lookup makes a few binary searches or many, by a
// hash of its number, in tables that a struct holds.
#pragma once

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__
#else
#define ON_BOTH_SIDES
#endif

enum { kTables = 6, kKinds = 64, kLookups = 1 << 24 };

typedef struct {
  long length, lines;
  const double *keys, *table[kTables];
  const int* searches;  // for each kind of lookup
} Tables;

ON_BOTH_SIDES static inline double look_up(const Tables* t, int i) {
  unsigned hash = i * 2654435761U;
  hash = (hash ^ hash >> 15) * 2246822519U;
  double x = (hash >> 8) % t->length + 0.5, sum[kTables] = {0}, total = 0;
  for (int s = 0; s < t->searches[hash >> 26]; s++) {
    long first = s % t->lines * t->length, low = first, high = first + t->length;
    while (high - low > 1) {
      long middle = (low + high) / 2;
      if (t->keys[middle] > x) {
        high = middle;
      } else {
        low = middle;
      }
    }
    for (int k = 0; k < kTables; k++) {
      sum[k] += t->table[k][low];
    }
  }
  for (int k = 0; k < kTables; k++) {
    total += sum[k];
  }
  return total;
}

#ifndef __CUDACC_RTC__
#include "bench/patterns/timing.h"

static inline Tables make_tables(void) {
  Tables t = {opaque(4096), opaque(16)};
  int* searches = (int*)malloc(kKinds * sizeof(int));
  for (int i = 0; i < kKinds; i++) {
    searches[i] = i == 0 ? 64 : 2;
  }
  t.searches = searches;
  for (int k = -1; k < kTables; k++) {
    double* values = (double*)malloc(t.length * t.lines * sizeof(double));
    for (int i = 0; i < t.length * t.lines; i++) {
      values[i] = k < 0 ? i % t.length : (i + k) % 11;
    }
    *(k < 0 ? &t.keys : &t.table[k]) = values;
  }
  return t;
}

static inline bool are_right(const Tables* t, const double* out) {
  for (int i = 0; i < kLookups; i += 997) {
    if (out[i] != look_up(t, i)) {
      return false;
    }
  }
  return true;
}
#endif
