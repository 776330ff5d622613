// A program may exit while its other threads offload. It keeps its status and its output.
// RUN: %cc %s -o %t
// RUN: bash %S/inputs/each_ending.sh %if full %{ 3 %} %else %{ 1 %} %run %t
//
// The exiting thread's own nowait regions finish first.
// RUN: %run %t pending 2>&1 | FileCheck %s --check-prefix=PENDING --implicit-check-not=gantry
// PENDING: 20 regions ran
//
// A destructor may wait for a thread that still offloads.
// RUN: %run %t joined 2>&1 | FileCheck %s --check-prefix=JOINED --implicit-check-not=gantry
// JOINED: the thread's region ran
//
// Another thread's taskwait does not return while its regions are held, and the exiting thread's
// run.
// RUN: %run %t held 2>&1 | FileCheck %s --check-prefix=HELD --implicit-check-not=wrong
// HELD: the late region ran
//
// Stock crashes.
// UNSUPPORTED: stock-library

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "expect.h"

enum { kThreads = 3, kStatus = 7, kLarge = 2 << 20 };

static const char* work;
static sem_t busy;
static int round_number;

static void check(bool holds) {
  if (!holds) {
    puts("wrong data");
    fflush(stdout);
  }
}

static void add_one(char* data, size_t bytes) {
  const char before = data[bytes - 1];
#pragma omp target map(data[0 : bytes])
  data[bytes - 1] += 1;
  check(data[bytes - 1] == (char)(before + 1));
}

static void add_one_later(char* data) {
#pragma omp target nowait map(data[0 : 1]) depend(inout : data[0])
  data[0] += 1;
}

static void work_once(char* data) {
  if (strcmp(work, "copies") == 0) {
    add_one(data, kLarge);
  } else if (strcmp(work, "routines") == 0) {
    void* block = omp_target_alloc(4096, 0);
    check(omp_target_memcpy(block, data, 4096, 0, 0, 0, omp_get_initial_device()) == 0);
    omp_target_free(block, 0);
  } else if (strcmp(work, "nowait") == 0) {
    const char before = data[0];
    add_one_later(data);
    add_one_later(data);
#pragma omp taskwait
    check(data[0] == (char)(before + 2));
  } else {
    add_one(data, 16);
  }
}

static void work_for_ever(void) {
  char* data = calloc(kLarge, 1);
  work_once(data);
  sem_post(&busy);
  while (true) {
    work_once(data);
  }
}

static void* worker(void* unused) {
  if (strcmp(work, "team") == 0) {
#pragma omp parallel num_threads(2)
    work_for_ever();
  }
  work_for_ever();
  return unused;
}

static void wait_until_busy(void) {
  for (int i = 0; i < kThreads; i++) {
    sem_wait(&busy);
  }
  usleep(round_number * 337 % 2000);
  puts("leaving");
}

static void* leave(void* unused) {
  wait_until_busy();
  exit(kStatus);
}

static char counted;
static pthread_t joined;
static sem_t go;

static void* offload_when_told(void* unused) {
  sem_wait(&go);
  add_one(&counted, 1);
  return unused;
}

static void* wait_for_held_region(void* unused) {
  static char data;
  // It keeps a worker on the host, and so the next region pending, until the exit is late.
#pragma omp target nowait if (0) depend(inout : data)
  sem_wait(&go);
  add_one_later(&data);
  sem_post(&busy);
  sem_wait(&go);
#pragma omp taskwait
  check(data == 1);
  return unused;
}

// It runs after every library's destructors, as a profiler's might, and gives any thread that
// would trip over their remains the time to do so.
static void linger(int status, void* unused) {
  if (strcmp(work, "pending") == 0) {
    printf("%d regions ran\n", counted);
  }
  usleep(20 * 1000);
}

__attribute__((destructor)) static void at_the_end(void) {
  if (strcmp(work, "joined") == 0) {
    sem_post(&go);
    pthread_join(joined, NULL);
    printf("the thread's region %s\n", counted == 1 ? "ran" : "was lost");
  }
  if (strcmp(work, "held") == 0) {
    sem_post(&go);
    sem_post(&go);
    add_one_later(&counted);
#pragma omp taskwait
    printf("the late region %s\n", counted == 2 ? "ran" : "was lost");
  }
  on_exit(linger, NULL);
}

int main(int argc, char** argv) {
  work = argv[1];
  sem_init(&busy, 0, 0);
  sem_init(&go, 0, 0);
  if (strcmp(work, "pending") == 0) {
    for (int i = 0; i < 20; i++) {
      add_one_later(&counted);
    }
    return 0;
  }
  if (strcmp(work, "joined") == 0) {
    return pthread_create(&joined, NULL, offload_when_told, NULL);
  }
  if (strcmp(work, "held") == 0) {
    add_one_later(&counted);
#pragma omp taskwait
    pthread_create(&joined, NULL, wait_for_held_region, NULL);
    pthread_detach(joined);
    return sem_wait(&busy);
  }

  const char* ending = argv[2];
  round_number = atoi(argv[3]);
  pthread_t thread;
  for (int i = 0; i < kThreads; i++) {
    pthread_create(&thread, NULL, worker, NULL);
  }
  if (strcmp(ending, "thread") == 0) {
    pthread_create(&thread, NULL, leave, NULL);
    work_for_ever();
  } else if (strcmp(ending, "parallel") == 0) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == round_number % 2) {
      leave(NULL);
    } else {
      work_for_ever();
    }
  }
  wait_until_busy();
  return kStatus;
}
