// Each operation picks something that OpenMP allows in the model's present state,
// does it for real, and does it to the model. The model never waits: the dependences of the nowait
// constructs must make the result that of running them in order.
#pragma once

#include "libraries.h"

#define COUNT_OF(array) ((long)(sizeof(array) / sizeof((array)[0])))

// Words of a Record. The model never copies the link back, since the host's must never change.
static const Range kWholeRecord = {0, 4};
static const Range kMembers = {1, 3};
static const Range kFirst = {1, 1};
static const Range kLast = {3, 1};
enum { kLink = 0, kMiddle = 2 };

static void random_operation(Worker* worker);

// ---- Choosing -----------------------------------------------------------------------------------

static Range part_of(Worker* worker, Range whole) {
  if (one_in(worker, 4)) {
    return whole;
  }
  long skipped = below(worker, whole.count);
  return (Range){whole.begin + skipped, 1 + below(worker, whole.count - skipped)};
}

// Wholly present or wholly absent.
static Range legal_range(Worker* worker, Object* object, int device) {
  Twin* twin = &object->array.on[device];
  if (twin->section_count == kMostSections || (twin->section_count > 0 && one_in(worker, 2))) {
    return part_of(worker, twin->sections[below(worker, twin->section_count)].range);
  }
  return part_of(worker, extent_at(&object->array, device, below(worker, object->array.length)));
}

static Section* section_of(Object* object, int device, Range range) {
  return section_at(&object->array.on[device], range.begin);
}

static const Form* legal_form(Worker* worker, const Form* forms, long count, bool is_present) {
  const Form* form;
  do {
    form = &forms[below(worker, count)];
  } while ((form->flags & kPresent) && !is_present);
  return form;
}
#define LEGAL_FORM(forms) \
  legal_form(worker, forms, COUNT_OF(forms), section_of(object, device, range) != NULL)

static Call call_on(Worker* worker, Object* object, int device, Range range) {
  return (Call){.device = device,
                .nowait = one_in(worker, 3),
                .token = &object->token,
                .words = object->array.real,
                .range = range,
                .record = (Record*)object->record.real,
                .salt = random_word(worker)};
}

static void run(Worker* worker, const Form* form, Object* object, const Call* call) {
  remember(worker, form->text, object, call);
  if (call->nowait) {
    object->busy = true;
  } else {
    settle(object);
  }
  run_in_some_image(worker, form, call);
}

// Gives the salt.
static Word run_on(Worker* worker, const Form* form, Object* object, int device, Range range) {
  Call call = call_on(worker, object, device, range);
  run(worker, form, object, &call);
  return call.salt;
}

// For an operation that is no construct.
static void begin_routine(Worker* worker, const char* text, Object* object, int device,
                          Range range) {
  remember(worker, text, object, &(Call){.device = device, .range = range});
  settle(object);
}

// ---- Array sections -----------------------------------------------------------------------------

static void enter_data(Worker* worker, Object* object, int device, Range range) {
  const Form* form = LEGAL_FORM(kEnters);
  run_on(worker, form, object, device, range);
  model_enter(&object->array, device, range, form->flags);
}

static void exit_data(Worker* worker, Object* object, int device, Range range) {
  const Form* form = LEGAL_FORM(kExits);
  run_on(worker, form, object, device, range);
  model_exit(&object->array, device, range, form->flags);
}

static void update(Worker* worker, Object* object, int device, Range range) {
  const Form* form = LEGAL_FORM(kUpdates);
  run_on(worker, form, object, device, range);
  model_update(&object->array, device, range, form->flags);
}

static void model_region(Object* object, int device, Range range, int flags, Word salt) {
  model_enter(&object->array, device, range, flags);
  stir(object->array.on[device].words, range.begin, range.count, salt);
  model_exit(&object->array, device, range, flags);
}

static void launch(Worker* worker, Object* object, int device, Range range) {
  const Form* form = LEGAL_FORM(kRegions);
  model_region(object, device, range, form->flags, run_on(worker, form, object, device, range));
}

static void hold_round_others(Worker* worker, Object* object, int device, Range range) {
  if (worker->open_holds == 2) {
    return;
  }
  Word* words = object->array.real;
  begin_routine(worker, "target data map(ompx_hold, tofrom: p[b:n]) {", object, device, range);
  model_enter(&object->array, device, range, kHold | kTo);
  worker->open_holds++;
#pragma omp target data map(ompx_hold, tofrom : words[range.begin : range.count]) device(device)
  {
    exit_data(worker, object, device, range);
    for (long left = below(worker, 12); left > 0; left--) {
      random_operation(worker);
    }
    begin_routine(worker, "}", object, device, range);
  }
  worker->open_holds--;
  model_exit(&object->array, device, range, kHold | kFrom);
}

