// The directives that the generator chooses among, each with and without nowait. The program has
// them all, and each library has its own copy of some.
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

  // For the links of a chain.
  char* third_token;
  Word* third_words;
  Range third_range;
  long delay;  // the turns of an idle loop that come before the work
} Call;

typedef struct {
  const char* name;
  const char* text;
  void (*run)(const Call* call);
  int flags;
} Form;

enum { kMostThreads = 64, kSliceWords = 12, kTallies = 40 };

// Not a local: under nowait, clang passes a firstprivate array's own address, not its task's copy.
static Word ones[3] = {1, 1, 1};

#pragma omp declare target
// The program and every library define it, and the dynamic linker makes the definitions one.
__attribute__((weak)) Word shared_words[kMostThreads * kSliceWords];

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

static Word triple_salt(Word first, Word second, Word salt) {
  return first == kUndefined || second == kUndefined ? kUndefined
                                                     : pair_salt(first + 3 * second, salt);
}

// Gives work that should follow this work the time to overtake it.
__attribute__((noinline)) static void idle(long turns) {
  for (volatile long turn = 0; turn < turns; turn++) {
  }
}
#pragma omp end declare target

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// A kernel is named after its function, and two images' kernels of one name would be taken for one.
#ifndef IMAGE
#define IMAGE program
#endif
#define JOIN(image, name) image##_##name
#define IN_IMAGE(image, name) JOIN(image, name)
#define OWN(name) IN_IMAGE(IMAGE, name)

// What a directive's clauses may name: p[b:n], q[c:m], s[d:k] and the record r.
#define UNPACK(call)                 \
  Word* p = call->words;             \
  long b = call->range.begin;        \
  long n = call->range.count;        \
  Word* q = call->other_words;       \
  long c = call->other_range.begin;  \
  long m = call->other_range.count;  \
  Word* s = call->third_words;       \
  long d = call->third_range.begin;  \
  long k = call->third_range.count;  \
  Record* r = call->record;          \
  Word salt = call->salt;            \
  Word* inside = p + b;              \
  long delay = call->delay;          \
  int device = call->device;         \
  char* p_token = call->token;       \
  char* s_token = call->third_token; \
  char* q_token = call->other_token ? call->other_token : p_token

// Each of these defines a function that runs one directive. The first depends on all that it names,
// and only under nowait. The second is for a directive with depend clauses of its own.
#define DEFINE(name, flags, body, ...)                                                     \
  static void OWN(name)(const Call* call) {                                                \
    UNPACK(call);                                                                          \
    if (call->nowait) {                                                                    \
      PRAGMA(omp __VA_ARGS__ device(device) nowait depend(inout : p_token[0], q_token[0])) \
      body;                                                                                \
    } else {                                                                               \
      PRAGMA(omp __VA_ARGS__ device(device))                                               \
      body;                                                                                \
    }                                                                                      \
  }
#define DEFINE_LINK(name, flags, body, ...)         \
  static void OWN(name)(const Call* call) {         \
    UNPACK(call);                                   \
    if (call->nowait) {                             \
      PRAGMA(omp __VA_ARGS__ device(device) nowait) \
      body;                                         \
    } else {                                        \
      PRAGMA(omp __VA_ARGS__ device(device))        \
      body;                                         \
    }                                               \
  }
#define DESCRIBE(name, flags, body, ...) {#name, #__VA_ARGS__, OWN(name), flags},
#define FORMS(table, list) list(DEFINE) static const Form table[] = {list(DESCRIBE)};
#define LINKS(table, list) list(DEFINE_LINK) static const Form table[] = {list(DESCRIBE)};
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

// These name the variable itself. The thread's slice of it starts at c.
#define COPY_SHARED for (long i = 0; i < n; i++) p[b + i] = shared_words[c + i]
#define NAMING_SHARED(X)                                                                       \
  X(stir_shared, 0, stir(shared_words + c, b, n, salt), target)                                \
  X(read_shared, kFrom, COPY_SHARED, target map(from: p[b:n]))
FORMS(kNamingShared, NAMING_SHARED)
static const Form* const kStirShared = &kNamingShared[0];
static const Form* const kReadShared = &kNamingShared[1];

// By the number of arrays that they read.
#define LATE(salt) (idle(delay), stir(p, b, n, salt))
#define CHAINED_REGIONS(X)                                                                     \
  X(chained_source, kTo | kFrom, LATE(salt | 1),                                               \
    target map(tofrom: p[b:n]) depend(out: p_token[0]))                                        \
  X(chained_next, kTo | kFrom, LATE(pair_salt(q[c + m - 1], salt)),                            \
    target map(tofrom: p[b:n]) map(to: q[c:m])                                                 \
    depend(inout: p_token[0]) depend(in: q_token[0]))                                          \
  X(chained_join, kTo | kFrom, LATE(triple_salt(q[c + m - 1], s[d], salt)),                    \
    target map(tofrom: p[b:n]) map(to: q[c:m], s[d:k])                                         \
    depend(in: q_token[0], s_token[0]) depend(inout: p_token[0]))
LINKS(kChainedRegions, CHAINED_REGIONS)

// Each is in the order: to the device, and from it.
#define CHAINED_UPDATES(X)                                                                     \
  X(chained_update_to, kTo, , target update to(p[b:n]) depend(inout: p_token[0]))              \
  X(chained_update_from, kFrom, , target update from(p[b:n]) depend(out: p_token[0]))
LINKS(kChainedUpdates, CHAINED_UPDATES)
#define CHAINED_MAPS(X)                                                                        \
  X(chained_enter, kTo, , target enter data map(to: p[b:n]) depend(out: p_token[0]))           \
  X(chained_exit, kFrom, , target exit data map(from: p[b:n]) depend(inout: p_token[0]))
LINKS(kChainedMaps, CHAINED_MAPS)
// clang-format on

// What a library exports.
typedef struct {
  const Form* forms;  // ended by one with no name
  const Word* shared_words;
} Library;
