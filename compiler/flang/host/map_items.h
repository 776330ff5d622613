// Turns the items of map and motion clauses into those that libomptarget takes.
//
// The descriptor of a variable is never mapped for its own sake. A kernel gets its words as
// arguments, and one that a device holds anyway, as a component or by `declare target`, is
// attached.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "compiler/flang/host/variable.h"

namespace gantry::flang {

// libomptarget's flags, which are clang's.
enum MapFlag : int64_t {
  kMapTo = 0x1,
  kMapFrom = 0x2,
  kMapAlways = 0x4,
  kMapDelete = 0x8,
  kMapParameter = 0x20,
  kMapReturn = 0x40,
  kMapPrivate = 0x80,
  kMapLiteral = 0x100,
  kMapImplicit = 0x200,
  kMapClose = 0x400,
  kMapPresent = 0x1000,
  kMapHold = 0x2000,
  kMapAttach = 0x4000,
};

int64_t flags_of(omp::MapInfoOp item);

// A word for each of FortranConstruct's columns.
struct MapItem {
  Value base;
  Value begin;
  Value bytes;
  Value flags;
  Value name;
  Value mapper;
};

class MapItems {
 public:
  // What a region does with a variable of derived type: null if anything, or else the only
  // components that it names.
  using Components = const llvm::StringSet<>*;

  // `is_for_region` has the storage of any descriptor among the components mapped too. In a mapper,
  // `outer_flags` is the map type that it was called with.
  MapItems(FirCode& code, bool is_for_region, Value outer_flags = nullptr)
      : code_(code), is_for_region_(is_for_region), outer_flags_(outer_flags) {}

  // Gives the place of the item whose base is the variable's address.
  size_t add_clause_item(omp::MapInfoOp item, int64_t flags, Components used = nullptr);
  // Of the variable's own bytes, whatever they point to.
  size_t add_storage(const Variable& variable, Value flags, StringRef name, FuncOp mapper = {});
  size_t add(Value base, Value begin, Value bytes, int64_t flags, StringRef name = {});
  // The allocatable components of a scalar, and the attachments of its pointers.
  void add_components(const Variable& whole, Value flags, StringRef name,
                      function_ref<bool(StringRef)> is_wanted);

  // The variable, or the section of it, that the item names.
  Variable section_of(omp::MapInfoOp item);

  SmallVector<MapItem, 0> items;

 private:
  Value effective(int64_t flags);
  Value name_word(StringRef name);
  size_t add_variable(const Variable& variable, Value flags, StringRef name, FuncOp users_mapper,
                      function_ref<bool(StringRef)> is_wanted);
  size_t add_some_components(omp::MapInfoOp item, const Variable& whole, Components used);
  void attach(const Variable& variable, StringRef name, int64_t flags = 0);
  void attach_link(omp::MapInfoOp item, const Variable& variable);

  FirCode& code_;
  const bool is_for_region_;
  const Value outer_flags_;
};

}  // namespace gantry::flang
