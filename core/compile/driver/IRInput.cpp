#include "core/compile/driver/IRInput.h"

#include "core/compile/driver/Nesting.h"
#include "core/support/Spelling.h"

#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <numeric>

using namespace mlir;

namespace tilewright {

static LogicalResult selectKernel(ModuleOp module, StringRef name,
                                  Location file) {
  SmallVector<tt::FuncOp> kernels;
  SmallVector<StringRef> names;
  for (auto function : module.getOps<tt::FuncOp>()) {
    if (function.isPublic()) {
      if (function.isExternal())
        return function.emitError("kernel '")
               << function.getName() << "' has no body";
      kernels.push_back(function);
      names.push_back(function.getName());
    }
  }
  if (kernels.empty())
    return emitError(file, "this file has no public tt.func");
  if (name.empty() && kernels.size() > 1)
    return emitError(file, "this file has several kernels; choose one of ")
           << llvm::join(names, ", ") << " with --kernel";
  if (name.empty())
    return success();
  if (!llvm::is_contained(names, name))
    return emitError(file, "this file has no kernel '")
           << name << "'" << suggestName(name, names);
  for (tt::FuncOp kernel : kernels)
    if (kernel.getName() != name)
      kernel.setPrivate();
  return success();
}

/// Triton passes a descriptor as itself, its i32 sizes and its i64 strides. So
/// only the base is missing, and a pointer can take the descriptor's place.
static LogicalResult passDescriptorAsPointer(tt::FuncOp kernel,
                                             BlockArgument argument) {
  auto descriptor = cast<tt::TensorDescType>(argument.getType());
  size_t rank = descriptor.getBlockType().getRank();
  ValueRange rest =
      kernel.getArguments().drop_front(argument.getArgNumber() + 1);
  OpBuilder builder(kernel.getBody());
  SmallVector<Type> expected(rank, builder.getI32Type());
  expected.append(rank, builder.getI64Type());
  if (!llvm::equal(rest.take_front(2 * rank).getTypes(), expected))
    return emitError(argument.getLoc(),
                     "a descriptor argument must be followed "
                     "by its i32 sizes and i64 strides");

  argument.setType(tt::PointerType::get(descriptor.getValueElementType()));
  auto rebuilt = tt::MakeTensorDescOp::create(
      builder, argument.getLoc(), descriptor, argument, rest.take_front(rank),
      rest.slice(rank, rank));
  if (kernel.removeArgAttr(argument.getArgNumber(), tt::kPadsWithNaNAttr))
    rebuilt.setPadding(tt::PaddingOption::PAD_NAN);
  if (kernel.removeArgAttr(argument.getArgNumber(), tt::kRoundsToTf32Attr))
    rebuilt->setAttr(tt::kRoundsToTf32Attr, builder.getUnitAttr());
  argument.replaceAllUsesExcept(rebuilt, rebuilt);
  kernel.setType(builder.getFunctionType(kernel.front().getArgumentTypes(),
                                         kernel.getResultTypes()));
  return success();
}

/// A loop prints its arguments without their locations, so the parser places
/// them in the IR's own text. That would end up in the line table.
static void locateArguments(LoopLikeOpInterface loop) {
  for (Region *region : loop.getLoopRegions())
    for (BlockArgument argument : region->getArguments())
      argument.setLoc(loop.getLoc());
}

static LogicalResult checkNesting(MLIRContext &context,
                                  const llvm::SourceMgr &sources) {
  const llvm::MemoryBuffer &file =
      *sources.getMemoryBuffer(sources.getMainFileID());
  std::optional<size_t> offset = findExcessiveNesting(file.getBuffer());
  if (!offset)
    return success();
  auto [line, column] = sources.getLineAndColumn(
      SMLoc::getFromPointer(file.getBufferStart() + *offset));
  return emitError(FileLineColLoc::get(&context, file.getBufferIdentifier(),
                                       line, column))
         << "brackets are nested more than " << kMaxIRNesting << " deep";
}

OwningOpRef<ModuleOp> parseKernel(MLIRContext &context,
                                  llvm::MemoryBufferRef source,
                                  StringRef name) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(source.getBuffer(),
                                           source.getBufferIdentifier()),
      SMLoc());
  if (failed(checkNesting(context, sources)))
    return nullptr;
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  Location file =
      FileLineColLoc::get(&context, source.getBufferIdentifier(), 1, 1);
  if (!module || failed(selectKernel(*module, name, file)))
    return nullptr;
  module->walk(locateArguments);

  tt::FuncOp kernel = getKernel(*module);
  for (BlockArgument argument : kernel.getArguments())
    if (isa<tt::TensorDescType>(argument.getType()) &&
        failed(passDescriptorAsPointer(kernel, argument)))
      return nullptr;
  return module;
}

