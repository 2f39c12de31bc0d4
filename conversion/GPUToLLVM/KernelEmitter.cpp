#include "conversion/GPUToLLVM/KernelEmitter.h"

#include "conversion/GPUToLLVM/Interfaces.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/ttg/Analysis/Allocation.h"
#include "dialects/ttg/Analysis/Plans.h"
#include "dialects/ttg/IR/Layouts.h"

namespace tilewright::simt {

KernelEmitter::KernelEmitter(tt::FuncOp kernel, llvm::Module &module,
                             TargetHooks &target,
                             const LoweringOptions &options)
    : b(module), target(target), options(options), axisInfo(kernel),
      location(kernel.getLoc()), kernel(kernel),
      warpSize(ttg::getWarpSize(kernel)), numWarps(ttg::getNumWarps(kernel)) {}

llvm::Function *KernelEmitter::declareKernel() {
  SmallVector<llvm::Type *> parameters;
  for (mlir::Type type : kernel.getArgumentTypes())
    parameters.push_back(getElementType(type));
  llvm::Function *function =
      target.createKernel(b.getModule(), kernel.getName(), parameters);
  for (auto [argument, parameter] :
       llvm::zip_first(kernel.getArguments(), function->args())) {
    if (auto name = mlir::dyn_cast<mlir::NameLoc>(argument.getLoc()))
      parameter.setName(name.getName().getValue());
    set(argument, &parameter);
  }
  return function;
}

mlir::LogicalResult KernelEmitter::emitKernel() {
  llvm::Function *function = declareKernel();
  lineTable.emplace(*function, location, options.hasOnlyLineDirectives);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "entry", function));
  b.SetCurrentDebugLocation(lineTable->translate(location));
  threadId = target.getThreadId(b);
  emitVersions(*this, kernel);
  b.CreateRetVoid();
  lineTable->finish();
  embedMessageSites(b.getModule(), messageSites);
  return mlir::failure(failed);
}

void KernelEmitter::emitBody(mlir::Block &block) {
  llvm::DebugLoc outer = b.getCurrentDebugLocation();
  for (mlir::Operation &op : block) {
    if (op.hasTrait<mlir::OpTrait::IsTerminator>())
      break;
    llvm::SaveAndRestore current(location, op.getLoc());
    b.SetCurrentDebugLocation(lineTable->translate(location));
    emitOperation(&op);
  }
  b.SetCurrentDebugLocation(outer);
}

void KernelEmitter::emitOperation(mlir::Operation *op) {
  if (auto emitter = mlir::dyn_cast<EmitOpInterface>(op))
    return emitter.emitLLVM(*this);
  // Whole families of operations share their lowering.
  if (!emitViewOp(*this, op) && !emitIntegerOp(*this, op) &&
      !emitCastOp(*this, op) && !emitFloatOp(*this, op) &&
      !emitDotOp(*this, op))
    fail(op,
         "'" + op->getName().getStringRef() + "' cannot be compiled for a GPU");
}

SmallVector<Values> KernelEmitter::mapBlock(mlir::Block &block,
                                            ArrayRef<Values> arguments,
                                            mlir::ValueRange results) {
  size_t count = 1;
  for (const Values &list : arguments)
    count = std::max(count, list.size());
  // Elementwise operations take whole lists, and so can work on pairs.
  bool takesLists = llvm::all_of(block, [](mlir::Operation &op) {
    return op.hasTrait<mlir::OpTrait::Elementwise>() ||
           op.hasTrait<mlir::OpTrait::ConstantLike>() ||
           op.hasTrait<mlir::OpTrait::IsTerminator>();
  });
  size_t step = takesLists ? count : 1;

  SmallVector<Values> lists(results.size());
  for (size_t first = 0; first < count; first += step) {
    for (auto [argument, list] :
         llvm::zip_equal(block.getArguments(), arguments))
      set(argument,
          list.size() == 1 ? list : ArrayRef(list).slice(first, step));
    emitBody(block);
    for (auto [list, result] : llvm::zip_equal(lists, results)) {
      llvm::append_range(list, get(result));
      list.resize(first + step, get(result).front());
    }
  }
  return lists;
}

Tuple KernelEmitter::combine(mlir::Region &region, ArrayRef<Values> first,
                             ArrayRef<Values> second) {
  SmallVector<Values> arguments(first);
  llvm::append_range(arguments, second);
  mlir::Block &block = region.front();
  return mapBlock(block, arguments, block.getTerminator()->getOperands());
}

