// Seeded sequences of constructs and routines, from several threads on several devices, held
// against a model of the specification. A thread's operations follow from the seed alone.
// RUN: %cc -shared -fPIC -DIMAGE=linked %S/inputs/library.c -o %t.linked.so
// RUN: %cc -shared -fPIC -DIMAGE=opened %S/inputs/library.c -o %t.first.so
// RUN: %cc %s %t.linked.so -o %t -pthread
// RUN: cp %t.first.so %t.second.so
//
// RUN: %run %t --seed %seed --threads 1 --operations 400
// RUN: %run %t --seed %seed --threads 3 --operations 400
//
// DEFINE: %{many} = --operations %if simulator %{ 1000 %} %else %{ 8000 %}
// RUN: %run %t --seed %seed --threads 8 %{many}
//
// RUN: %run %t --seed %seed --threads 4 --posix-threads \
// RUN:   --operations %if simulator %{ 600 %} %else %{ 3000 %}
//
// A driver for a CPU takes a good part of a second over each opening.
// DEFINE: %{libraries} = --library %t.first.so --library %t.second.so \
// DEFINE:   --operations %if simulator || cpu-driver %{ 400 %} %else %{ 2000 %}
// RUN: %run %t --seed %seed --threads 3 --posix-threads %{libraries}
// RUN: %if full %{ %run %t --seed %seed --threads 3 %{libraries} %}
//
// DEFINE: %{soak} = %run %t --threads 16 --operations 1000000 --rounds 20 --flat-memory
// RUN: %if soak %{ %{soak} %}
//
// Stock lets a new mapping overtake the copy back of the last.
// UNSUPPORTED: stock-library

#include <getopt.h>
#include <pthread.h>
#include <signal.h>

#include "expect.h"
#include "generator.h"
#include "memory_use.h"

static long thread_count = 4;
static long operation_count = 4000;  // of all threads together
static long round_count = 4;
static int uses_posix_threads;
static int wants_flat_memory;

// Each thread has a slice of these two. The first is the program's alone. In each round the second
// is one mapping on one device, and on the others its slices are mapped side by side.
Word declared_words[kMostThreads * kSliceWords];
#pragma omp declare target to(declared_words)
static Word mosaic[kMostThreads * kSliceWords];
enum { kDeclaredObject, kMosaicObject };

static pthread_barrier_t barrier;
static MemoryUse halfway;

static void make_buffer(Buffer* buffer, Word* real, long length) {
  *buffer = (Buffer){.real = real ? real : calloc(length, sizeof(Word)), .length = length};
  buffer->host = calloc(length, sizeof(Word));
  for (int device = 0; device < device_count; device++) {
    buffer->on[device].words = calloc(length, sizeof(Word));
  }
}

static void share_whole_array(Object* object, int device) {
  add_section(&object->array.on[device], (Range){0, kSliceWords})->kind = kPartOfShared;
}

static void make_worker(Worker* worker, int number) {
  // The longest is too large for a pack, a stream's own staging, or one copying thread.
  static const long kLengths[] = {kSliceWords, kSliceWords, 5, 40, 900, 40000, kSliceWords};
  static Word* const kSliced[kSharedObject + 1] = {
      [kDeclaredObject] = declared_words, [kMosaicObject] = mosaic, [kSharedObject] = shared_words};
  worker->number = number;
  worker->random_state = seed * kMostThreads + number;
  for (int i = 0; i <= kSharedObject; i++) {
    Object* object = &worker->objects[i];
    make_buffer(&object->array, kSliced[i] ? kSliced[i] + number * kSliceWords : NULL, kLengths[i]);
    make_buffer(&object->record, NULL, kWholeRecord.count);
    write_on_host(worker, &object->array, (Range){0, kLengths[i]});
    write_on_host(worker, &object->record, kMembers);
    object->record.real[0] = object->record.host[0] = (Word)object->array.real;
  }
  for (int device = 0; device < device_count; device++) {
    share_whole_array(&worker->objects[kDeclaredObject], device);
    share_whole_array(&worker->objects[kSharedObject], device);
  }
}

static void* run_stint(void* argument) {
  Worker* worker = argument;
  for (long due = worker->operations + 1 + below(worker, 40); worker->operations < due;) {
    random_operation(worker);
  }
  // Dependences hold only among one thread's tasks, and another thread may run the next stint.
  settle_all(worker);
  return NULL;
}

static void run_stint_on_some_thread(Worker* worker) {
  if (one_in(worker, 4)) {
    run_stint(worker);
    return;
  }
  remember(worker, "a new thread takes over", NULL, &(Call){0});
  pthread_t thread;
  REQUIRE(worker, pthread_create(&thread, NULL, run_stint, worker) == 0);
  pthread_join(thread, NULL);
}

static void run_round(Worker* worker, long round, int mosaic_device) {
  pthread_barrier_wait(&barrier);
  Object* slice = &worker->objects[kMosaicObject];
  share_whole_array(slice, mosaic_device);
  long due = operation_count * (round + 1) / round_count / thread_count;
  while (worker->operations < due) {
    (uses_posix_threads ? run_stint_on_some_thread : random_operation)(worker);
  }
  unmap_all(worker);
  slice->array.on[mosaic_device].section_count = 0;
  pthread_barrier_wait(&barrier);
}

