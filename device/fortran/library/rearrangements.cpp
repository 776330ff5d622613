// The intrinsics that only move elements. Each allocates its result, whose rank compiled code has
// set.
#include "device/fortran/library/derived_types.h"
#include "device/fortran/library/lines.h"
#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

// For a result whose extents are set. `origin(index)` is asked for each element in order, and gives
// what to copy there, or null for zero or blanks.
template <class Origin>
[[gnu::noinline]] void gather(Descriptor& result, const Descriptor& model, Origin origin) {
  result.take_type(model);
  allocate_elements(result);
  const int64_t bytes = result.element_bytes;
  for (int64_t i = 0, count = result.count(); i < count; ++i) {
    if (const char* from = origin(i)) {
      copy_bytes(result.base + i * bytes, from, bytes);
    } else {
      const int width = character_bytes(result.type);
      fill_with_character(result.base + i * bytes, bytes, width != 0 ? width : 1,
                          width != 0 ? Text::kBlank : 0);
    }
  }
  duplicate_components(objects_of(result));
}

void take_shape(Descriptor& result, const Descriptor& model) {
  for (int i = 0; i < model.rank; ++i) {
    result.set_extent(i, model.extent(i));
  }
}

// Where an element lies among an array's lines.
struct Position {
  int64_t line;
  int64_t place;

  Position(const Lines& lines, int64_t index)
      : line(index % lines.step + index / (lines.step * lines.length) * lines.step),
        place(index / lines.step % lines.length) {}
};

enum class Ends { kJoined, kOpen };

template <class Amount>
void shift(Descriptor& result, const Descriptor& source, int dim, Ends ends,
           const Descriptor* boundary, Amount amount_of_line) {
  const Lines lines(source, axis_of(dim, source.rank));
  take_shape(result, source);
  gather(result, source, [&](int64_t index) -> const char* {
    const auto [line, place] = Position(lines, index);
    int64_t amount = amount_of_line(line);
    if (ends == Ends::kJoined) {
      amount = (place + amount % lines.length + lines.length) % lines.length - place;
    } else if (amount < -place || amount >= lines.length - place) {
      return boundary != nullptr ? boundary->element(line) : nullptr;
    }
    return source.element(index + amount * lines.step);
  });
}

// The place in RESHAPE's sequence of values of the result's element `index`.
int64_t place_in_order(const Descriptor& result, const Descriptor& order, int64_t index) {
  int64_t place = 0;
  for (int i = result.rank; i-- > 0;) {
    const Lines lines(result, axis_of(integer_at(order, i), result.rank));
    place = place * lines.length + Position(lines, index).place;
  }
  return place;
}

// If the source runs out, the rest of the result is zero.
void transfer(Descriptor& result, const Descriptor& source, const Descriptor& mold, int64_t count) {
  result.take_type(mold);
  if (result.rank != 0) {
    result.set_extent(0, count);
  }
  allocate_elements(result);
  const int64_t wanted = result.count() * result.element_bytes;
  const int64_t each = source.element_bytes;
  int64_t done = 0;
  for (int64_t i = 0, available = source.count(); i < available && done < wanted; ++i) {
    const int64_t bytes = each < wanted - done ? each : wanted - done;
    copy_bytes(result.base + done, source.element(i), bytes);
    done += bytes;
  }
  fill_with_character(result.base + done, wanted - done, 1, 0);
}

}  // namespace

