// Chooses the image that runs a construct: the program, the library that it is linked with, or one
// that the thread has opened. A mapping may so be made in one image, used in a second, and outlast
// both.
#pragma once

#include <dlfcn.h>

#include "worker.h"

enum { kMostLibraries = 8 };

extern const Library linked_library;

static const char* library_paths[kMostLibraries];
static int library_count;

// Images that share a variable may have to take turns, which would hide a wrong order. So a run
// with no library to open leaves the linked one alone too.
static bool uses_libraries(void) {
  return library_count > 0;
}

// The program runs the forms that the chosen library lacks.
static void run_in_some_image(Worker* worker, const Form* form, const Call* call) {
  if (uses_libraries() && !one_in(worker, 3)) {
    bool is_opened = worker->opened && !one_in(worker, 3);
    const Library* library = is_opened ? worker->opened : &linked_library;
    for (const Form* copy = library->forms; copy->name; copy++) {
      if (strcmp(copy->name, form->name) == 0) {
        last_remembered(worker)->image =
            is_opened ? ", in the opened library" : ", in the linked library";
        form = copy;
        break;
      }
    }
  }
  form->run(call);
}

// A library is unloaded when the last thread closes it, while the others go on working.
static void open_or_close_library(Worker* worker, Object* object, int device, Range range) {
  if (worker->opened) {
    // The code of the thread's unfinished tasks may lie in the library.
    settle_all(worker);
    remember(worker, "dlclose", NULL, &(Call){0});
    REQUIRE(worker, dlclose(worker->handle) == 0);
    worker->opened = NULL;
    return;
  }
  remember(worker, "dlopen", NULL, &(Call){0});
  worker->handle = dlopen(library_paths[below(worker, library_count)], RTLD_NOW);
  if (!worker->handle) {
    fail(worker, "%s", dlerror());
  }
  worker->opened = dlsym(worker->handle, "opened_library");
  REQUIRE(worker, worker->opened && worker->opened->shared_words == shared_words);
}
