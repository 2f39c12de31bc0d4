#include "conversion/CPU/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_LOWERACCESSES
#include "conversion/CPU/Passes.h.inc"

namespace {

StringRef getReductionName(arith::AtomicRMWKind kind) {
  using Kind = arith::AtomicRMWKind;
  static constexpr std::pair<Kind, const char *> kNames[] = {
      {Kind::addf, "fadd"},         {Kind::maxnumf, "fmax"},
      {Kind::minnumf, "fmin"},      {Kind::maximumf, "fmaximum"},
      {Kind::minimumf, "fminimum"}, {Kind::addi, "add"},
      {Kind::maxs, "smax"},         {Kind::mins, "smin"},
      {Kind::maxu, "umax"},         {Kind::minu, "umin"},
      {Kind::andi, "and"},          {Kind::ori, "or"},
      {Kind::xori, "xor"},          {Kind::mulf, "fmul"},
      {Kind::muli, "mul"}};
  for (auto [known, name] : kNames)
    if (known == kind)
      return name;
  return "";
}

Operation *getLoop(Operation *op) {
  return op->getParentOfType<LoopLikeOpInterface>();
}

class AccessLowering {
public:
  AccessLowering(Operation *op, MachineAttr machine)
      : builder(op), loop(getLoop(op)), hasLengths(machine.getScalable()) {}

  /// Gives the replacement of the result, if there is one.
  Value lower(Operation *op);

private:
  Type getStoredType(Type type);
  Value toStored(Value value);
  Value fromStored(Value value, Type type);
  Value toPointer(Value address);
  Value toLength(Value length, VectorType type);
  Value laneNumbers(VectorType shape, Type type) {
    return LLVM::StepVectorOp::create(builder, shape.clone(type));
  }
  Value lengthToMask(Value length, VectorType type);
  Value allLanes(VectorType type) {
    return builder.splat(builder.boolean(true), type);
  }
  LLVM::CallIntrinsicOp call(const Twine &name, TypeRange results,
                             ValueRange arguments);

  Value load(Type type, Value address, bool isVolatile = false);
  void store(Value value, Value address);
  template <typename AccessOp>
  Value accessVector(AccessOp op, VectorType type, Value stored);

  Value lowerLoad(LoadOp op);
  Value lowerMerge(Value head, Value tail, Value length);
  Value lowerReduce(ReduceOp op);
  Value lowerStripLength(StripLengthOp op);

  Builder builder;
  Operation *loop;
  bool hasLengths;
};

Type AccessLowering::getStoredType(Type type) {
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return type;
  return tt::withElementType(type,
                             builder.getIntegerType(8 * getElementBytes(type)));
}

Value AccessLowering::toStored(Value value) {
  Type stored = getStoredType(value.getType());
  if (getElementBits(value.getType()) == 1)
    return arith::ExtUIOp::create(builder, stored, value);
  return builder.castInteger(value, stored);
}

Value AccessLowering::fromStored(Value value, Type type) {
  if (getElementBits(type) == 1)
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, value,
                                 builder.zero(value.getType()));
  return builder.castInteger(value, type);
}

/// Sums in the innermost loop become pointer arithmetic, which LLVM folds into
/// addressing modes. Outer sums stay hidden behind the cast, or its strength
/// reduction would keep, and spill, a pointer for each in every outer loop.
Value AccessLowering::toPointer(Value address) {
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Type bits = tt::withElementType(address.getType(), builder.getI64Type());
  auto sum = address.getDefiningOp<arith::AddIOp>();
  if (!sum || isa<VectorType>(bits) || getLoop(sum) != loop)
    return LLVM::IntToPtrOp::create(builder, tt::withElementType(bits, pointer),
                                    builder.castInteger(address, bits));
  // A sum keeps its place, which may be well ahead of the access.
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(sum);
  Value base = toPointer(sum.getLhs());
  return LLVM::GEPOp::create(builder, pointer, builder.getI8Type(), base,
                             builder.castInteger(sum.getRhs(), bits));
}