extern "C" {

void _FortranATranspose(Descriptor& result, const Descriptor& matrix, File, Line) {
  const int64_t rows = matrix.extent(1);
  result.set_extent(0, rows);
  result.set_extent(1, matrix.extent(0));
  gather(result, matrix,
         [&](int64_t i) { return matrix.element(i / rows + i % rows * matrix.extent(0)); });
}

void _FortranAReshape(Descriptor& result, const Descriptor& source, const Descriptor& shape,
                      const Descriptor* pad, const Descriptor* order, File, Line) {
  for (int i = 0; i < result.rank; ++i) {
    result.set_extent(i, integer_at(shape, i));
  }
  const int64_t own = source.count();
  const int64_t padding = pad != nullptr ? pad->count() : 0;
  require(result.count() <= own || padding != 0, "RESHAPE has too few elements, and no PAD");
  gather(result, source, [&](int64_t i) {
    const int64_t place = order != nullptr ? place_in_order(result, *order, i) : i;
    return place < own ? source.element(place) : pad->element((place - own) % padding);
  });
}

void _FortranASpread(Descriptor& result, const Descriptor& source, int dim, int64_t copies, File,
                     Line) {
  const int axis = axis_of(dim, result.rank);
  for (int i = 0; i < result.rank; ++i) {
    result.set_extent(i, i == axis ? copies : source.extent(i < axis ? i : i - 1));
  }
  const Lines lines(result, axis);
  gather(result, source, [&](int64_t i) { return source.element(Position(lines, i).line); });
}

void _FortranAPack(Descriptor& result, const Descriptor& source, const Descriptor& mask,
                   const Descriptor* vector, File, Line) {
  require(mask.rank == 0 || mask.count() == source.count(), "PACK has a MASK of another shape");
  int64_t selected = 0;
  for (int64_t i = 0, count = source.count(); i < count; ++i) {
    selected += is_selected(&mask, i) ? 1 : 0;
  }
  result.set_extent(0, vector != nullptr ? vector->extent(0) : selected);
  require(selected <= result.extent(0), "PACK selects more elements than its VECTOR has");
  int64_t next = 0;
  gather(result, source, [&](int64_t i) {
    while (i < selected && !is_selected(&mask, next)) {
      ++next;
    }
    return i < selected ? source.element(next++) : vector->element(i);
  });
}

void _FortranAUnpack(Descriptor& result, const Descriptor& vector, const Descriptor& mask,
                     const Descriptor& field, File, Line) {
  take_shape(result, mask);
  int64_t next = 0;
  gather(result, vector, [&](int64_t i) {
    if (!is_selected(&mask, i)) {
      return field.element(i);
    }
    require(next < vector.extent(0), "UNPACK selects more elements than its VECTOR has");
    return vector.element(next++);
  });
}

void _FortranACshift(Descriptor& result, const Descriptor& source, const Descriptor& amounts,
                     int dim, File, Line) {
  shift(result, source, dim, Ends::kJoined, nullptr,
        [&](int64_t line) { return integer_at(amounts, line); });
}

void _FortranACshiftVector(Descriptor& result, const Descriptor& source, int64_t amount, File,
                           Line) {
  shift(result, source, 1, Ends::kJoined, nullptr, [&](int64_t) { return amount; });
}

void _FortranAEoshift(Descriptor& result, const Descriptor& source, const Descriptor& amounts,
                      const Descriptor* boundary, int dim, File, Line) {
  shift(result, source, dim, Ends::kOpen, boundary,
        [&](int64_t line) { return integer_at(amounts, line); });
}

void _FortranAEoshiftVector(Descriptor& result, const Descriptor& source, int64_t amount,
                            const Descriptor* boundary, File, Line) {
  shift(result, source, 1, Ends::kOpen, boundary, [&](int64_t) { return amount; });
}

void _FortranATransfer(Descriptor& result, const Descriptor& source, const Descriptor& mold, File,
                       Line) {
  const int64_t bytes = source.count() * source.element_bytes;
  const int64_t each = mold.element_bytes;
  transfer(result, source, mold, each != 0 ? (bytes + each - 1) / each : 0);
}

void _FortranATransferSize(Descriptor& result, const Descriptor& source, const Descriptor& mold,
                           File, Line, int64_t size) {
  transfer(result, source, mold, size);
}

}  // extern "C"
}  // namespace gantry::device::fortran
