// Operations that make a tensor from nothing, or that show the registers of one
// under another shape.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/Registers.h"
#include "dialects/ttg/Analysis/Plans.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::simt {

/// Finds the source's element for an element of the result. It is linear.
using ElementMap = llvm::function_ref<uint32_t(uint32_t)>;

static ttg::Bases mapBases(const LinearLayout &layout, Input input,
                           ElementMap map) {
  return llvm::map_to_vector<8>(layout.getBases(input), map);
}

/// Defines `result` as a view of `values`, whose layout is `source`.
static void emitView(KernelEmitter &e, mlir::Value result,
                     const LinearLayout &source, ArrayRef<Value *> values,
                     ElementMap map) {
  const LinearLayout &layout = e.getLayout(result);
  if (llvm::map_to_vector<8>(ttg::getThreadBases(layout), map) !=
      ttg::getThreadBases(source))
    return e.fail(result.getDefiningOp(),
                  "these layouts would move data between lanes; convert the "
                  "operand's layout first");
  e.set(result, renameRegisters(values, source.getBases(Input::Register),
                                mapBases(layout, Input::Register, map)));
}

static void emitView(KernelEmitter &e, mlir::Operation *op, ElementMap map) {
  mlir::Value source = op->getOperand(0);
  emitView(e, op->getResult(0), e.getLayout(source), e.get(source), map);
}

static void emit(KernelEmitter &e, tt::BroadcastOp op) {
  const LinearLayout &source = e.getLayout(op.getSrc());
  const LinearLayout &result = e.getLayout(op.getResult());
  emitView(e, op, [&](uint32_t element) {
    return source.getElement(result.getCoordinates(element));
  });
}

static void emit(KernelEmitter &e, tt::TransOp op) {
  emitView(e, op.getResult(), e.getLayout(op.getSrc()).transpose(op.getOrder()),
           e.get(op.getSrc()), std::identity());
}

static void emit(KernelEmitter &e, tt::JoinOp op) {
  const LinearLayout &half = e.getLayout(op.getLhs());
  auto spread = [](uint32_t element) { return element << 1; };
  ttg::Bases registers = mapBases(half, Input::Register, spread);
  registers.push_back(1);
  LinearLayout both = LinearLayout::inRegisters(
      e.getLayout(op.getResult()).getShape(), registers,
      mapBases(half, Input::Lane, spread), mapBases(half, Input::Warp, spread));
  Values values(e.get(op.getLhs()));
  llvm::append_range(values, e.get(op.getRhs()));
  emitView(e, op.getResult(), both, values, std::identity());
}

static void emit(KernelEmitter &e, tt::SplitOp op) {
  const LinearLayout &both = e.getLayout(op.getSrc());
  std::optional<uint32_t> second = both.findRegister(1);
  if (!second)
    return e.fail(op, "the last dimension must lie in the registers of a lane");
  ArrayRef<Value *> values = e.get(op.getSrc());
  auto spread = [](uint32_t element) { return element << 1; };
  emitView(e, op->getResult(0), both, values, spread);
  emitView(e, op->getResult(1), both, values.drop_front(*second), spread);
}

static void emit(KernelEmitter &e, tt::MakeRangeOp op) {
  Values elements = e.getElements(e.getLayout(op.getResult()));
  for (Value *&element : elements)
    element = e.b.add(element, e.b.getInt32(op.getStart()));
  e.set(op.getResult(), elements);
}

static void emitSplat(KernelEmitter &e, mlir::Value result, Value *scalar) {
  e.noteUniform(scalar);
  e.set(result, Values(e.getLayout(result).getNumRegisters(), scalar));
}

static llvm::Constant *convertConstant(llvm::Type *type, mlir::Attribute attr) {
  if (auto integer = mlir::dyn_cast<mlir::IntegerAttr>(attr))
    return llvm::ConstantInt::get(type, integer.getValue());
  llvm::APFloat value = mlir::cast<mlir::FloatAttr>(attr).getValue();
  return type->isIntegerTy()
             ? llvm::ConstantInt::get(type, value.bitcastToAPInt())
             : llvm::ConstantFP::get(type, value);
}

/// Each lane reads its elements from a table in global memory.
static void emitConstantTable(KernelEmitter &e, mlir::Value result,
                              mlir::DenseElementsAttr dense) {
  Builder &b = e.b;
  llvm::Type *element = e.getElementType(result.getType());
  SmallVector<llvm::Constant *> entries;
  for (mlir::Attribute attr : dense.getValues<mlir::Attribute>())
    entries.push_back(convertConstant(element, attr));
  auto *type = llvm::ArrayType::get(element, entries.size());
  auto *table = new llvm::GlobalVariable(
      b.getModule(), type, /*isConstant=*/true,
      llvm::GlobalValue::PrivateLinkage,
      llvm::ConstantArray::get(type, entries), "table", nullptr,
      llvm::GlobalValue::NotThreadLocal, kGlobalAddressSpace);
  Values values = e.getElements(e.getLayout(result));
  for (Value *&value : values)
    value = b.CreateLoad(element, b.CreateGEP(element, table, value));
  e.set(result, values);
}

static void emit(KernelEmitter &e, mlir::arith::ConstantOp op) {
  mlir::Attribute attr = op.getValue();
  if (auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(attr)) {
    if (!dense.isSplat())
      return emitConstantTable(e, op, dense);
    attr = dense.getSplatValue<mlir::Attribute>();
  }
  emitSplat(e, op, convertConstant(e.getElementType(op.getType()), attr));
}

bool emitViewOp(KernelEmitter &e, mlir::Operation *op) {
  bool isView = true;
  llvm::TypeSwitch<mlir::Operation *>(op)
      .Case<mlir::arith::ConstantOp, tt::MakeRangeOp, tt::BroadcastOp,
            tt::TransOp, tt::JoinOp, tt::SplitOp>(
          [&](auto view) { emit(e, view); })
      .Case([&](mlir::ub::PoisonOp poison) { e.setPoison(poison); })
      .Case([&](tt::SplatOp splat) {
        emitSplat(e, splat, e.getScalar(splat.getSrc()));
      })
      // These change only the type, which for a buffer holds the layout.
      .Case<tt::UnsplatOp, ttg::MemDescTransOp, ttg::MemDescReshapeOp>(
          [&](auto view) { e.set(view, e.get(view.getSrc())); })
      .Case<tt::ExpandDimsOp, tt::ReshapeOp>(
          [&](auto) { emitView(e, op, std::identity()); })
      .Default([&](mlir::Operation *) { isView = false; });
  return isView;
}

} // namespace tilewright::simt