Value AccessLowering::toLength(Value length, VectorType type) {
  return builder.castInteger(length ? length : builder.countLanes(type),
                             builder.getI32Type());
}

Value AccessLowering::lengthToMask(Value length, VectorType type) {
  Value limit = builder.splat(toLength(length, type), type);
  return builder.less(laneNumbers(type, builder.getI32Type()), limit);
}

LLVM::CallIntrinsicOp AccessLowering::call(const Twine &name, TypeRange results,
                                           ValueRange arguments) {
  return LLVM::CallIntrinsicOp::create(
      builder, results, builder.getStringAttr("llvm." + name), arguments,
      builder.getAttr<LLVM::FastmathFlagsAttr>(LLVM::FastmathFlags::none));
}

Value AccessLowering::load(Type type, Value address, bool isVolatile) {
  return fromStored(LLVM::LoadOp::create(builder, getStoredType(type),
                                         toPointer(address),
                                         getElementBytes(type), isVolatile),
                    type);
}

void AccessLowering::store(Value value, Value address) {
  Value pointer = toPointer(address);
  LLVM::StoreOp::create(builder, toStored(value), pointer,
                        getElementBytes(value.getType()));
}

/// Stores `stored`, or loads if it is null.
template <typename AccessOp>
Value AccessLowering::accessVector(AccessOp op, VectorType type, Value stored) {
  Value address = op.getAddress();
  bool isContiguous = !op.getStride() && !isa<VectorType>(address.getType());
  if (isContiguous && !op.getMask() && !op.getLength()) {
    if (!stored)
      return load(type, address);
    store(stored, address);
    return {};
  }

  Type wide = builder.getI64Type();
  Value pointer = toPointer(address);
  Value stride =
      op.getStride() ? builder.castInteger(op.getStride(), wide) : Value();
  Value mask = op.getMask() ? op.getMask() : allLanes(type);
  StringRef verb = stored ? "store" : "load";
  if (!isContiguous && !(hasLengths && stride))
    verb = stored ? "scatter" : "gather";

  StringRef family = stride ? "experimental.vp.strided." : "vp.";
  Values arguments;
  if (hasLengths) {
    arguments = {pointer, stride, mask, toLength(op.getLength(), type)};
    llvm::erase(arguments, Value());
  } else {
    family = "masked.";
    if (stride) {
      Value steps = laneNumbers(type, wide);
      pointer = LLVM::GEPOp::create(
          builder, type.clone(pointer.getType()), builder.getI8Type(), pointer,
          builder.mul(steps, builder.splat(stride, type)));
    }
    if (op.getLength())
      mask = builder.both(lengthToMask(op.getLength(), type), mask);
    arguments = {pointer, mask};
    if (!stored)
      arguments.push_back(builder.zero(getStoredType(type)));
  }

  SmallVector<Type, 1> results;
  if (stored)
    arguments.insert(arguments.begin(), toStored(stored));
  else
    results.push_back(getStoredType(type));
  LLVM::CallIntrinsicOp access = call(family + verb, results, arguments);
  SmallVector<Attribute> attributes(arguments.size(),
                                    builder.getDictionaryAttr({}));
  attributes[stored ? 1 : 0] = builder.getDictionaryAttr(
      builder.getNamedAttr(LLVM::LLVMDialect::getAlignAttrName(),
                           builder.getI64IntegerAttr(getElementBytes(type))));
  access.setArgAttrsAttr(builder.getArrayAttr(attributes));
  return stored ? Value() : fromStored(access.getResult(0), type);
}

Value AccessLowering::lowerLoad(LoadOp op) {
  auto read = [&]() -> Values {
    return {load(op.getType(), op.getAddress(), op.getIsVolatile())};
  };
  auto skip = [&]() -> Values { return {op.getOther()}; };
  return builder.branch(op.getMask(), read, skip)[0];
}

