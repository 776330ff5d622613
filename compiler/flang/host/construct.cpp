#include "compiler/flang/host/construct.h"

namespace gantry::flang {
namespace {

constexpr int64_t kDefaultDevice = -1;
constexpr const char* kEntry = "__tgt_fortran_construct";

// An ident_t: four integers that nobody reads, and then a text.
Value make_location(FirCode& code) {
  const mlir::FileLineColLoc place = place_of(code.location);
  auto function = code.getBlock()->getParent()->getParentOfType<FuncOp>();
  const std::string source =
      llvm::formatv(";{0};{1};{2};{3};;", place.getFilename().getValue(), function.getSymName(),
                    place.getLine(), place.getColumn());
  const Type word = code.getI64Type();
  const Type type = code.getTupleType({word, word, word});
  fir::FirOpBuilder builder = code.flangs_builder();
  fir::GlobalOp record = builder.createGlobalConstant(
      code.location, type, unused_name(code.module, "gantry.where." + llvm::Twine(place.getLine())),
      [&](fir::FirOpBuilder& inside) {
        FirCode contents = code;
        contents.restoreInsertionPoint(inside.saveInsertionPoint());
        const Value text = contents.text(source);
        contents.make<fir::HasValueOp>(contents.make<fir::InsertValueOp>(
            type, contents.make<fir::ZeroOp>(type), text, contents.getIndexArrayAttr({2})));
      },
      builder.createInternalLinkage());
  return code.as_word(code.make<fir::AddrOfOp>(record.resultType(), record.getSymbol()));
}

Value make_dependences(FirCode& code, const Construct& construct) {
  // libomp's flags, in the order of ClauseTaskDepend.
  constexpr int64_t kKinds[] = {0x1, 0x3, 0x3, 0x4, 0x8};
  SmallVector<Value> words;
  for (auto [index, variable] : enumerate(construct.depend_variables)) {
    const auto kind = cast<omp::ClauseTaskDependAttr>(construct.depend_kinds[index]).getValue();
    words.append({code.as_word(variable), code.word(1), code.word(kKinds[static_cast<int>(kind)])});
  }
  return code.as_word(code.local_words(words));
}

// The call is the program's own, as with clang, for the tools that wrap it or ask where it came
// from.
FuncOp make_launcher(FirCode code) {
  const Type pointer = code.pointer_type();
  const Type number = code.getI32Type();
  FuncOp launcher = code.begin_function(
      "gantry.launch." + llvm::Twine(place_of(code.location).getLine()),
      {pointer, code.getI64Type(), number, number, pointer, pointer}, code.getI64Type());
  const Value status = code.call("__tgt_target_kernel", number, launcher.getArguments());
  code.make<mlir::func::ReturnOp>(code.as_word(status));
  return launcher;
}

FuncOp make_task_routine(FirCode code) {
  FuncOp routine =
      code.begin_function("gantry.task." + llvm::Twine(place_of(code.location).getLine()),
                          {code.getI32Type(), code.pointer_type()}, code.getI32Type());
  code.call("__tgt_fortran_task", nullptr, routine.getArgument(1));
  code.make<mlir::func::ReturnOp>(code.int32(0));
  return routine;
}

}  // namespace

Value Construct::call(FirCode& code, ArrayRef<MapItem> items) {
  SmallVector<Value> words;
  for (const Value MapItem::* column : {&MapItem::base, &MapItem::begin, &MapItem::bytes,
                                        &MapItem::flags, &MapItem::name, &MapItem::mapper}) {
    for (const MapItem& item : items) {
      words.push_back(item.*column);
    }
  }
  columns = code.local_words(words);

  auto word_or = [&](Value value, int64_t absent) {
    return value ? code.as_word(value) : code.word(absent);
  };
  const Value fields[] = {
      code.word(kind),
      make_location(code),
      word_or(device, kDefaultDevice),
      word_or(condition, 1),
      code.word(std::ssize(items)),
      code.as_word(columns),
      code.word(std::ssize(depend_variables)),
      make_dependences(code, *this),
      is_nowait ? code.address_of(make_task_routine(code)) : code.word(0),
      on_host ? code.address_of(on_host) : code.word(0),
      on_host ? code.address_of(make_launcher(code)) : code.word(0),
      word_or(teams, 0),
      word_or(threads, 0),
      word_or(trip_count, 0),
      word_or(private_bytes_per_team, 0),
      word_or(private_bytes_per_thread, 0),
  };
  static_assert(std::size(fields) * kWordBytes == sizeof(compiler::FortranConstruct));
  const Value record = code.local_words(fields);
  code.call(kEntry, nullptr, record);
  return record;
}

void end_data_region(FirCode& code, Value record) {
  code.store(code.word(Construct::Kind::kEndData), record);
  code.call(kEntry, nullptr, record);
}

}  // namespace gantry::flang
