#include "backends/riscv/StridedSegments.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsRISCV.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/RISCVTargetParser.h"

using namespace llvm;

namespace tilewright::riscv {
namespace {

constexpr unsigned kFields = 4;
/// All the fields together may take up to eight registers.
constexpr unsigned kMostBitsInField = 8 / kFields * RISCV::RVVBitsPerBlock;
constexpr unsigned kStrideOperand = 2;

VPIntrinsic *getJoinableStore(llvm::Instruction &instruction) {
  auto *store = dyn_cast<VPIntrinsic>(&instruction);
  if (!store ||
      store->getIntrinsicID() != Intrinsic::experimental_vp_strided_store ||
      !PatternMatch::match(store->getMaskParam(), PatternMatch::m_AllOnes()))
    return nullptr;
  TypeSize bits =
      store->getMemoryDataParam()->getType()->getPrimitiveSizeInBits();
  return bits.isScalable() && bits.getKnownMinValue() <= kMostBitsInField
             ? store
             : nullptr;
}

/// Whether `next` writes the elements right after those of `last`.
bool continues(VPIntrinsic &last, VPIntrinsic &next) {
  llvm::Type *type = last.getMemoryDataParam()->getType();
  return next.getMemoryDataParam()->getType() == type &&
         next.getOperand(kStrideOperand) == last.getOperand(kStrideOperand) &&
         next.getVectorLengthParam() == last.getVectorLengthParam() &&
         next.getMemoryPointerParam()->getPointerOffsetFrom(
             last.getMemoryPointerParam(), last.getDataLayout()) ==
             type->getScalarSizeInBits() / 8;
}

void join(ArrayRef<VPIntrinsic *> stores) {
  IRBuilder<> builder(stores.back());
  VPIntrinsic &first = *stores.front();
  llvm::Type *type = first.getMemoryDataParam()->getType();
  auto *bytes = ScalableVectorType::get(
      builder.getInt8Ty(),
      type->getPrimitiveSizeInBits().getKnownMinValue() / 8);
  auto *tupleType = TargetExtType::get(builder.getContext(),
                                       "riscv.vector.tuple", bytes, kFields);
  llvm::Value *tuple = PoisonValue::get(tupleType);
  for (auto [field, store] : enumerate(stores))
    tuple = builder.CreateIntrinsic(
        tupleType, Intrinsic::riscv_tuple_insert,
        {tuple, store->getMemoryDataParam(), builder.getInt32(field)});
  builder.CreateIntrinsic(
      builder.getVoidTy(), Intrinsic::riscv_vssseg4,
      {tuple, first.getMemoryPointerParam(), first.getOperand(kStrideOperand),
       builder.CreateZExt(first.getVectorLengthParam(), builder.getInt64Ty()),
       builder.getInt64(Log2_32(type->getScalarSizeInBits()))});
  for (VPIntrinsic *store : stores)
    store->eraseFromParent();
}

} // namespace

void joinStridedStores(Function &function) {
  for (BasicBlock &block : function) {
    SmallVector<VPIntrinsic *, kFields> run;
    for (llvm::Instruction &instruction : make_early_inc_range(block)) {
      if (!instruction.mayReadOrWriteMemory())
        continue;
      VPIntrinsic *store = getJoinableStore(instruction);
      if (!store || (!run.empty() && !continues(*run.back(), *store)))
        run.clear();
      if (store)
        run.push_back(store);
      if (run.size() == kFields)
        join(std::exchange(run, {}));
    }
  }
}

} // namespace tilewright::riscv
