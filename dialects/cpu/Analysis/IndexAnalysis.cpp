#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace tilewright::cpu {

constexpr uint64_t kEveryDim = ~uint64_t{0};

static uint64_t dimBit(unsigned dim) { return uint64_t{1} << dim; }

static bool isIntegerCast(Operation *op) {
  return isa<arith::IndexCastOp, arith::ExtSIOp, arith::ExtUIOp,
             arith::TruncIOp>(op);
}

bool isExtension(Operation *op) {
  return isIntegerCast(op) && getElementBits(op->getOperand(0).getType()) <
                                  getElementBits(op->getResult(0).getType());
}

/// Narrow integers wrap around in ordinary use.
static bool staysWide(Operation *op) {
  auto isWide = [](Type type) {
    return type.isIntOrIndex() && getElementBits(type) >= 32;
  };
  return op->getNumResults() == 1 && op->getNumOperands() > 0 &&
         isWide(op->getResult(0).getType()) &&
         isWide(op->getOperands().back().getType());
}

IndexAnalysis::IndexAnalysis(Operation *nest, Extensions extensions)
    : nest(nest), extensions(extensions) {
  auto addIndex = [&](Value value, unsigned dim) {
    indices.insert(value);
    dependences[value] = {.dims = dimBit(dim)};
  };
  Block &body = nest->getRegion(0).front();
  for (BlockArgument argument : body.getArguments()) {
    if (isa<scf::ParallelOp>(nest))
      addIndex(argument, argument.getArgNumber());
    else
      dependences[argument] = {kEveryDim, kEveryDim, false};
  }
  for (Operation &op : body) {
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      addIndex(index, index.getDim());
      continue;
    }
    Dependence dependence = analyze(&op);
    for (Value result : op.getResults())
      dependences[result] = dependence;
  }
}

IndexAnalysis::Dependence IndexAnalysis::analyze(Operation *op) const {
  // No iteration of an scf.parallel writes what another one loads, unless it
  // says so.
  bool isStableLoad = isa<LoadOp>(op) && isa<scf::ParallelOp>(nest) &&
                      !op->hasAttr(kCarriedAttribute);
  if (op->getNumRegions() > 0 || !(isStableLoad || isMemoryEffectFree(op)))
    return {kEveryDim, kEveryDim, false};

  Dependence result;
  for (Value operand : op->getOperands()) {
    Dependence part = lookup(operand);
    result.dims |= part.dims;
    result.nonlinear |= part.nonlinear;
    result.affine &= part.affine;
  }
  auto dimsOf = [&](unsigned operand) {
    return lookup(op->getOperand(operand)).dims;
  };
  auto spoil = [&](uint64_t dims) {
    result.nonlinear |= dims;
    result.affine &= dims == 0;
  };

  bool canBeLinear =
      isIntegerCast(op) ||
      isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::SelectOp>(op);
  bool isOpaque = extensions == Extensions::Opaque && isExtension(op);
  if (!canBeLinear || isOpaque || !staysWide(op)) {
    spoil(result.dims);
  } else if (isa<arith::MulIOp>(op)) {
    spoil(dimsOf(0) & dimsOf(1));
    result.affine &= dimsOf(0) == 0 || dimsOf(1) == 0;
  } else if (isa<arith::SelectOp>(op)) {
    spoil(dimsOf(0));
  }
  return result;
}

bool IndexAnalysis::dependsOn(Value value, unsigned dim) const {
  return (lookup(value).dims & dimBit(dim)) != 0;
}

bool IndexAnalysis::isInvariant(Value value) const {
  return lookup(value).dims == 0;
}

bool IndexAnalysis::isLinear(Value value, unsigned dim) const {
  return (lookup(value).nonlinear & dimBit(dim)) == 0;
}

bool IndexAnalysis::isAffine(Value value) const { return lookup(value).affine; }

std::optional<unsigned> IndexAnalysis::getOnlyDimension(Value value) const {
  uint64_t dims = lookup(value).dims;
  if (!llvm::has_single_bit(dims))
    return std::nullopt;
  return llvm::countr_zero(dims);
}

