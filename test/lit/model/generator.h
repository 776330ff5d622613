// Picks each thread's next operation, and undoes all that is left at the end of a round.
#pragma once

#include "chains.h"

static const struct {
  int weight;
  void (*perform)(Worker* worker, Object* object, int device, Range range);
  bool needs_libraries;
} kOperations[] = {
    {10, enter_data},
    {13, exit_data},
    {8, update},
    {13, launch},
    {2, hold_round_others},
    {4, map_two_arrays},
    {5, map_members},
    {11, map_record},
    {4, associate_or_undo},
    {3, copy_through_allocations},
    {2, download_in_a_task},
    {5, read_the_table},
    {6, tally},
    {13, check_and_write},
    {1, wait_for_all},
    {4, run_chain},
    {8, use_shared_variable, true},
    {2, open_or_close_library, true},
};

static int weight_of(int operation) {
  return kOperations[operation].needs_libraries && !uses_libraries()
             ? 0
             : kOperations[operation].weight;
}

static void random_operation(Worker* worker) {
  long total = 0;
  for (int i = 0; i < COUNT_OF(kOperations); i++) {
    total += weight_of(i);
  }
  int chosen = 0;
  for (long left = below(worker, total); left >= weight_of(chosen); chosen++) {
    left -= weight_of(chosen);
  }
  Object* object = &worker->objects[below(worker, kObjects)];
  int device = (int)below(worker, device_count);
  kOperations[chosen].perform(worker, object, device, legal_range(worker, object, device));
}

// One exit for each reference, so that a wrong count shows.
static void unmap_object(Worker* worker, Object* object, int device) {
  Twin* twin = &object->array.on[device];
  while (twin->section_count > 0 && twin->sections[0].kind != kPartOfShared) {
    Range range = twin->sections[0].range;
    check_device(worker, object, &object->array, device, range.begin);
    if (twin->sections[0].kind == kAssociated) {
      disassociate(worker, object, device, &twin->sections[0]);
    } else {
      run_on(worker, kExitFrom, object, device, range);
      model_exit(&object->array, device, range, kFrom);
    }
  }
  while (object->record.on[device].section_count > 0) {
    run_on(worker, kExitMembers, object, device, kMembers);
    exit_members(object, device);
  }
  check_device(worker, object, &object->array, device, below(worker, object->array.length));
  check_device(worker, object, &object->record, device, kMiddle);
}

static void unmap_all(Worker* worker) {
  for (int device = 0; device < device_count; device++) {
    for (int i = 0; i < kObjects; i++) {
      unmap_object(worker, &worker->objects[i], device);
      check_host(worker, &worker->objects[i]);
    }
    if (uses_libraries()) {
      check_by_name(worker, &worker->objects[kSharedObject], device, (Range){0});
    }
    for (; worker->tally_references[device] > 0; worker->tally_references[device]--) {
      run_on_tallies(worker, kExitFrom, device);
    }
  }
  settle_all(worker);
}
