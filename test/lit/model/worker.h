// One thread's data, its random numbers and its latest operations; and the checks against the
// model.
#pragma once

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "constructs.h"

// Any operation may pick one of the first `kObjects`. The one after them is a slice of
// `shared_words`, whose device address the program must never learn.
enum { kObjects = 6, kSharedObject = kObjects, kRemembered = 24, kTableWords = 600 };

// What one dependence stands for: an array, and a record that points to it.
typedef struct {
  Buffer array;
  Buffer record;
  // The serial of the section that the record's link is known to be attached to, or zero.
  long attached_to[kMostDevices];
  bool busy;  // a nowait construct may still be using it
  char token;
} Object;

typedef struct {
  const char* text;
  const char* image;
  int object;  // -1 for data that all threads map
  Call call;
} Operation;

typedef struct {
  int number;
  uint64_t random_state;
  Object objects[kObjects + 1];
  int open_holds;

  // The library that it has open, if any.
  void* handle;
  const Library* opened;

  int tally_references[kMostDevices];
  unsigned tallied[kMostDevices][kTallies];
  char tally_token;

  Operation latest[kRemembered];
  long operations;
} Worker;

// What all threads map at once. They only read the table, and only add to the tallies.
static Word table[kTableWords];
static Word tallies[kMostDevices][kTallies];

static Worker workers[kMostThreads];
static int device_count;
static long seed = 1;

// SplitMix64.
static uint64_t random_word(Worker* worker) {
  uint64_t bits = worker->random_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static long below(Worker* worker, long limit) {
  return (long)(random_word(worker) % (uint64_t)limit);
}

static bool one_in(Worker* worker, long odds) {
  return below(worker, odds) == 0;
}

static void remember(Worker* worker, const char* text, const Object* object, const Call* call) {
  int index = object ? (int)(object - worker->objects) : -1;
  worker->latest[worker->operations++ % kRemembered] = (Operation){text, "", index, *call};
}

static Operation* last_remembered(Worker* worker) {
  return &worker->latest[(worker->operations - 1) % kRemembered];
}

static void print_latest(const Worker* worker) {
  dprintf(STDERR_FILENO, "The latest operations of thread %d, with seed %ld:\n", worker->number,
          seed);
  long first = worker->operations > kRemembered ? worker->operations - kRemembered : 0;
  for (long i = first; i < worker->operations; i++) {
    const Operation* each = &worker->latest[i % kRemembered];
    const Call* call = &each->call;
    dprintf(STDERR_FILENO, "  %ld: object %d, device %d, b:n %ld:%ld, c:m %ld:%ld: %s%s%s\n", i,
            each->object, call->device, call->range.begin, call->range.count,
            call->other_range.begin, call->other_range.count, each->text,
            call->nowait ? " nowait" : "", each->image);
  }
}

__attribute__((format(printf, 2, 3), noreturn)) static void fail(const Worker* worker,
                                                                 const char* format, ...) {
  flockfile(stderr);  // for good, so that one thread reports
  va_list arguments;
  va_start(arguments, format);
  fputs("FAIL: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("\n", stderr);
  va_end(arguments);
  print_latest(worker);
  _exit(1);
}

#define REQUIRE(worker, condition) ((condition) ? (void)0 : fail(worker, "%s", #condition))

static void settle(Object* object) {
  if (object->busy) {
#pragma omp taskwait depend(inout : object->token)
    object->busy = false;
  }
}

static void settle_all(Worker* worker) {
  remember(worker, "taskwait", NULL, &(Call){0});
#pragma omp taskwait
  for (int i = 0; i <= kSharedObject; i++) {
    worker->objects[i].busy = false;
  }
}

// `place` is a device, or -1 for the host. `got` starts at the range's beginning.
static void compare(Worker* worker, const Object* object, const Buffer* buffer, int place,
                    const Word* got, Range range) {
  const Word* wanted = (place < 0 ? buffer->host : buffer->on[place].words) + range.begin;
  for (long i = 0; i < range.count; i++) {
    if (got[i] != wanted[i] && wanted[i] != kUndefined) {
      fail(worker, "word %ld of the %s of object %ld on device %d is %#lx, but should be %#lx",
           range.begin + i, buffer == &object->array ? "array" : "record", object - worker->objects,
           place, got[i], wanted[i]);
    }
  }
}

static void check_host(Worker* worker, Object* object) {
  settle(object);
  compare(worker, object, &object->array, -1, object->array.real, (Range){0, object->array.length});
  compare(worker, object, &object->record, -1, object->record.real,
          (Range){0, object->record.length});
}

// The section or the gap round `word`: that both its ends are present or absent, and its contents.
static void check_device(Worker* worker, Object* object, Buffer* buffer, int device, long word) {
  settle(object);
  Range range = extent_at(buffer, device, word);
  bool is_present = section_at(&buffer->on[device], word) != NULL;
  long ends[] = {range.begin, end_of(range) - 1};
  for (int i = 0; i < 2; i++) {
    if (omp_target_is_present(buffer->real + ends[i], device) != is_present) {
      fail(worker, "word %ld of the %s of object %ld should be %s on device %d", ends[i],
           buffer == &object->array ? "array" : "record", object - worker->objects,
           is_present ? "present" : "absent", device);
    }
  }
  if (is_present) {
    size_t bytes = range.count * sizeof(Word);
    Word* got = malloc(bytes);
    void* mapped = omp_get_mapped_ptr(buffer->real + range.begin, device);
    REQUIRE(worker,
            omp_target_memcpy(got, mapped, bytes, 0, 0, omp_get_initial_device(), device) == 0);
    compare(worker, object, buffer, device, got, range);
    free(got);
  }
}
