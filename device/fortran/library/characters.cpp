// The intrinsics for strings.
#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

// The position, from 1, of the first or the last of `places` that `accepts`. Zero if there is none.
template <class Accepts>
int64_t search(int64_t places, bool back, Accepts accepts) {
  for (int64_t i = 0; i < places; ++i) {
    if (const int64_t place = back ? places - 1 - i : i; accepts(place)) {
      return place + 1;
    }
  }
  return 0;
}

int64_t index(const Text& text, const Text& part, bool back) {
  return search(text.length - part.length + 1, back, [&](int64_t place) {
    return Text{text.base + place * text.width, part.length, text.width}.compare(part) == 0;
  });
}

bool has(const Text& set, uint32_t character) {
  return search(set.length, false, [&](int64_t i) { return set[i] == character; }) != 0;
}

int64_t scan(const Text& text, const Text& set, bool back) {
  return search(text.length, back, [&](int64_t i) { return has(set, text[i]); });
}

int64_t verify(const Text& text, const Text& set, bool back) {
  return search(text.length, back, [&](int64_t i) { return !has(set, text[i]); });
}

int64_t find_nonblank(const Text& text, bool back) {
  return search(text.length, back, [&](int64_t i) { return text[i] != Text::kBlank; });
}

// `character(i)` gives each of the result's.
template <class Character>
void make_string(Descriptor& result, const Descriptor& model, int64_t length, Character character) {
  const int width = character_bytes(model.type);
  result.type = model.type;
  result.element_bytes = length * width;
  allocate_elements(result);
  for (int64_t i = 0; i < length; ++i) {
    store_integer(result.base + i * width, width, character(i));
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define GANTRY_SEARCH_OF_KIND(Name, find, kind)                                      \
  int64_t _FortranA##Name##kind(const char* text, int64_t length, const char* other, \
                                int64_t other_length, bool back) {                   \
    return find({text, length, kind}, {other, other_length, kind}, back);            \
  }

#define GANTRY_SEARCH(Name, find)      \
  GANTRY_SEARCH_OF_KIND(Name, find, 1) \
  GANTRY_SEARCH_OF_KIND(Name, find, 2) \
  GANTRY_SEARCH_OF_KIND(Name, find, 4)

#define GANTRY_COMPARISON(kind)                                                             \
  int _FortranACharacterCompareScalar##kind(const char* x, const char* y, int64_t x_length, \
                                            int64_t y_length) {                             \
    return Text{x, x_length, kind}.compare({y, y_length, kind});                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_SEARCH(Index, index)
GANTRY_SEARCH(Scan, scan)
GANTRY_SEARCH(Verify, verify)

GANTRY_COMPARISON(1)
GANTRY_COMPARISON(2)
GANTRY_COMPARISON(4)

void _FortranATrim(Descriptor& result, const Descriptor& string, File, Line) {
  const Text text = Text::at(string, string.base);
  make_string(result, string, find_nonblank(text, true), [&](int64_t i) { return text[i]; });
}

void _FortranARepeat(Descriptor& result, const Descriptor& string, int64_t copies, File, Line) {
  require(copies >= 0, "REPEAT has a negative number of copies");
  const Text text = Text::at(string, string.base);
  make_string(result, string, text.length * copies,
              [&](int64_t i) { return text[i % text.length]; });
}

// flang applies these two to each element itself.
void _FortranAAdjustl(Descriptor& result, const Descriptor& string, File, Line) {
  const Text text = Text::at(string, string.base);
  const int64_t first = find_nonblank(text, false);
  const int64_t blanks = first != 0 ? first - 1 : 0;
  make_string(result, string, text.length, [&](int64_t i) { return text[i + blanks]; });
}

void _FortranAAdjustr(Descriptor& result, const Descriptor& string, File, Line) {
  const Text text = Text::at(string, string.base);
  const int64_t blanks = text.length - find_nonblank(text, true);
  make_string(result, string, text.length,
              [&](int64_t i) { return i < blanks ? Text::kBlank : text[i - blanks]; });
}

}  // extern "C"
}  // namespace gantry::device::fortran