std::optional<int64_t> IndexAnalysis::getConstantStride(Value value,
                                                        unsigned dim) {
  if (!dependsOn(value, dim))
    return 0;
  if (!isLinear(value, dim))
    return std::nullopt;
  if (indices.contains(value))
    return 1;
  if (auto found = constantStrides.find({value, dim});
      found != constantStrides.end())
    return found->second;
  std::optional<int64_t> stride =
      computeConstantStride(value.getDefiningOp(), dim);
  if (stride && !llvm::isIntN(getElementBits(value.getType()), *stride))
    stride = std::nullopt;
  return constantStrides[{value, dim}] = stride;
}

std::optional<int64_t> IndexAnalysis::computeConstantStride(Operation *op,
                                                            unsigned dim) {
  Value last = op->getOperands().back();
  if (isIntegerCast(op))
    return getConstantStride(last, dim);

  Value first = op->getOperands().drop_back().back();
  std::optional<int64_t> lhs = getConstantStride(first, dim);
  std::optional<int64_t> rhs = getConstantStride(last, dim);
  if (isa<arith::MulIOp>(op)) {
    if (dependsOn(first, dim))
      rhs = getConstantIntValue(last);
    else
      lhs = getConstantIntValue(first);
  }
  if (!lhs || !rhs)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return llvm::checkedAdd(*lhs, *rhs);
  if (isa<arith::SubIOp>(op))
    return llvm::checkedSub(*lhs, *rhs);
  if (isa<arith::MulIOp>(op))
    return llvm::checkedMul(*lhs, *rhs);
  return lhs == rhs ? lhs : std::nullopt;
}

Value IndexAnalysis::buildCopy(Builder &builder, Value value,
                               IRMapping &known) const {
  if (known.contains(value) || !dependences.contains(value))
    return known.lookupOrDefault(value);
  if (indices.contains(value)) {
    known.map(value, builder.index(0));
    return known.lookup(value);
  }
  Operation *op = value.getDefiningOp();
  for (Value operand : op->getOperands())
    buildCopy(builder, operand, known);
  Operation *copy = builder.clone(*op, known);
  SmallVector<Value> folded;
  if (succeeded(builder.tryFold(copy, folded)) && !folded.empty()) {
    known.map(op->getResults(), folded);
    copy->erase();
  }
  return known.lookup(value);
}

Value IndexAnalysis::buildStride(Builder &builder, Value value, unsigned dim,
                                 IRMapping &known) {
  IRMapping strides;
  return builder.toIndex(buildStride(builder, value, dim, known, strides));
}

Value IndexAnalysis::buildStride(Builder &builder, Value value, unsigned dim,
                                 IRMapping &known, IRMapping &strides) {
  if (std::optional<int64_t> stride = getConstantStride(value, dim))
    return builder.integer(value.getType(), *stride);
  if (strides.contains(value))
    return strides.lookup(value);

  Operation *op = value.getDefiningOp();
  auto strideOf = [&](unsigned operand) {
    return buildStride(builder, op->getOperand(operand), dim, known, strides);
  };
  auto copyOf = [&](unsigned operand) {
    return buildCopy(builder, op->getOperand(operand), known);
  };
  Value stride;
  if (isIntegerCast(op)) {
    stride = builder.castInteger(strideOf(0), value.getType());
  } else if (isa<arith::MulIOp>(op)) {
    unsigned moving = dependsOn(op->getOperand(0), dim) ? 0 : 1;
    Value factor = copyOf(1 - moving);
    stride = builder.mul(factor, strideOf(moving));
  } else if (isa<arith::SelectOp>(op)) {
    std::array parts{copyOf(0), strideOf(1), strideOf(2)};
    stride = builder.select(parts[0], parts[1], parts[2]);
  } else {
    std::array parts{strideOf(0), strideOf(1)};
    stride = isa<arith::AddIOp>(op) ? builder.add(parts[0], parts[1])
                                    : builder.sub(parts[0], parts[1]);
  }
  strides.map(value, stride);
  return stride;
}

} // namespace tilewright::cpu
