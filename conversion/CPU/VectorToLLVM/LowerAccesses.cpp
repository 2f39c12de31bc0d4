#include "conversion/CPU/Passes.h"

#include "conversion/CPU/VectorToLLVM/LaneLowering.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_LOWERACCESSES
#include "conversion/CPU/Passes.h.inc"

namespace {

/// Where masks are slow, LLVM gives each masked lane of 8 or 16 bits a branch,
/// and takes seconds to compile a hundred of those.
constexpr int64_t kMostMaskedNarrowLanes = 32;

Operation *getLoop(Operation *op) {
  return op->getParentOfType<LoopLikeOpInterface>();
}

/// Where the lanes of an access are, and which of them count.
struct Lanes {
  Value address;
  Value stride;
  Value mask;
  Value length;

  template <typename AccessOp>
  static Lanes of(AccessOp op) {
    return {op.getAddress(), op.getStride(), op.getMask(), op.getLength()};
  }
};

class AccessLowering : LaneLowering {
public:
  AccessLowering(Operation *op, MachineAttr machine)
      : LaneLowering(op, machine), loop(getLoop(op)),
        hasSlowMasks(machine.getSlowMasks()) {}

  /// Gives the replacements of the results.
  Values lower(Operation *op);

private:
  Type getStoredType(Type type);
  Value toStored(Value value);
  Value fromStored(Value value, Type type);
  Value toPointer(Value address);
  Value load(Type type, Value address, bool isVolatile = false);
  void store(Value value, Value address);
  Value accessThroughStack(const Lanes &lanes, VectorType type, Value stored);
  Value accessVector(const Lanes &lanes, VectorType type, Value stored);
  Value scaleLength(Value length, VectorType type, int64_t fields);

  Value lowerLoad(LoadOp op);
  Value lowerVectorLoad(VectorLoadOp op);
  Values lowerSegmentLoad(SegmentLoadOp op);
  void lowerSegmentStore(SegmentStoreOp op);
  Value lowerSingle(Operation *op);

