// Makes a function of a parallel or a teams region, for the runtime to call on other threads.
#pragma once

#include "compiler/flang/device/flow.h"

namespace gantry::flang {

struct Outlined {
  Value function;                // it first takes two pointers, to numbers of the thread
  SmallVector<Value> arguments;  // then these, which are pointers and words
};

// `flow` writes before the construct, which is left empty.
Outlined outline(Flow& flow, Operation* construct, const llvm::Twine& suffix);

}  // namespace gantry::flang
