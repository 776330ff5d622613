#include "compiler/flang/host/mappers.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/flang/host/map_items.h"

namespace gantry::flang {
namespace {

// Flang declares mappers of its own, for a variable with no name. They map what pointers point to.
bool is_users(omp::DeclareMapperOp mapper) {
  auto declarations = mapper.getRegion().getOps<hlfir::DeclareOp>();
  return !declarations.empty() && !(*declarations.begin()).getUniqName().empty();
}

// `list` adds the items of the element at an address.
FuncOp make_mapper(Operation* place, const std::string& name, Type type,
                   function_ref<void(FirCode&, MapItems&, Value element, Value flags)> list) {
  FirCode code(place);
  if (auto known = code.module.lookupSymbol<FuncOp>(name)) {
    return known;
  }
  enum Parameter { kHandle, kBase, kBegin, kBytes, kFlags, kName, kParameters };
  const SmallVector<Type> words(kParameters, code.getI64Type());
  FuncOp mapper = code.begin_function(name, words);
  code.setInsertionPoint(code.make<mlir::func::ReturnOp>());
  auto index = [&](Value word) { return code.convert(word, code.getIndexType()); };
  const Value size = code.size_of(type);
  const Value last = code.subtract(mapper.getArgument(kBytes), size);
  auto loop = code.make<fir::DoLoopOp>(index(code.word(0)), index(last), index(size));
  code.setInsertionPoint(loop.getBody()->getTerminator());

  const Value address = code.add(mapper.getArgument(kBegin), code.as_word(loop.getInductionVar()));
  const Value flags = code.make<LLVM::AndOp>(mapper.getArgument(kFlags),
                                             code.word(kMapTo | kMapFrom | kMapImplicit));
  MapItems list_of_element(code, false, flags);
  list(code, list_of_element, code.convert(address, fir::ReferenceType::get(type)), flags);
  for (const MapItem& item : list_of_element.items) {
    code.call("__tgt_fortran_component", nullptr,
              {mapper.getArgument(kHandle), item.base, item.begin, item.bytes, item.flags,
               item.name, item.mapper});
  }
  return mapper;
}

FuncOp make_users_mapper(omp::DeclareMapperOp declared) {
  const std::string name = "gantry.mapper." + declared.getSymName().str();
  return make_mapper(declared, name, declared.getType(),
                     [&](FirCode& code, MapItems& items, Value element, Value) {
                       mlir::IRMapping copies;
                       copies.map(declared.getSymVal(), element);
                       for (Operation& each : declared.getRegion().front()) {
                         if (!isa<omp::DeclareMapperInfoOp>(each)) {
                           code.clone(each, copies);
                         }
                       }
                       for (const Value original : declared.getDeclareMapperInfo().getMapVars()) {
                         auto item = copies.lookup(original).getDefiningOp<omp::MapInfoOp>();
                         items.add_clause_item(item, flags_of(item));
                       }
                     });
}

}  // namespace

FuncOp users_mapper_of(omp::MapInfoOp item) {
  if (!item.getMapperId()) {
    return nullptr;
  }
  auto declared =
      item->getParentOfType<ModuleOp>().lookupSymbol<omp::DeclareMapperOp>(item.getMapperIdAttr());
  return is_users(declared) ? make_users_mapper(declared) : nullptr;
}

FuncOp mapper_for_type(ModuleOp module, Type type) {
  auto record = dyn_cast<fir::RecordType>(type);
  if (!record) {
    return nullptr;
  }
  for (auto declared : module.getOps<omp::DeclareMapperOp>()) {
    if (declared.getType() == type && is_users(declared) &&
        declared.getSymName().ends_with(llvm::omp::OmpDefaultMapperName)) {
      return make_users_mapper(declared);
    }
  }
  if (!fir::isRecordWithAllocatableMember(type)) {
    return nullptr;
  }
  return make_mapper(&module.getBody()->front(), "gantry.components." + record.getName().str(),
                     type, [&](FirCode& code, MapItems& items, Value element, Value flags) {
                       items.add_components(Variable::of(code, element), flags, "",
                                            [](StringRef) { return true; });
                     });
}

}  // namespace gantry::flang