void KernelEmitter::fail(mlir::Operation *op, const llvm::Twine &message) {
  if (!std::exchange(failed, true))
    mlir::emitError(op->getLoc(), message);
  for (mlir::Value result : op->getResults())
    setPoison(result);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

SmallVector<Values> KernelEmitter::getAll(mlir::ValueRange range) const {
  SmallVector<Values> lists;
  for (mlir::Value value : range)
    lists.emplace_back(get(value));
  return lists;
}

void KernelEmitter::set(mlir::Value value, ArrayRef<Value *> registers) {
  values[value] = registers.copy(allocator);
}

void KernelEmitter::setPoison(mlir::Value value) {
  set(value, Values(getLayout(value).getNumRegisters(),
                    llvm::PoisonValue::get(getElementType(value.getType()))));
}

Value *KernelEmitter::getMask(mlir::Value mask, unsigned reg) {
  return mask ? get(mask)[reg] : b.getTrue();
}

llvm::Type *KernelEmitter::getElementType(mlir::Type type) {
  type = mlir::getElementTypeOrSelf(type);
  if (auto buffer = mlir::dyn_cast<ttg::MemDescType>(type)) {
    llvm::Type *address = b.getPtrTy(kSharedAddressSpace);
    return buffer.isSlice() ? llvm::StructType::get(address, b.getInt32Ty())
                            : address;
  }
  if (!type.isIntOrFloat())
    return b.getPtrTy(kGlobalAddressSpace);
  auto real = mlir::dyn_cast<mlir::FloatType>(type);
  if (real && real.getWidth() > 8)
    return llvm::Type::getFloatingPointTy(b.getContext(),
                                          real.getFloatSemantics());
  return b.getIntNTy(type.getIntOrFloatBitWidth());
}

const LinearLayout &KernelEmitter::getLayout(mlir::Type type) {
  std::unique_ptr<LinearLayout> &layout = layouts[type];
  if (layout)
    return *layout;
  if (auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type))
    layout = std::make_unique<LinearLayout>(ttg::getLinearLayout(tensor));
  else if (auto buffer = mlir::dyn_cast<ttg::MemDescType>(type))
    layout = std::make_unique<LinearLayout>(ttg::getLinearLayout(buffer));
  else
    layout = std::make_unique<LinearLayout>(ttg::LayoutBuilder({1})
                                                .copy(Input::Lane, warpSize)
                                                .copy(Input::Warp, numWarps)
                                                .build());
  return *layout;
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

Value *KernelEmitter::getFirstElement(const LinearLayout &layout) {
  return b.combineBases(ttg::getThreadBases(layout), threadId);
}

Values KernelEmitter::getElements(const LinearLayout &layout) {
  Value *first = getFirstElement(layout);
  Values elements;
  for (uint32_t reg = 0; reg < layout.getNumRegisters(); ++reg)
    elements.push_back(
        b.add(first, b.getInt32(layout.apply(Input::Register, reg))));
  return elements;
}

Value *KernelEmitter::isOwner(const LinearLayout &layout) {
  uint32_t copies = layout.getCopyMask(Input::Lane) |
                    layout.getCopyMask(Input::Warp) * warpSize;
  return b.CreateIsNull(b.CreateAnd(threadId, copies));
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

Value *KernelEmitter::getSharedMemory(mlir::Operation *op) {
  if (!sharedMemory) {
    auto total = kernel->getParentOp()->getAttrOfType<mlir::IntegerAttr>(
        ttg::kSharedBytesAttr);
    auto *type = llvm::ArrayType::get(b.getInt8Ty(), total.getInt());
    sharedMemory = new llvm::GlobalVariable(
        b.getModule(), type, /*isConstant=*/false,
        llvm::GlobalValue::InternalLinkage, llvm::PoisonValue::get(type),
        "shared", nullptr, llvm::GlobalValue::NotThreadLocal,
        kSharedAddressSpace);
    sharedMemory->setAlignment(llvm::Align(kMaxAccessBits / 8));
  }
  return b.CreateInBoundsPtrAdd(sharedMemory,
                                b.getInt32(ttg::getSharedRange(op)->offset));
}

mlir::LogicalResult translateToLLVM(mlir::ModuleOp source, llvm::Module &result,
                                    TargetHooks &target,
                                    const LoweringOptions &options) {
  auto kernels = source.getOps<tt::FuncOp>();
  if (!llvm::hasSingleElement(kernels) ||
      !(*kernels.begin()).getBody().hasOneBlock())
    return source.emitError("GPU IR must be one function of one block");
  return KernelEmitter(*kernels.begin(), result, target, options).emitKernel();
}

} // namespace tilewright::simt
