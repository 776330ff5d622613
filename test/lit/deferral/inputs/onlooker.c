// Stands for a library that the compiler knows nothing of. It reads the device from a thread of its
// own, as a network card would, so nothing orders that with the caller's kernels.
#include <omp.h>
#include <pthread.h>

typedef struct {
  const int* on_device;
  int value;
} Look;

static void* read_device(void* argument) {
  Look* look = argument;
  omp_target_memcpy(&look->value, look->on_device, sizeof(int), 0, 0, omp_get_initial_device(),
                    omp_get_default_device());
  return NULL;
}

int look_at(const int* on_device) {
  Look look = {on_device, -1};
  pthread_t reader;
  pthread_create(&reader, NULL, read_device, &look);
  pthread_join(reader, NULL);
  return look.value;
}

static int message;

int MPI_Send(const void* buffer, int count, int type, int rank, int tag, int communicator) {
  message = look_at(buffer);
  return 0;
}

int MPI_Recv(void* buffer, int count, int type, int rank, int tag, int communicator, void* status) {
  *(int*)buffer = message;
  return 0;
}
