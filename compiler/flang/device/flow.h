// Writes branches and loops into a function that is all in LLVM's dialect but for OpenMP's
// constructs. What each function writes ends at the place where the next goes on.
#pragma once

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

// Whose functions the constructs come to call. The CPU device has libomp, as the host does.
enum class Runtime : uint8_t { kLibomp, kGpu };

class Flow : public Code {
 public:
  Flow(Operation* place, Runtime its_runtime) : Code(place), runtime(its_runtime) {}

  bool is_for_gpu() const { return runtime == Runtime::kGpu; }

  // A pointer to a variable of the thread that runs the code here.
  Value local(Type type);
  Value local_words(ArrayRef<Value> words);

  void when(Value condition, function_ref<void()> body);
  void repeat_while(function_ref<Value()> condition, function_ref<void()> body);
  // From `first` up to, but without, `end`.
  void for_each(Value first, Value end, Value step, function_ref<void(Value)> body);

  // Both give what the region yields, if anything. The second leaves the region empty.
  Value insert_copy(mlir::Region& region, ValueRange arguments);
  Value insert_moved(mlir::Region& region, ValueRange arguments = {});

  // An internal function. The copy of this that it is given writes before its return.
  Value define_function(const llvm::Twine& name, ArrayRef<Type> parameters,
                        function_ref<void(Flow&, ValueRange)> body);

  // Calls a function that first takes a source location and the thread's number.
  Value call_runtime(StringRef name, Type result, ValueRange further = {});
  Value source_location();
  // Calls one of OpenMP's routines that gives an integer, and gives that as a word.
  Value ask(StringRef routine);
  void barrier() { call_runtime("__kmpc_barrier", nullptr); }
  // For one thread of the device at a time.
  void exclusively(StringRef lock_name, function_ref<void()> body);

  Runtime runtime;

 private:
  // Ends the current block with nothing, and gives the one that has what followed.
  Block* split();
  Block* add_block(Block* before);
};

// Moves the locals of fixed size to the start of the function, or of the teams or parallel region,
// that they belong to.
void hoist_locals(Operation* root);

}  // namespace gantry::flang