tt::FuncOp getKernel(ModuleOp module) {
  auto functions = module.getOps<tt::FuncOp>();
  return *llvm::find_if(functions, [](tt::FuncOp f) { return f.isPublic(); });
}

/// Booleans are bytes in memory, so either may stand for the other.
static bool isPassedAs(Type given, Type declared) {
  auto pointsToBytes = [](Type type) {
    Type pointee = tt::getPointeeType(type);
    return isa<tt::PointerType>(type) &&
           (pointee.isInteger(1) || pointee.isInteger(8));
  };
  return given == declared || (pointsToBytes(given) && pointsToBytes(declared));
}

/// Makes a promise on either side hold on both. `combine` merges two of them.
static void sharePromise(tt::FuncOp kernel, unsigned index, StringRef name,
                         std::optional<uint32_t> &promise,
                         function_ref<uint32_t(uint32_t, uint32_t)> combine) {
  auto declared = kernel.getArgAttrOfType<IntegerAttr>(index, name);
  if (declared && declared.getValue().isStrictlyPositive()) {
    uint32_t value = declared.getValue().getLimitedValue(kMaxDivisibility);
    promise = promise ? combine(*promise, value) : value;
  }
  if (promise)
    kernel.setArgAttr(
        index, name,
        Builder(kernel).getI32IntegerAttr(static_cast<int32_t>(*promise)));
}

static std::optional<ArgumentType> findArgumentType(Type type) {
  auto pointer = dyn_cast<tt::PointerType>(type);
  std::optional<ScalarType> element =
      findScalarType(pointer ? pointer.getPointeeType() : type);
  if (!element)
    return std::nullopt;
  return ArgumentType{*element, pointer != nullptr};
}

std::vector<Parameter> readParameters(tt::FuncOp kernel) {
  std::vector<Parameter> parameters;
  for (BlockArgument argument : kernel.getArguments()) {
    std::optional<ArgumentType> type = findArgumentType(argument.getType());
    if (!type)
      return {};
    auto name = dyn_cast<NameLoc>(argument.getLoc());
    parameters.push_back({name ? name.getName().str() : "", *type});
  }
  return parameters;
}

LogicalResult bindParameters(tt::FuncOp kernel,
                             MutableArrayRef<Parameter> parameters) {
  if (parameters.size() != kernel.getNumArguments())
    return kernel.emitError("kernel '")
           << kernel.getName() << "' takes " << kernel.getNumArguments()
           << " arguments, but " << parameters.size() << " were given";

  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    Type declared = kernel.getArgumentTypes()[index];
    if (!isPassedAs(parameter.type.toIR(*kernel.getContext()), declared))
      return kernel.emitError("argument ")
             << (parameter.name.empty() ? std::to_string(index + 1)
                                        : "'" + parameter.name + "'")
             << " is " << parameter.type.str() << ", but the kernel takes "
             << declared;
    sharePromise(kernel, index, tt::kDivisibilityAttr, parameter.divisibility,
                 [](uint32_t given, uint32_t own) {
                   uint64_t both = std::lcm<uint64_t>(given, own);
                   return both <= kMaxDivisibility ? both : own;
                 });
    sharePromise(
        kernel, index, tt::kPointerRangeAttr, parameter.pointerRange,
        [](uint32_t given, uint32_t own) { return std::min(given, own); });
  }
  return success();
}

} // namespace tilewright
