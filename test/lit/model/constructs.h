// The directives that the generator chooses among, each with and without nowait.
#pragma once

#include "specification.h"

typedef struct {
  Word* link;  // always to the start of one array
  Word first;
  Word middle;
  Word last;
} Record;

typedef struct {
  int device;
  bool nowait;
  char* token;  // what a nowait construct depends on
  Word* words;
  Range range;
  Record* record;
  Word salt;

  // For the constructs that name a second array.
  char* other_token;
  Word* other_words;
  Range other_range;
} Call;

typedef struct {
  const char* text;
  void (*run)(const Call* call);
  int flags;
} Form;

enum { kMostThreads = 64, kSliceWords = 12, kTallies = 40 };

// Not a local: under nowait, clang passes a firstprivate array's own address, not its task's copy.
static Word ones[3] = {1, 1, 1};

#pragma omp declare target
Word declared_words[kMostThreads * kSliceWords];

// The work of every kernel, and of the model. It rewrites a few words, the first and last included,
// in a way that depends on the order of the calls. An odd salt ignores what was there.
__attribute__((noinline)) static void stir(Word* words, long begin, long count, Word salt) {
  long step = count / 6 + 1;
  for (long i = 0; i < count + step - 1; i += step) {
    Word* word = &words[begin + (i < count ? i : count - 1)];
    if (salt & 1) {
      *word = salt + i;
    } else if (*word != kUndefined && salt != kUndefined) {
      *word = *word * 3 + salt;
    } else {
      *word = kUndefined;
    }
  }
}

// Even, so that the old words matter too; and undefined if what the kernel read is.
static Word pair_salt(Word read, Word salt) {
  return read * (salt | 1) * 2;
}
#pragma omp end declare target

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Defines a function that runs one directive. Its clauses name p[b:n], q[c:m] and the record r.
#define DEFINE(name, flags, body, ...)                                                       \
  static void name(const Call* call) {                                                       \
    Word* p = call->words;                                                                   \
    long b = call->range.begin;                                                              \
    long n = call->range.count;                                                              \
    Word* q = call->other_words;                                                             \
    long c = call->other_range.begin;                                                        \
    long m = call->other_range.count;                                                        \
    Record* r = call->record;                                                                \
    Word salt = call->salt;                                                                  \
    Word* inside = p + b;                                                                    \
    int device = call->device;                                                               \
    char* token = call->token;                                                               \
    char* other_token = call->other_token ? call->other_token : token;                       \
    if (call->nowait) {                                                                      \
      PRAGMA(omp __VA_ARGS__ device(device) nowait depend(inout : token[0], other_token[0])) \
      body;                                                                                  \
    } else {                                                                                 \
      PRAGMA(omp __VA_ARGS__ device(device))                                                 \
      body;                                                                                  \
    }                                                                                        \
  }
#define DESCRIBE(name, flags, body, ...) {#__VA_ARGS__, name, flags},
#define FORMS(table, list) list(DEFINE) static const Form table[] = {list(DESCRIBE)};
#define FORM(constant, ...)           \
  DEFINE(run_##constant, __VA_ARGS__) \
  static const Form constant[] = {DESCRIBE(run_##constant, __VA_ARGS__)};

// clang-format off
#define ENTERS(X)                                                                              \
  X(enter_to, kTo, , target enter data map(to: p[b:n]))                                        \
  X(enter_alloc, 0, , target enter data map(alloc: p[b:n]))                                    \
  X(enter_always, kAlways | kTo, , target enter data map(always, to: p[b:n]))                  \
  X(enter_present, kPresent | kTo, , target enter data map(present, to: p[b:n]))
FORMS(kEnters, ENTERS)
static const Form* const kEnterTo = &kEnters[0];

#define EXITS(X)                                                                               \
  X(exit_from, kFrom, , target exit data map(from: p[b:n]))                                    \
  X(exit_release, 0, , target exit data map(release: p[b:n]))                                  \
  X(exit_delete, kDelete, , target exit data map(delete: p[b:n]))                              \
  X(exit_always, kAlways | kFrom, , target exit data map(always, from: p[b:n]))                \
  X(exit_present, kPresent | kFrom, , target exit data map(present, from: p[b:n]))
FORMS(kExits, EXITS)
static const Form* const kExitFrom = &kExits[0];

#define UPDATES(X)                                                                             \
  X(update_from, kFrom, , target update from(p[b:n]))                                          \
  X(update_to, kTo, , target update to(p[b:n]))                                                \
  X(update_present, kPresent | kTo, , target update to(present: p[b:n]))
FORMS(kUpdates, UPDATES)

#define STIR stir(p, b, n, salt)
#define REGIONS(X)                                                                             \
  X(region_tofrom, kTo | kFrom, STIR, target map(tofrom: p[b:n]))                              \
  X(region_to, kTo, STIR, target map(to: p[b:n]))                                              \
  X(region_from, kFrom, STIR, target map(from: p[b:n]))                                        \
  X(region_always, kAlways | kTo | kFrom, STIR, target map(always, tofrom: p[b:n]))            \
  X(region_present, kPresent, STIR, target map(present, alloc: p[b:n]))                        \
  X(region_implicit, kPresent, stir(inside, 0, n, salt), target)
FORMS(kRegions, REGIONS)

FORM(kEnterPair, kTo, , target enter data map(to: p[b:n], q[c:m]))
FORM(kRegionPair, kTo | kFrom, stir(p, b, n, pair_salt(q[c + m - 1], salt * ones[1])),
     target map(tofrom: p[b:n]) map(to: q[c:m]) firstprivate(ones))

FORM(kEnterMembers, kTo, , target enter data map(to: r->first, r->last))
FORM(kExitMembers, kFrom, , target exit data map(from: r->first, r->last))
FORM(kRegionMembers, kTo | kFrom, (stir(&r->first, 0, 1, salt), stir(&r->last, 0, 1, salt)),
     target map(tofrom: r->first, r->last))

#define MEMBER_UPDATES(X)                                                                      \
  X(update_members_to, kTo, , target update to(r->first, r->last))                             \
  X(update_members_from, kFrom, , target update from(r->first, r->last))
FORMS(kMemberUpdates, MEMBER_UPDATES)

FORM(kEnterRecord, kTo, , target enter data map(to: r[0:1]))
#define RECORD_UPDATES(X)                                                                      \
  X(update_record_to, kTo, , target update to(r[0:1]))                                         \
  X(update_record_from, kFrom, , target update from(r[0:1]))
FORMS(kRecordUpdates, RECORD_UPDATES)

#define STIR_LINKED (stir(r->link, b, n, salt), stir(&r->middle, 0, 1, salt))
FORM(kEnterLinked, kTo, , target enter data map(to: r[0:1], r->link[b:n]))
FORM(kExitLinked, kFrom, , target exit data map(from: r[0:1], r->link[b:n]))
FORM(kRegionLinked, kTo | kFrom, STIR_LINKED, target map(tofrom: r[0:1], r->link[b:n]))
FORM(kRegionAttached, kAlways | kTo | kFrom, STIR_LINKED, target map(always, tofrom: r[0:1]))

// Not every GPU has atomic operations on 64 bits.
#define TALLY __atomic_fetch_add((unsigned*)&p[salt % kTallies], 1, __ATOMIC_RELAXED)
FORM(kRegionTally, kTo | kFrom, TALLY, target map(tofrom: p[b:n]))
// clang-format on
