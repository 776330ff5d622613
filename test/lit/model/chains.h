// Chains of nowait constructs and host tasks, which only their dependences keep in order.
//
// Each link writes one array and reads up to two others, so chains fan in and out. An array may be
// present, or be mapped by each construct that names it. The model runs the links one by one.
#pragma once

#include "operations.h"

enum { kChainedArrays = 4, kMostLinks = 14 };

static bool is_simulated;

typedef struct {
  Object* object;
  // Readers run side by side, and their sections may not overlap in part. So all use these.
  Range on[kMostDevices];
  enum { kUntouched, kLastRead, kLastWritten } state;
} ChainedArray;

typedef struct {
  Worker* worker;
  int device;  // of most of its links
  ChainedArray arrays[kChainedArrays];
} Chain;

// `arrays[0]` is written, and the next `read_count` are read.
typedef struct {
  ChainedArray* arrays[3];
  int read_count;
  Call call;
} Link;

static Chain make_chain(Worker* worker, int device) {
  Chain chain = {.worker = worker, .device = device};
  long choices = uses_libraries() ? kSharedObject + 1 : kObjects;
  long first = below(worker, choices);
  for (int i = 0; i < kChainedArrays; i++) {
    ChainedArray* array = &chain.arrays[i];
    array->object = &worker->objects[(first + i) % choices];
    for (int each = 0; each < device_count; each++) {
      array->on[each] = legal_range(worker, array->object, each);
    }
  }
  return chain;
}

static Link make_link(Chain* chain, int read_count, bool nowait) {
  Worker* worker = chain->worker;
  Link link = {.read_count = read_count};
  long first = below(worker, kChainedArrays);
  long step = one_in(worker, 2) ? 1 : kChainedArrays - 1;
  for (int i = 0; i < 3; i++) {
    link.arrays[i] = &chain->arrays[(first + i * step) % kChainedArrays];
  }
  for (int i = 0; i <= read_count; i++) {
    link.arrays[i]->state = i == 0 ? kLastWritten : kLastRead;
    link.arrays[i]->object->busy = true;
  }
  int device = one_in(worker, 5) ? (int)below(worker, device_count) : chain->device;
  link.call = call_on(worker, link.arrays[0]->object, device, link.arrays[0]->on[device]);
  link.call.nowait = nowait;
  link.call.other_token = &link.arrays[1]->object->token;
  link.call.other_words = link.arrays[1]->object->array.real;
  link.call.other_range = link.arrays[1]->on[device];
  link.call.third_token = &link.arrays[2]->object->token;
  link.call.third_words = link.arrays[2]->object->array.real;
  link.call.third_range = link.arrays[2]->on[device];
  link.call.delay = one_in(worker, 3) ? below(worker, is_simulated ? 100 : 20000) : 0;
  return link;
}

static Buffer* buffer_of(const Link* link, int i) {
  return &link->arrays[i]->object->array;
}

// As the kernels of `kChainedRegions` work it out.
static Word link_salt(int read_count, const Call* call, const Word* other, const Word* third) {
  if (read_count == 0) {
    return call->salt | 1;
  }
  Word read = other[end_of(call->other_range) - 1];
  return read_count == 1 ? pair_salt(read, call->salt)
                         : triple_salt(read, third[call->third_range.begin], call->salt);
}

// Unlike `run`, it does not wait before a synchronous construct, whose own clauses must do that.
static void run_link(Worker* worker, const Form* form, const Link* link) {
  remember(worker, form->text, link->arrays[0]->object, &link->call);
  run_in_some_image(worker, form, &link->call);
}

// ---- The links ----------------------------------------------------------------------------------

static Link add_region(Chain* chain, bool nowait) {
  Link link = make_link(chain, (int)below(chain->worker, COUNT_OF(kChainedRegions)), nowait);
  const Form* form = &kChainedRegions[link.read_count];
  run_link(chain->worker, form, &link);

  int device = link.call.device;
  for (int i = 1; i <= link.read_count; i++) {
    model_enter(buffer_of(&link, i), device, link.arrays[i]->on[device], kTo);
  }
  Word salt = link_salt(link.read_count, &link.call, buffer_of(&link, 1)->on[device].words,
                        buffer_of(&link, 2)->on[device].words);
  model_region(link.arrays[0]->object, device, link.call.range, form->flags, salt);
  for (int i = 1; i <= link.read_count; i++) {
    model_exit(buffer_of(&link, i), device, link.arrays[i]->on[device], kTo);
  }
  return link;
}

static Link add_update(Chain* chain, bool nowait) {
  Link link = make_link(chain, 0, nowait);
  const Form* form = &kChainedUpdates[below(chain->worker, COUNT_OF(kChainedUpdates))];
  run_link(chain->worker, form, &link);
  model_update(buffer_of(&link, 0), link.call.device, link.call.range, form->flags);
  return link;
}