// Small mappings that one construct makes travel together, and then go at different times.
static void map_two_arrays(Worker* worker, Object* object, int device, Range range) {
  long after = 1 + below(worker, kObjects - 1);
  Object* other = &worker->objects[(object - worker->objects + after) % kObjects];
  Call call = call_on(worker, object, device, range);
  call.other_token = &other->token;
  call.other_words = other->array.real;
  call.other_range = legal_range(worker, other, device);
  if (call.nowait) {
    other->busy = true;
  } else {
    settle(other);
  }

  model_enter(&other->array, device, call.other_range, kTo);
  if (one_in(worker, 2)) {
    run(worker, kEnterPair, object, &call);
    model_enter(&object->array, device, range, kTo);
    return;
  }
  run(worker, kRegionPair, object, &call);
  Word read = other->array.on[device].words[end_of(call.other_range) - 1];
  model_region(object, device, range, kRegionPair->flags, pair_salt(read, call.salt));
  model_exit(&other->array, device, call.other_range, kTo);
}

// ---- Struct members and attached pointers -------------------------------------------------------

static void enter_members(Buffer* record, int device) {
  if (count_up(&record->on[device], kMembers, kTo)) {
    copy_words(record->on[device].words, record->host, kFirst);
    copy_words(record->on[device].words, record->host, kLast);
  }
}

static void exit_members(Object* object, int device) {
  Buffer* record = &object->record;
  if (count_down(&record->on[device], kMembers, kFrom)) {
    copy_words(record->host, record->on[device].words, kFirst);
    copy_words(record->host, record->on[device].words, kLast);
  }
}

static void map_members(Worker* worker, Object* object, int device, Range range) {
  Word* words = object->record.on[device].words;
  if (one_in(worker, 3)) {
    const Form* form = &kMemberUpdates[below(worker, COUNT_OF(kMemberUpdates))];
    run_on(worker, form, object, device, kMembers);
    model_update(&object->record, device, kFirst, form->flags);
    model_update(&object->record, device, kLast, form->flags);
  } else if (one_in(worker, 5)) {
    run_on(worker, kEnterMembers, object, device, kMembers);
    enter_members(&object->record, device);
  } else if (one_in(worker, 2)) {
    run_on(worker, kExitMembers, object, device, kMembers);
    exit_members(object, device);
  } else {
    Word salt = run_on(worker, kRegionMembers, object, device, kMembers);
    enter_members(&object->record, device);
    stir(words, kFirst.begin, 1, salt);
    stir(words, kLast.begin, 1, salt);
    exit_members(object, device);
  }
}

static void enter_record(Object* object, int device, int flags) {
  Buffer* record = &object->record;
  bool is_new = !section_at(&record->on[device], kLink);
  if (count_up(&record->on[device], kWholeRecord, flags)) {
    copy_words(record->on[device].words, record->host, is_new ? kWholeRecord : kMembers);
  }
  if (is_new) {
    object->attached_to[device] = 0;
  }
}

static void exit_record(Object* object, int device, int flags) {
  Buffer* record = &object->record;
  if (count_down(&record->on[device], kWholeRecord, flags)) {
    copy_words(record->host, record->on[device].words, kMembers);
  }
}

static bool is_attached(Object* object, int device, Range range) {
  const Section* section = section_of(object, device, range);
  return section && section_at(&object->record.on[device], kLink) &&
         object->attached_to[device] == section->serial;
}

// A pointer is attached if it or its target is new. If neither is, clang 19 attaches it and 22
// does not.
static bool will_be_attached(Object* object, int device, Range range) {
  return !section_at(&object->record.on[device], kLink) || !section_of(object, device, range) ||
         is_attached(object, device, range);
}

static void enter_linked(Object* object, int device, Range range) {
  bool attached = will_be_attached(object, device, range);
  enter_record(object, device, kTo);
  model_enter(&object->array, device, range, kTo);
  object->attached_to[device] = attached ? section_of(object, device, range)->serial : 0;
  object->record.on[device].words[kLink] = kUndefined;  // only kernels can tell that it is right
}

static void exit_linked(Object* object, int device, Range range) {
  exit_record(object, device, kFrom);
  model_exit(&object->array, device, range, kFrom);
}

