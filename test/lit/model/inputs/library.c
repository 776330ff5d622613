// A shared library of the model check, with its own copy of some of the constructs. IMAGE names it.
#include "../constructs.h"

// clang-format off
static const Form kForms[] = {
    ENTERS(DESCRIBE) EXITS(DESCRIBE) UPDATES(DESCRIBE) REGIONS(DESCRIBE) NAMING_SHARED(DESCRIBE)
    CHAINED_REGIONS(DESCRIBE) CHAINED_UPDATES(DESCRIBE) CHAINED_MAPS(DESCRIBE) {0}};
// clang-format on

const Library OWN(library) = {kForms, shared_words};
