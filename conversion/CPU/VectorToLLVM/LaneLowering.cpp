#include "conversion/CPU/VectorToLLVM/LaneLowering.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilewright::cpu {

/// To reduce eight scalable registers takes three times as long as four do, so
/// their halves are combined first.
constexpr int64_t kBitsFoldedFirst = int64_t{8} * 64;

static StringRef getReductionName(arith::AtomicRMWKind kind) {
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

VectorType widen(VectorType type, int64_t fields) {
  return VectorType::Builder(type).setDim(0, type.getDimSize(0) * fields);
}

Value LaneLowering::toLength(Value length, VectorType type) {
  return builder.castInteger(length ? length : builder.countLanes(type),
                             builder.getI32Type());
}

Value LaneLowering::lengthToMask(Value length, VectorType type) {
  Value limit = builder.splat(toLength(length, type), type);
  return builder.less(laneNumbers(type, builder.getI32Type()), limit);
}

LLVM::CallIntrinsicOp LaneLowering::call(const Twine &name, TypeRange results,
                                         ValueRange arguments) {
  return LLVM::CallIntrinsicOp::create(
      builder, results, builder.getStringAttr("llvm." + name), arguments,
      builder.getAttr<LLVM::FastmathFlagsAttr>(LLVM::FastmathFlags::none));
}

Values LaneLowering::deinterleave(Value records, int64_t fields) {
  auto wide = cast<VectorType>(records.getType());
  VectorType type =
      VectorType::Builder(wide).setDim(0, wide.getDimSize(0) / fields);
  auto all = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                              SmallVector<Type>(fields, type));
  Value parts = hasLengths ? call("vector.deinterleave" + Twine(fields),
                                  Type(all), records)
                                 .getResult(0)
                           : Value();
  return llvm::map_to_vector(llvm::seq(fields), [&](int64_t field) -> Value {
    if (parts)
      return LLVM::ExtractValueOp::create(builder, parts, field);
    SmallVector<int64_t> order;
    for (int64_t lane : llvm::seq(type.getDimSize(0)))
      order.push_back(lane * fields + field);
    return vector::ShuffleOp::create(builder, records, records, order);
  });
}

Value LaneLowering::interleave(ValueRange fields) {
  VectorType wide =
      widen(cast<VectorType>(fields.front().getType()), std::ssize(fields));
  if (hasLengths)
    return call("vector.interleave" + Twine(fields.size()), wide, fields)
        .getResult(0);

  int64_t count = std::ssize(fields);
  int64_t lanes = wide.getDimSize(0);
  Value records = builder.zero(wide);
  for (int64_t field : llvm::seq(count)) {
    SmallVector<int64_t> repeated;
    SmallVector<int64_t> blended;
    for (int64_t lane : llvm::seq(lanes)) {
      repeated.push_back(lane / count);
      blended.push_back(lane % count == field ? lanes + lane : lane);
    }
    Value spread = vector::ShuffleOp::create(builder, fields[field],
                                             fields[field], repeated);
    records = vector::ShuffleOp::create(builder, records, spread, blended);
  }
  return records;
}

Value LaneLowering::lowerFindFirst(FindFirstOp op) {
  VectorType type = op.getMask().getType();
  Type narrow = builder.getI32Type();
  Value first;
  if (hasLengths) {
    first = call("vp.cttz.elts", narrow,
                 {op.getMask(), builder.boolean(false), allLanes(type),
                  toLength(op.getLength(), type)})
                .getResult(0);
    return arith::IndexCastUIOp::create(builder, op.getType(), first);
  }
  Value bits = LLVM::BitcastOp::create(
      builder, builder.getIntegerType(type.getNumElements()), op.getMask());
  first = math::CountTrailingZerosOp::create(builder, bits);
  return builder.min(arith::IndexCastUIOp::create(builder, op.getType(), first),
                     op.getLength());
}

Value LaneLowering::lowerMerge(Value head, Value tail, Value length) {
  auto type = cast<VectorType>(head.getType());
  if (!hasLengths)
    return builder.select(lengthToMask(length, type), head, tail);
  return call("vp.merge", type,
              {allLanes(type), head, tail, toLength(length, type)})
      .getResult(0);
}

/// By halves: LLVM would take a float maximum one lane after another.
Value LaneLowering::reduceFixed(ReduceOp op) {
  Value vector = op.getVector();
  VectorType type = op.getVector().getType();
  if (op.getLength()) {
    Value identity = builder.constant(getIdentity(op.getKind(), op.getType()));
    vector = lowerMerge(vector, builder.splat(identity, type), op.getLength());
  }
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

Value LaneLowering::lowerReduce(ReduceOp op) {
  if (!hasLengths)
    return reduceFixed(op);
  Value vector = op.getVector();
  VectorType type = op.getVector().getType();
  Value length = op.getLength();
  if (type.getDimSize(0) * getElementBits(type) >= kBitsFoldedFirst) {
    type = VectorType::Builder(type).setDim(0, type.getDimSize(0) / 2);
    Value half = builder.countLanes(type);
    Value lower = vector::ScalableExtractOp::create(builder, type, vector, 0);
    Value upper = vector::ScalableExtractOp::create(builder, type, vector,
                                                    type.getDimSize(0));
    vector = builder.combine(op.getKind(), lower, upper);
    if (length) {
      Value rest = builder.max(builder.sub(length, half), builder.index(0));
      vector = lowerMerge(vector, lower, rest);
      length = builder.min(length, half);
    }
  }
  LLVM::CallIntrinsicOp reduction =
      call("vp.reduce." + getReductionName(op.getKind()), op.getType(),
           {op.getStart(), vector, allLanes(type), toLength(length, type)});
  if (op.getKind() == arith::AtomicRMWKind::addf)
    reduction.setFastmathFlags(LLVM::FastmathFlags::reassoc);
  return reduction.getResult(0);
}

Value LaneLowering::lowerStripLength(StripLengthOp op) {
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

} // namespace tilewright::cpu