static void stir_linked(Object* object, int device, Range range, Word salt) {
  stir(object->array.on[device].words, range.begin, range.count, salt);
  stir(object->record.on[device].words, kMiddle, 1, salt);
}

static void map_record(Worker* worker, Object* object, int device, Range range) {
  Twin* twin = &object->record.on[device];
  if (twin->section_count > 0 && !section_at(twin, kLink)) {
    // The whole record cannot be mapped over its members.
    map_members(worker, object, device, range);
  } else if (is_attached(object, device, range) && one_in(worker, 2)) {
    Word salt = run_on(worker, kRegionAttached, object, device, range);
    enter_record(object, device, kRegionAttached->flags);
    stir_linked(object, device, range, salt);
    exit_record(object, device, kRegionAttached->flags);
  } else if (will_be_attached(object, device, range) && one_in(worker, 4)) {
    Word salt = run_on(worker, kRegionLinked, object, device, range);
    enter_linked(object, device, range);
    stir_linked(object, device, range, salt);
    exit_linked(object, device, range);
  } else if (one_in(worker, 4)) {
    const Form* form = &kRecordUpdates[below(worker, COUNT_OF(kRecordUpdates))];
    run_on(worker, form, object, device, kWholeRecord);
    model_update(&object->record, device, kMembers, form->flags);
  } else if (one_in(worker, 6)) {
    run_on(worker, kEnterRecord, object, device, kWholeRecord);
    enter_record(object, device, kTo);
  } else if (one_in(worker, 3)) {
    run_on(worker, kEnterLinked, object, device, range);
    enter_linked(object, device, range);
  } else {
    run_on(worker, kExitLinked, object, device, range);
    exit_linked(object, device, range);
  }
}

// ---- Routines -----------------------------------------------------------------------------------

enum { kAssociationOffset = 3 * sizeof(Word) };

static void disassociate(Worker* worker, Object* object, int device, Section* section) {
  begin_routine(worker, "omp_target_disassociate_ptr", object, device, section->range);
  Word* host = object->array.real + section->range.begin;
  char* memory = (char*)omp_get_mapped_ptr(host, device) - kAssociationOffset;
  REQUIRE(worker, omp_target_disassociate_ptr(host, device) == 0);
  omp_target_free(memory, device);
  remove_section(&object->array.on[device], section);
}

static void associate_or_undo(Worker* worker, Object* object, int device, Range range) {
  Section* section = section_of(object, device, range);
  if (section && section->kind == kAssociated && section->holds == 0) {
    disassociate(worker, object, device, section);
  } else if (!section && one_in(worker, 2)) {
    begin_routine(worker, "omp_target_associate_ptr", object, device, range);
    size_t bytes = range.count * sizeof(Word);
    void* memory = omp_target_alloc(kAssociationOffset + bytes, device);
    REQUIRE(worker, omp_target_associate_ptr(object->array.real + range.begin, memory, bytes,
                                             kAssociationOffset, device) == 0);
    add_section(&object->array.on[device], range)->kind = kAssociated;
  }
}

// From the host through new memory on two devices, with a kernel on the first, and into the range:
// on the device if it is present there.
static void copy_through_allocations(Worker* worker, Object* object, int device, Range range) {
  begin_routine(worker, "omp_target_alloc, memcpy and free", object, device, range);
  int host = omp_get_initial_device();
  int first = (int)below(worker, device_count);
  long count = range.count;
  long source = below(worker, object->array.length - count + 1);
  size_t bytes = count * sizeof(Word);
  Word salt = random_word(worker);

  Word* on_first = omp_target_alloc(bytes, first);
  Word* on_second = omp_target_alloc(bytes, device);
  Word* words = object->array.real;
  REQUIRE(worker,
          omp_target_memcpy(on_first, words, bytes, 0, source * sizeof(Word), first, host) == 0);
#pragma omp target is_device_ptr(on_first) device(first)
  stir(on_first, 0, count, salt);
  REQUIRE(worker, omp_target_memcpy(on_second, on_first, bytes, 0, 0, device, first) == 0);
  omp_target_free(on_first, first);

  bool is_present = section_of(object, device, range) != NULL;
  void* to = is_present ? omp_get_mapped_ptr(words + range.begin, device) : words + range.begin;
  REQUIRE(worker,
          omp_target_memcpy(to, on_second, bytes, 0, 0, is_present ? device : host, device) == 0);
  omp_target_free(on_second, device);

  Word* modelled = is_present ? object->array.on[device].words : object->array.host;
  memmove(modelled + range.begin, object->array.host + source, bytes);
  stir(modelled, range.begin, count, salt);
}

