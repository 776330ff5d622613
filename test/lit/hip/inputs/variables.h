// What symbols.hip and its other files share.
#pragma once

#include <hip/hip_runtime.h>

// Every file defines these, and they are one variable each.
inline __device__ int shared_total = 1;
inline __constant__ int shared_table[4];
inline __managed__ int shared_managed = 3;
template <class T>
__device__ T shared_by_type;

// Every file has its own.
static __device__ int own = 5;

// Each runs a kernel of the other file's.
void add_in_other_file(int term);
int read_in_other_file();

#ifdef RELOCATABLE
extern __constant__ int factor;
extern __device__ int products;
__device__ int scale(int value);
__device__ int only_in_archive(int value);
#endif