static void check_shared_data(Worker* leader) {
  for (int device = 0; device < device_count; device++) {
    REQUIRE(leader, !omp_target_is_present(table, device));
    REQUIRE(leader, !omp_target_is_present(mosaic, device));
    REQUIRE(leader, !omp_target_is_present(tallies[device], device));
    for (int i = 0; i < kTallies; i++) {
      Word wanted = 0;
      for (int thread = 0; thread < thread_count; thread++) {
        wanted += workers[thread].tallied[device][i];
      }
      if (tallies[device][i] != wanted) {
        fail(leader, "tally %d of device %d is %lu, but all threads together added %lu", i, device,
             tallies[device][i], wanted);
      }
    }
  }
}

static void check_memory(Worker* leader, long rounds_done) {
  MemoryUse now = sample_memory();
  printf("round %ld: %ld KiB on the host, %ld KiB on the card\n", rounds_done, now.host, now.card);
  fflush(stdout);
  if (rounds_done == round_count / 2) {
    halfway = now;
  }
  if (rounds_done == round_count && !is_flat(halfway, now)) {
    fail(leader, "memory use grew in the second half of the run");
  }
}

// The other threads are at the barrier, but for the time in `run_round`.
static void lead_round(Worker* leader, long round, int mosaic_device) {
  for (int i = 0; i < kTableWords; i++) {
    table[i] = random_word(leader);
  }
#pragma omp target data map(ompx_hold, alloc : mosaic) device(mosaic_device)
  {
    run_round(leader, round, mosaic_device);
#pragma omp target exit data map(delete : mosaic) device(mosaic_device)
  }
  check_shared_data(leader);
  if (wants_flat_memory) {
    check_memory(leader, round + 1);
  }
}

static void* work(void* argument) {
  Worker* worker = argument;
  for (long round = 0; round < round_count; round++) {
    (worker->number == 0 ? lead_round : run_round)(worker, round, (int)(round % device_count));
  }
  return NULL;
}

static void run_threads(void) {
  pthread_barrier_init(&barrier, NULL, thread_count);
  if (thread_count == 1) {
    work(&workers[0]);
  } else if (uses_posix_threads) {
    pthread_t threads[kMostThreads];
    for (int i = 0; i < thread_count; i++) {
      REQUIRE(&workers[0], pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < thread_count; i++) {
      pthread_join(threads[i], NULL);
    }
  } else {
#pragma omp parallel num_threads(thread_count)
    {
      REQUIRE(&workers[0], omp_get_num_threads() == thread_count);
      work(&workers[omp_get_thread_num()]);
    }
  }
}

// For a construct that the runtime refuses, and for a hang that a time limit ends.
static void report_and_die(int signal_number) {
  for (int i = 0; i < thread_count; i++) {
    print_latest(&workers[i]);
  }
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static bool read_options(int argc, char** argv) {
  static const struct option kOptions[] = {
      {"seed", required_argument},
      {"threads", required_argument},
      {"operations", required_argument},
      {"rounds", required_argument},
      {"library", required_argument},
      {"posix-threads", no_argument, &uses_posix_threads, true},
      {"flat-memory", no_argument, &wants_flat_memory, true},
      {0},
  };
  long* const numbers[] = {&seed, &thread_count, &operation_count, &round_count};
  int index = 0;
  int found = 0;
  while ((found = getopt_long(argc, argv, "", kOptions, &index)) == 0) {
    if (strcmp(kOptions[index].name, "library") == 0) {
      if (library_count == kMostLibraries) {
        return false;
      }
      library_paths[library_count++] = optarg;
    } else if (kOptions[index].has_arg) {
      char* rest;
      *numbers[index] = strtol(optarg, &rest, 10);
      if (*rest != '\0' || *numbers[index] < 0) {
        return false;
      }
    }
  }
  return found == -1 && optind == argc && thread_count >= 1 && thread_count <= kMostThreads &&
         operation_count >= thread_count && round_count >= 2;
}

int main(int argc, char** argv) {
  if (!read_options(argc, argv)) {
    fprintf(stderr,
            "usage: %s [--seed N] [--threads 1..%d] [--operations N] [--rounds 2..] "
            "[--library PATH]... [--posix-threads] [--flat-memory]\n",
            argv[0], kMostThreads);
    return 2;
  }
  device_count = omp_get_num_devices() < kMostDevices ? omp_get_num_devices() : kMostDevices;
  REQUIRE(&workers[0], device_count > 0);
  REQUIRE(&workers[0], linked_library.shared_words == shared_words);
  is_simulated = has_feature("simulator");
  printf("seed %ld, %ld threads, %d devices\n", seed, thread_count, device_count);
  fflush(stdout);
  signal(SIGABRT, report_and_die);
  signal(SIGTERM, report_and_die);

  for (int i = 0; i < thread_count; i++) {
    make_worker(&workers[i], i);
  }
  run_threads();

  long done = 0;
  for (int i = 0; i < thread_count; i++) {
    done += workers[i].operations;
  }
  printf("PASS: %ld operations\n", done);
  return 0;
}
