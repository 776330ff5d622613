// What OpenMP 5.2 says that a buffer holds, on the host and on each device. It calls no runtime.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t Word;

enum { kMostDevices = 3, kMostSections = 6 };

// A word that the specification leaves undefined. No check looks at it.
enum { kUndefined = 0 };

enum MapFlag { kTo = 1, kFrom = 2, kAlways = 4, kDelete = 8, kPresent = 16, kHold = 32 };

// In words.
typedef struct {
  long begin;
  long count;
} Range;

typedef struct {
  enum {
    kCounted,
    kAssociated,
    kPartOfShared,  // of a mapping that other threads use too, and that outlasts the round
  } kind;
  Range range;
  int references;
  int holds;
  long serial;  // tells it from an earlier section at the same place
} Section;

// A buffer's side on one device.
typedef struct {
  Word* words;  // as many as the buffer has; only those in a section mean anything
  Section sections[kMostSections];
  int section_count;
  long sections_made;
} Twin;

typedef struct {
  Word* real;  // the memory that the constructs are given
  long length;
  Word* host;  // what it should hold once they are over
  Twin on[kMostDevices];
} Buffer;

static long end_of(Range range) {
  return range.begin + range.count;
}

// Null if the word is not present.
static Section* section_at(Twin* twin, long word) {
  for (int i = 0; i < twin->section_count; i++) {
    Section* section = &twin->sections[i];
    if (word >= section->range.begin && word < end_of(section->range)) {
      return section;
    }
  }
  return NULL;
}

// The section that holds the word, or the gap that does. A list item must lie within one of these.
static Range extent_at(Buffer* buffer, int device, long word) {
  Twin* twin = &buffer->on[device];
  const Section* section = section_at(twin, word);
  if (section) {
    return section->range;
  }
  long begin = 0;
  long end = buffer->length;
  for (int i = 0; i < twin->section_count; i++) {
    Range other = twin->sections[i].range;
    if (other.begin > word && other.begin < end) {
      end = other.begin;
    } else if (end_of(other) <= word && end_of(other) > begin) {
      begin = end_of(other);
    }
  }
  return (Range){begin, end - begin};
}

static Section* add_section(Twin* twin, Range range) {
  Section* section = &twin->sections[twin->section_count++];
  *section = (Section){.range = range, .serial = ++twin->sections_made};
  memset(twin->words + range.begin, kUndefined, range.count * sizeof(Word));
  return section;
}

static void remove_section(Twin* twin, Section* section) {
  *section = twin->sections[--twin->section_count];
}

// The counts of a map on entry. Gives whether its data goes to the device.
static bool count_up(Twin* twin, Range range, int flags) {
  Section* section = section_at(twin, range.begin);
  bool is_new = section == NULL;
  if (is_new) {
    section = add_section(twin, range);
  }
  ++*(flags & kHold ? &section->holds : &section->references);
  return (flags & kTo) && (is_new || (flags & kAlways));
}

// The counts of a map on exit. Gives whether its data comes back.
static bool count_down(Twin* twin, Range range, int flags) {
  Section* section = section_at(twin, range.begin);
  if (!section) {
    return false;
  }
  int* count = flags & kHold ? &section->holds : &section->references;
  *count = (flags & kDelete) || *count == 0 ? 0 : *count - 1;
  bool is_last = section->kind == kCounted && section->references == 0 && section->holds == 0;
  if (is_last) {
    remove_section(twin, section);
  }
  return (flags & kFrom) && (is_last || (flags & kAlways));
}

static void copy_words(Word* to, const Word* from, Range range) {
  memcpy(to + range.begin, from + range.begin, range.count * sizeof(Word));
}

static void model_enter(Buffer* buffer, int device, Range range, int flags) {
  if (count_up(&buffer->on[device], range, flags)) {
    copy_words(buffer->on[device].words, buffer->host, range);
  }
}

static void model_exit(Buffer* buffer, int device, Range range, int flags) {
  if (count_down(&buffer->on[device], range, flags)) {
    copy_words(buffer->host, buffer->on[device].words, range);
  }
}

static void model_update(Buffer* buffer, int device, Range range, int flags) {
  Twin* twin = &buffer->on[device];
  if (!section_at(twin, range.begin)) {
    return;
  }
  if (flags & kTo) {
    copy_words(twin->words, buffer->host, range);
  } else {
    copy_words(buffer->host, twin->words, range);
  }
}