  Operation *loop;
  bool hasSlowMasks;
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

/// A whole vector in a buffer, and a loop between that and the valid elements.
Value AccessLowering::accessThroughStack(const Lanes &lanes, VectorType type,
                                         Value stored) {
  auto function =
      builder.getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  Builder entry(&function.front().front());
  Value slot = LLVM::AllocaOp::create(
      entry, entry.getType<LLVM::LLVMPointerType>(), getStoredType(type),
      entry.integer(entry.getI32Type(), 1));
  Value buffer =
      entry.toIndex(LLVM::PtrToIntOp::create(entry, entry.getI64Type(), slot));

  store(stored ? stored : builder.zero(type), buffer);
  Value from = stored ? buffer : lanes.address;
  Value to = stored ? lanes.address : buffer;
  builder.loop(builder.index(0), builder.toIndex(lanes.length),
               builder.index(1), [&](Value lane) {
                 Value offset = builder.mul(lane, getElementBytes(type));
                 store(load(type.getElementType(), builder.add(from, offset)),
                       builder.add(to, offset));
               });
  return stored ? Value() : load(type, buffer);
}

/// Stores `stored`, or loads if it is null.
Value AccessLowering::accessVector(const Lanes &lanes, VectorType type,
                                   Value stored) {
  Value address = lanes.address;
  bool isContiguous = !lanes.stride && !isa<VectorType>(address.getType());
  if (isContiguous && !lanes.mask && !lanes.length) {
    if (!stored)
      return load(type, address);
    store(stored, address);
    return {};
  }

  if (isContiguous && !lanes.mask && hasSlowMasks &&
      type.getNumElements() > kMostMaskedNarrowLanes &&
      getElementBits(type) < 32)
    return accessThroughStack(lanes, type, stored);

  Type wide = builder.getI64Type();
  Value pointer = toPointer(address);
  Value stride =
      lanes.stride ? builder.castInteger(lanes.stride, wide) : Value();
  Value mask = lanes.mask ? lanes.mask : allLanes(type);
  StringRef verb = stored ? "store" : "load";
  if (!isContiguous && !(hasLengths && stride))
    verb = stored ? "scatter" : "gather";

  StringRef family = stride ? "experimental.vp.strided." : "vp.";
  Values arguments;
  if (hasLengths) {
    arguments = {pointer, stride, mask, toLength(lanes.length, type)};
    llvm::erase(arguments, Value());
  } else {
    family = "masked.";
    if (stride) {
      Value steps = laneNumbers(type, wide);
      pointer = LLVM::GEPOp::create(
          builder, type.clone(pointer.getType()), builder.getI8Type(), pointer,
          builder.mul(steps, builder.splat(stride, type)));
    }
    if (lanes.length)
      mask = builder.both(lengthToMask(lanes.length, type), mask);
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

/// LLVM makes a segment access only if it sees that the length is a multiple.
Value AccessLowering::scaleLength(Value length, VectorType type,
                                  int64_t fields) {
  if (!length)
    return {};
  Value narrow = toLength(length, type);
  return arith::MulIOp::create(builder, narrow,
                               builder.integer(narrow.getType(), fields),
                               arith::IntegerOverflowFlags::nuw);
}

/// To load every element and drop some is faster than a short stride. It reads
/// nothing before the first lane, nor after the last.
Value AccessLowering::lowerVectorLoad(VectorLoadOp op) {
  VectorType type = op.getType();
  int64_t bytes = getElementBytes(type);
  int64_t stride =
      op.getStride() ? getConstantIntValue(op.getStride()).value_or(0) : 0;
  bool isShort = stride == 2 * bytes || (!hasLengths && stride == 4 * bytes);
  if (!isShort || op.getMask())
    return accessVector(Lanes::of(op), type, /*stored=*/{});

  int64_t fields = stride / bytes;
  Value count = op.getLength() ? op.getLength() : builder.countLanes(type);
  Value length =
      builder.sub(builder.mul(count, fields), builder.index(fields - 1));
  length = builder.max(length, builder.index(0));
  auto wide = cast<VectorType>(getStoredType(widen(type, fields)));
  Value records =
      accessVector({.address = op.getAddress(), .length = length}, wide, {});
  return fromStored(deinterleave(records, fields).front(), type);
}

Values AccessLowering::lowerSegmentLoad(SegmentLoadOp op) {
  auto type = cast<VectorType>(op.getFields().front().getType());
  int64_t count = op.getNumResults();
  Lanes lanes{.address = op.getAddress(),
              .length = scaleLength(op.getLength(), type, count)};
  auto wide = cast<VectorType>(getStoredType(widen(type, count)));
  Values fields = deinterleave(accessVector(lanes, wide, {}), count);
  for (Value &field : fields)
    field = fromStored(field, type);
  return fields;
}

void AccessLowering::lowerSegmentStore(SegmentStoreOp op) {
  Values fields = llvm::map_to_vector(
      op.getFields(), [&](Value field) { return toStored(field); });
  Lanes lanes{.address = op.getAddress(),
              .length = scaleLength(op.getLength(),
                                    cast<VectorType>(fields.front().getType()),
                                    std::ssize(fields))};
  Value records = interleave(fields);
  accessVector(lanes, cast<VectorType>(records.getType()), records);
}

Value AccessLowering::lowerLoad(LoadOp op) {
  auto read = [&]() -> Values {
    return {load(op.getType(), op.getAddress(), op.getIsVolatile())};
  };
  auto skip = [&]() -> Values { return {op.getOther()}; };
  return builder.branch(op.getMask(), read, skip)[0];
}

Value AccessLowering::lowerSingle(Operation *op) {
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
      .Case([&](VectorLoadOp op) { return lowerVectorLoad(op); })
      .Case([&](SegmentStoreOp op) {
        lowerSegmentStore(op);
        return Value();
      })
      .Case([&](FindFirstOp op) { return lowerFindFirst(op); })
      .Case([&](VectorStoreOp op) {
        return accessVector(Lanes::of(op), op.getValue().getType(),
                            op.getValue());
      })
      .Case([&](MergeOp op) {
        return lowerMerge(op.getHead(), op.getTail(), op.getLength());
      })
      .Case([&](ReduceOp op) { return lowerReduce(op); })
      .Case([&](StripLengthOp op) { return lowerStripLength(op); });
}

Values AccessLowering::lower(Operation *op) {
  if (auto segment = dyn_cast<SegmentLoadOp>(op))
    return lowerSegmentLoad(segment);
  Value result = lowerSingle(op);
  return result ? Values{result} : Values();
}

struct LowerAccesses : impl::LowerAccessesBase<LowerAccesses> {
  void runOnOperation() override {
    FailureOr<MachineAttr> machine = MachineAttr::lookup(getOperation());
    if (failed(machine))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      if (!isa<InsideOp, LoadOp, StoreOp, AccumulateOp, VectorLoadOp,
               VectorStoreOp, SegmentLoadOp, SegmentStoreOp, FindFirstOp,
               MergeOp, ReduceOp, StripLengthOp>(op))
        return;
      op->replaceAllUsesWith(AccessLowering(op, *machine).lower(op));
      op->erase();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