Value AccessLowering::lowerMerge(Value head, Value tail, Value length) {
  auto type = cast<VectorType>(head.getType());
  if (!hasLengths)
    return builder.select(lengthToMask(length, type), head, tail);
  return call("vp.merge", type,
              {allLanes(type), head, tail, toLength(length, type)})
      .getResult(0);
}

Value AccessLowering::lowerReduce(ReduceOp op) {
  Value vector = op.getVector();
  VectorType type = op.getVector().getType();
  if (!hasLengths) {
    if (op.getLength()) {
      Value identity =
          builder.constant(getIdentity(op.getKind(), op.getType()));
      vector =
          lowerMerge(vector, builder.splat(identity, type), op.getLength());
    }
    // By halves: LLVM would take a float maximum one lane after another.
    for (int64_t half = type.getNumElements() / 2; half > 0; half /= 2) {
      auto lanesFrom = [&](int64_t first) {
        return vector::ShuffleOp::create(
            builder, vector, vector,
            llvm::to_vector(llvm::seq(first, first + half)));
      };
      Value lower = lanesFrom(0);
      vector = builder.combine(op.getKind(), lower, lanesFrom(half));
    }
    return builder.combine(op.getKind(), op.getStart(),
                           vector::ExtractOp::create(builder, vector, 0));
  }
  LLVM::CallIntrinsicOp reduction = call(
      "vp.reduce." + getReductionName(op.getKind()), op.getType(),
      {op.getStart(), vector, allLanes(type), toLength(op.getLength(), type)});
  if (op.getKind() == arith::AtomicRMWKind::addf)
    reduction.setFastmathFlags(LLVM::FastmathFlags::reassoc);
  return reduction.getResult(0);
}

Value AccessLowering::lowerStripLength(StripLengthOp op) {
  VectorType type = op.getVectorType();
  if (!hasLengths)
    return builder.min(op.getRemaining(), builder.countLanes(type));
  Type narrow = builder.getI32Type();
  Value length =
      call("experimental.get.vector.length", narrow,
           {builder.castInteger(op.getRemaining(), builder.getI64Type()),
            builder.integer(narrow, type.getDimSize(0)), builder.boolean(true)})
          .getResult(0);
  return arith::IndexCastUIOp::create(builder, op.getType(), length);
}

Value AccessLowering::lower(Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](InsideOp op) {
        return builder.less(op.getIndex(), op.getSize());
      })
      .Case([&](LoadOp op) { return lowerLoad(op); })
      .Case([&](StoreOp op) {
        builder.when(op.getMask(),
                     [&] { store(op.getValue(), op.getAddress()); });
        return Value();
      })
      .Case([&](AccumulateOp op) {
        Value old = load(op.getValue().getType(), op.getAddress());
        store(builder.combine(op.getKind(), old, op.getValue()),
              op.getAddress());
        return Value();
      })
      .Case([&](VectorLoadOp op) {
        return accessVector(op, op.getType(), /*stored=*/{});
      })
      .Case([&](VectorStoreOp op) {
        return accessVector(op, op.getValue().getType(), op.getValue());
      })
      .Case([&](MergeOp op) {
        return lowerMerge(op.getHead(), op.getTail(), op.getLength());
      })
      .Case([&](ReduceOp op) { return lowerReduce(op); })
      .Case([&](StripLengthOp op) { return lowerStripLength(op); });
}

struct LowerAccesses : impl::LowerAccessesBase<LowerAccesses> {
  void runOnOperation() override {
    FailureOr<MachineAttr> machine = MachineAttr::lookup(getOperation());
    if (failed(machine))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      if (!isa<InsideOp, LoadOp, StoreOp, AccumulateOp, VectorLoadOp,
               VectorStoreOp, MergeOp, ReduceOp, StripLengthOp>(op))
        return;
      if (Value result = AccessLowering(op, *machine).lower(op))
        op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