static Link add_enter_or_exit(Chain* chain, bool nowait) {
  Link link = make_link(chain, 0, nowait);
  const Form* form = &kChainedMaps[below(chain->worker, COUNT_OF(kChainedMaps))];
  run_link(chain->worker, form, &link);
  (form->flags & kTo ? model_enter : model_exit)(buffer_of(&link, 0), link.call.device,
                                                 link.call.range, form->flags);
  return link;
}

static void work_on_host(int read_count, const Call* call) {
  if (call->delay > 0) {
    usleep(100);
  }
  stir(call->words, call->range.begin, call->range.count,
       link_salt(read_count, call, call->other_words, call->third_words));
}

static Link add_host_task(Chain* chain, bool deferred) {
  static const char* const kTexts[] = {"task depend(out: p)", "task depend(inout: p) depend(in: q)",
                                       "task depend(inout: p) depend(in: q, s)"};
  int read_count = (int)below(chain->worker, COUNT_OF(kTexts));
  Link link = make_link(chain, read_count, deferred);
  Call call = link.call;
  remember(chain->worker, kTexts[read_count], link.arrays[0]->object, &call);
  // clang-format off
  if (read_count == 0) {
#pragma omp task if(deferred) depend(out: call.token[0])
    work_on_host(0, &call);
  } else if (read_count == 1) {
#pragma omp task if(deferred) depend(inout: call.token[0]) depend(in: call.other_token[0])
    work_on_host(1, &call);
  } else {
#pragma omp task if(deferred) depend(inout: call.token[0]) \
    depend(in: call.other_token[0], call.third_token[0])
    work_on_host(2, &call);
  }
  // clang-format on
  stir(buffer_of(&link, 0)->host, call.range.begin, call.range.count,
       link_salt(read_count, &call, buffer_of(&link, 1)->host, buffer_of(&link, 2)->host));
  return link;
}

static Link add_link(Chain* chain, bool nowait) {
  static Link (*const kKinds[])(Chain*, bool) = {add_region, add_region,       add_region,
                                                 add_region, add_host_task,    add_host_task,
                                                 add_update, add_enter_or_exit};
  return kKinds[below(chain->worker, COUNT_OF(kKinds))](chain, nowait);
}

static void add_links(Chain* chain) {
  for (long left = 2 + below(chain->worker, kMostLinks - 1); left > 0; left--) {
    add_link(chain, true);
  }
}

// ---- The ends -----------------------------------------------------------------------------------

// The array's writers should be over. This waits for nothing, so that an early end shows.
static void check_written(Chain* chain, ChainedArray* array) {
  Worker* worker = chain->worker;
  Object* object = array->object;
  compare(worker, object, &object->array, -1, object->array.real, (Range){0, object->array.length});
  // A reader that is still running may be mapping it.
  if (array->state != kLastWritten) {
    return;
  }
  object->busy = false;
  Range range = array->on[chain->device];
  if (object == &worker->objects[kSharedObject]) {
    check_by_name(worker, object, chain->device, range);
  } else {
    check_device(worker, object, &object->array, chain->device, range.begin);
  }
}

static void check_all_touched(Chain* chain) {
  for (int i = 0; i < kChainedArrays; i++) {
    if (chain->arrays[i].state != kUntouched) {
      check_written(chain, &chain->arrays[i]);
    }
  }
}

static void end_with_taskwait(Chain* chain) {
  add_links(chain);
  settle_all(chain->worker);
  check_all_touched(chain);
}

static void end_with_taskgroup(Chain* chain) {
  remember(chain->worker, "taskgroup {", NULL, &(Call){0});
#pragma omp taskgroup
  {
    add_links(chain);
    remember(chain->worker, "}", NULL, &(Call){0});
  }
  check_all_touched(chain);
}

static void end_with_taskwait_depend(Chain* chain) {
  add_links(chain);
  ChainedArray* array = &chain->arrays[below(chain->worker, kChainedArrays)];
  remember(chain->worker, "taskwait depend(in: p)", array->object, &(Call){0});
#pragma omp taskwait depend(in : array->object->token)
  check_written(chain, array);
}

static void end_with_synchronous_link(Chain* chain) {
  add_links(chain);
  Link last = add_link(chain, false);
  for (int i = 0; i <= last.read_count; i++) {
    check_written(chain, last.arrays[i]);
  }
}

// A chain with no end runs on beside the thread's next operations.
static void run_chain(Worker* worker, Object* object, int device, Range range) {
  static void (*const kShapes[])(Chain*) = {end_with_taskwait, end_with_taskgroup,
                                            end_with_taskwait_depend, end_with_synchronous_link,
                                            add_links};
  Chain chain = make_chain(worker, device);
  kShapes[below(worker, COUNT_OF(kShapes))](&chain);
}
