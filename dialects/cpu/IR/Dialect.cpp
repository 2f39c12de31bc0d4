#include "dialects/cpu/IR/Dialect.h"

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/cpu/IR/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/cpu/IR/Attributes.cpp.inc"

using namespace mlir;

namespace tilewright::cpu {

/// LLVM has no intrinsic that interleaves more vectors.
constexpr unsigned kMostFields = 8;

void CpuDialect::initialize() {
  addAttributes<CostsAttr, MachineAttr, VectorFmaAttr>();
  attachVectorFmaModel(*getContext());
  addOperations<
#define GET_OP_LIST
#include "dialects/cpu/IR/Ops.cpp.inc"
      >();
}

Operation *CpuDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

bool isReadOnly(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect());
         });
}

unsigned getElementBits(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

int64_t getElementBytes(Type type) { return (getElementBits(type) + 7) / 8; }

std::optional<arith::AtomicRMWKind> getReductionKind(Operation *op) {
  using Kind = arith::AtomicRMWKind;
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddFOp) { return Kind::addf; })
      .Case([](arith::MaxNumFOp) { return Kind::maxnumf; })
      .Case([](arith::MinNumFOp) { return Kind::minnumf; })
      .Case([](arith::MaximumFOp) { return Kind::maximumf; })
      .Case([](arith::MinimumFOp) { return Kind::minimumf; })
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Default([](Operation *) { return std::nullopt; });
}

TypedAttr getIdentity(arith::AtomicRMWKind kind, Type type) {
  // MLIR gives 0.0, which would change the sign of a sum of negative zeros.
  if (kind == arith::AtomicRMWKind::addf)
    return FloatAttr::get(type, -0.0);
  OpBuilder builder(type.getContext());
  return arith::getIdentityValueAttr(kind, type, builder,
                                     builder.getUnknownLoc());
}

LogicalResult VectorFmaAttr::verify(function_ref<InFlightDiagnostic()> error,
                                    unsigned rows, unsigned group, bool, bool) {
  if (rows == 0 || group == 0)
    return error() << "a block needs at least one row and one register";
  return success();
}

LogicalResult MachineAttr::verify(function_ref<InFlightDiagnostic()> error,
                                  bool, unsigned registerBits,
                                  unsigned registers, unsigned maxGroup, bool,
                                  unsigned maxFields, CostsAttr,
                                  ArrayAttr microkernels) {
  // Every vector needs a power-of-two number of lanes, even of 64 bits each.
  if (registerBits < 64 || !llvm::has_single_bit(registerBits))
    return error() << "`registerBits` must be a power of two, and at least 64";
  if (!llvm::has_single_bit(maxGroup) || maxGroup > registers)
    return error()
           << "`maxGroup` must be a power of two, and at most `registers`";
  if (maxFields == 0 || maxFields > kMostFields)
    return error() << "`maxFields` must be from 1 to " << kMostFields;
  if (microkernels)
    for (Attribute candidate : microkernels)
      if (!isa<MicrokernelAttr>(candidate))
        return error() << candidate << " is not a microkernel";
  return success();
}

static MachineAttr findMachine(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto machine =
            op->getAttrOfType<MachineAttr>(MachineAttr::kAttributeName))
      return machine;
  return {};
}

FailureOr<MachineAttr> MachineAttr::lookup(Operation *op) {
  if (MachineAttr machine = findMachine(op))
    return machine;
  return op->emitError() << "the module has no '" << kAttributeName
                         << "' attribute";
}

MachineAttr MachineAttr::lookupOrPlain(Operation *op) {
  if (MachineAttr machine = findMachine(op))
    return machine;
  return get(op->getContext(), /*scalable=*/false, /*registerBits=*/256,
             /*registers=*/16, /*maxGroup=*/1, /*slowMasks=*/false,
             /*maxFields=*/1, /*costs=*/{}, /*microkernels=*/{});
}

CostsAttr MachineAttr::getCostsOrTypical() const {
  if (CostsAttr costs = getCosts())
    return costs;
  return CostsAttr::get(getContext(), /*arithmetic=*/1, /*divide=*/5,
                        /*contiguous=*/1,
                        /*segment=*/2, /*strided=*/1, /*indexed=*/2,
                        /*reduction=*/10, /*latency=*/0);
}

VectorType MachineAttr::getVectorType(Type element, unsigned group,
                                      unsigned laneBits) const {
  // LLVM counts scalable vectors in blocks of 64 bits.
  unsigned unitBits = getScalable() ? 64 : getRegisterBits();
  return VectorType::get({group * unitBits / laneBits}, element,
                         {getScalable()});
}

unsigned MachineAttr::getFilledGroup(int64_t count, unsigned laneBits,
                                     unsigned limit) const {
  uint64_t filled = count * laneBits / getRegisterBits();
  return llvm::bit_floor(std::clamp<uint64_t>(filled, 1, limit));
}

template <typename ViewOp>
static LogicalResult verifyView(ViewOp op, size_t rank) {
  if (op.getStrides().size() != rank || op.getSizes().size() != rank)
    return op.emitOpError("needs a stride and a size for each dimension");
  if (!op.getStarts().empty() && op.getStarts().size() != rank)
    return op.emitOpError("needs a start for each dimension, or none");
  Region &exact = op.getExact();
  if (exact.empty() != !op.getWraps())
    return op.emitOpError("needs a region if it may wrap, and only then");
  if (!exact.empty() &&
      (exact.getNumArguments() != rank || exact.front().empty() ||
       !isa<ElementOp>(exact.front().back())))
    return op.emitOpError("needs a region from indices to a 'cpu.element'");
  return success();
}

LogicalResult LoadViewOp::verify() {
  return verifyView(*this, getType().getRank());
}

LogicalResult StoreViewOp::verify() {
  return verifyView(*this, getValue().getType().getRank());
}

static LogicalResult verifyFields(Operation *op, TypeRange fields) {
  if (fields.size() < 2 || fields.size() > kMostFields ||
      !llvm::all_equal(fields))
    return op->emitOpError("needs from 2 to ")
           << kMostFields << " fields of one type";
  return success();
}

LogicalResult SegmentLoadOp::verify() {
  return verifyFields(*this, getFields().getTypes());
}

LogicalResult SegmentStoreOp::verify() {
  return verifyFields(*this, getFields().getTypes());
}

OpFoldResult InsideOp::fold(FoldAdaptor adaptor) {
  auto index = dyn_cast_if_present<IntegerAttr>(adaptor.getIndex());
  auto size = dyn_cast_if_present<IntegerAttr>(adaptor.getSize());
  if (!index || !size)
    return {};
  return BoolAttr::get(getContext(), index.getInt() < size.getInt());
}

void LoadOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  if (getIsVolatile())
    effects.emplace_back(MemoryEffects::Write::get());
}

OpFoldResult LoadOp::fold(FoldAdaptor) {
  return matchPattern(getMask(), m_Zero()) ? getOther() : Value();
}

LogicalResult StoreOp::canonicalize(StoreOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getMask(), m_Zero()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

} // namespace tilewright::cpu
