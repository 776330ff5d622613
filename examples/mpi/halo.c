// Heat in a plate, whose rows are divided among the ranks. The result has the same bits however
// many there are.
//
//   OMPI_CC=gantry-cc mpicc -O2 halo.c -o halo
//   mpirun -n 4 gantry-run --device-by-rank ./halo [--gpu-aware]
#include <mpi.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kRows = 50, kColumns = 64, kSteps = 30 };

// A rank's rows lie between two halo rows.
typedef struct {
  int rows;
  int above;
  int below;
} Strip;

static int first_row(int rank, int ranks) {
  return kRows * rank / ranks;
}

static void send_and_receive(double* cells, Strip strip) {
  double* last = cells + strip.rows * kColumns;
  MPI_Sendrecv(cells + kColumns, kColumns, MPI_DOUBLE, strip.above, 0, last + kColumns, kColumns,
               MPI_DOUBLE, strip.below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(last, kColumns, MPI_DOUBLE, strip.below, 1, cells, kColumns, MPI_DOUBLE, strip.above,
               1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_halos(double* cells, Strip strip, bool gpu_aware) {
  if (gpu_aware) {
#pragma omp target data use_device_ptr(cells)
    send_and_receive(cells, strip);
    return;
  }
  const int last = strip.rows * kColumns;
#pragma omp target update from(cells[kColumns : kColumns])
#pragma omp target update from(cells[last : kColumns])
  send_and_receive(cells, strip);
#pragma omp target update to(cells[0 : kColumns])
#pragma omp target update to(cells[last + kColumns : kColumns])
}

static void relax(double* next, const double* cells, int rows) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int row = 1; row <= rows; row++) {
    for (int column = 1; column < kColumns - 1; column++) {
      const int at = row * kColumns + column;
      next[at] = (cells[at - kColumns] + cells[at + kColumns] + cells[at - 1] + cells[at + 1]) / 4;
    }
  }
}

// Unlike a sum of reals, this does not depend on the order.
static uint64_t checksum(const double* cells, int first, int rows) {
  uint64_t sum = 0;
  for (int i = 0; i < rows * kColumns; i++) {
    uint64_t bits = 0;
    memcpy(&bits, &cells[kColumns + i], sizeof bits);
    sum += bits * (2 * (uint64_t)(first * kColumns + i) + 1);
  }
  return sum;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool gpu_aware = argc > 1 && strcmp(argv[1], "--gpu-aware") == 0;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > kRows) {
    fprintf(stderr, "the plate has only %d rows\n", kRows);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  printf("rank %d uses device %d\n", rank, omp_get_default_device());

  const int first = first_row(rank, ranks);
  const Strip strip = {first_row(rank + 1, ranks) - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
  const int count = (strip.rows + 2) * kColumns;
  double* cells = calloc(count, sizeof(double));
  double* next = calloc(count, sizeof(double));
  // The left edge is held hot, and hotter further down.
  for (int row = 1; row <= strip.rows; row++) {
    cells[row * kColumns] = first + row;
    next[row * kColumns] = first + row;
  }

#pragma omp target data map(tofrom : cells[0 : count]) map(to : next[0 : count])
  for (int step = 0; step < kSteps; step += 2) {
    exchange_halos(cells, strip, gpu_aware);
    relax(next, cells, strip.rows);
    exchange_halos(next, strip, gpu_aware);
    relax(cells, next, strip.rows);
  }

  const uint64_t own = checksum(cells, first, strip.rows);
  uint64_t total = 0;
  MPI_Reduce(&own, &total, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("checksum %016llx\n", (unsigned long long)total);
  }
  free(cells);
  free(next);
  MPI_Finalize();
  return 0;
}