static void download_in_a_task(Worker* worker, Object* object, int device, Range range) {
  if (!section_of(object, device, range)) {
    return;
  }
  begin_routine(worker, "omp_target_memcpy_async to the host", object, device, range);
  Word* host = object->array.real + range.begin;
  omp_depend_t dependence;
#pragma omp depobj(dependence) depend(inout : object -> token)
  REQUIRE(worker, omp_target_memcpy_async(host, omp_get_mapped_ptr(host, device),
                                          range.count * sizeof(Word), 0, 0,
                                          omp_get_initial_device(), device, 1, &dependence) == 0);
#pragma omp depobj(dependence) destroy
  object->busy = true;
  model_update(&object->array, device, range, kFrom);
}

// ---- Data that all threads map ------------------------------------------------------------------

// Whichever thread maps the table first, every one must find all of it there.
static void read_the_table(Worker* worker, Object* object, int device, Range range) {
  Call call = call_on(worker, object, device, range);
  call.other_words = table;
  call.other_range = (Range){0, kTableWords};
  run(worker, kRegionPair, object, &call);
  model_region(object, device, range, kRegionPair->flags,
               pair_salt(table[kTableWords - 1], call.salt));
}

static void run_on_tallies(Worker* worker, const Form* form, int device) {
  Call call = {.device = device,
               .nowait = one_in(worker, 3),
               .token = &worker->tally_token,
               .words = tallies[device],
               .range = {0, kTallies},
               .salt = random_word(worker)};
  // A thread's own enters and exits must keep their order.
  call.nowait &= form == kRegionTally;
  remember(worker, form->text, NULL, &call);
  form->run(&call);
  worker->tallied[device][call.salt % kTallies] += form == kRegionTally;
}

// However the threads' maps interleave, no addition may be lost.
static void tally(Worker* worker, Object* object, int device, Range range) {
  if (worker->tally_references[device] > 0) {
    run_on_tallies(worker, kExitFrom, device);
    worker->tally_references[device]--;
  } else if (one_in(worker, 40)) {
    run_on_tallies(worker, kEnterTo, device);
    worker->tally_references[device]++;
  }
  run_on_tallies(worker, kRegionTally, device);
}

// ---- The variable that the libraries share ------------------------------------------------------

static long slice_start(const Object* object) {
  return object->array.real - shared_words;
}

static void stir_by_name(Worker* worker, Object* object, int device, Range range) {
  Call call = call_on(worker, object, device, range);
  call.other_range.begin = slice_start(object);
  run(worker, kStirShared, object, &call);
  stir(object->array.on[device].words, range.begin, range.count, call.salt);
}

// A kernel reads it, because omp_get_mapped_ptr would let its address escape.
static void check_by_name(Worker* worker, Object* object, int device, Range range) {
  Word got[kSliceWords];
  Call call = {.device = device, .words = got, .range = {0, kSliceWords}};
  call.other_range.begin = slice_start(object);
  run(worker, kReadShared, object, &call);
  compare(worker, object, &object->array, device, got, call.range);
  check_host(worker, object);
}

static void use_shared_variable(Worker* worker, Object* object, int device, Range range) {
  static void (*const kUses[])(Worker*, Object*, int, Range) = {
      enter_data, exit_data, update, launch, stir_by_name, stir_by_name, check_by_name};
  Object* shared = &worker->objects[kSharedObject];
  for (long left = 1 + below(worker, 4); left > 0; left--) {
    kUses[below(worker, COUNT_OF(kUses))](worker, shared, device,
                                          legal_range(worker, shared, device));
  }
}

// ---- The host -----------------------------------------------------------------------------------

static void write_on_host(Worker* worker, Buffer* buffer, Range range) {
  Word first = random_word(worker);
  for (long i = range.begin; i < end_of(range); i++) {
    buffer->real[i] = buffer->host[i] = first + i;
  }
}

static void check_and_write(Worker* worker, Object* object, int device, Range range) {
  begin_routine(worker, "check, and write on the host", object, device, range);
  check_host(worker, object);
  check_device(worker, object, &object->array, device, range.begin);
  check_device(worker, object, &object->record, device, kMiddle);
  write_on_host(worker, &object->array, part_of(worker, (Range){0, object->array.length}));
  write_on_host(worker, &object->record, part_of(worker, kMembers));
}

static void wait_for_all(Worker* worker, Object* object, int device, Range range) {
  settle_all(worker);
}
