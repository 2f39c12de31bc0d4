// Data movement between the lanes of a wave. DPP is cheapest, because it folds
// into the instruction that uses the value, but it stays within a row of 16
// lanes. The LDS crossbar reaches any lane and needs no LDS memory.

#include "backends/amdgpu/Lowering/Hooks.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace tilewright::amdgpu {

namespace {
/// The values of an instruction's `dpp_ctrl` field.
enum Dpp : uint16_t {
  QuadXor1 = 0xB1,
  QuadXor2 = 0x4E,
  QuadXor3 = 0x1B,
  RowRotate8 = 0x128,
  RowHalfMirror = 0x141,
  RowBroadcast15 = 0x142,
  RowBroadcast31 = 0x143,
  /// RDNA only; plus the mask.
  RowXor = 0x160,
};
} // namespace

static constexpr uint32_t kRowSize = 16;

static Value *moveWithDpp(Builder &b, Value *word, unsigned control) {
  Value *all = b.getInt32(0xF);
  return b.CreateIntrinsic(word->getType(), intrinsic::amdgcn_update_dpp,
                           {llvm::PoisonValue::get(word->getType()), word,
                            b.getInt32(control), /*rows=*/all, /*banks=*/all,
                            /*zeroIfInvalid=*/b.getTrue()});
}

Value *Hooks::readLane(Builder &b, Value *word, Value *lane) {
  if (llvm::isa<llvm::Constant>(lane))
    return b.CreateIntrinsic(word->getType(), intrinsic::amdgcn_readlane,
                             {word, lane});
  return b.CreateIntrinsic(intrinsic::amdgcn_ds_bpermute,
                           {b.multiply(lane, b.getInt32(4)), word});
}

static Value *readPartnerByRowXor(Builder &b, Value *word, uint32_t bit) {
  if (bit < kRowSize)
    return moveWithDpp(b, word, RowXor + bit);
  // Each lane selects its own number in the other row.
  return b.CreateIntrinsic(word->getType(), intrinsic::amdgcn_permlanex16,
                           {word, word, b.getInt32(0x76543210),
                            b.getInt32(0xFEDCBA98),
                            /*fetchInactive=*/b.getTrue(),
                            /*zeroIfInvalid=*/b.getFalse()});
}

Value *Hooks::readPartner(Builder &b, Value *word, uint32_t bit,
                          uint32_t irrelevant) {
  if (chip.hasRowXor)
    return readPartnerByRowXor(b, word, bit);
  switch (bit) {
  case 1:
    return moveWithDpp(b, word, QuadXor1);
  case 2:
    return moveWithDpp(b, word, QuadXor2);
  case 4: {
    Value *mirrored = moveWithDpp(b, word, RowHalfMirror);
    return (irrelevant & 3) == 3 ? mirrored
                                 : moveWithDpp(b, mirrored, QuadXor3);
  }
  case 8:
    return moveWithDpp(b, word, RowRotate8);
  case kRowSize:
    // A swizzle's fields are the masks to xor, to or and to and with.
    return b.CreateIntrinsic(intrinsic::amdgcn_ds_swizzle,
                             {word, b.getInt32(bit << 10 | 0x1F)});
  default:
    return readLane(
        b, word,
        b.CreateXor(b.CreateAnd(getThreadId(b), chip.waveSize - 1), bit));
  }
}

std::optional<std::pair<Value *, Value *>>
Hooks::swapWithPartner(Builder &b, Value *first, Value *second, uint32_t bit) {
  if (!chip.hasPermlaneSwap || bit < kRowSize)
    return std::nullopt;
  Value *swapped =
      b.CreateIntrinsic(bit == kRowSize ? intrinsic::amdgcn_permlane16_swap
                                        : intrinsic::amdgcn_permlane32_swap,
                        {first, second, b.getFalse(), b.getFalse()});
  return std::pair(b.CreateExtractValue(swapped, 0),
                   b.CreateExtractValue(swapped, 1));
}

Value *Hooks::markUniform(Builder &b, Value *word) {
  return b.CreateIntrinsic(word->getType(), intrinsic::amdgcn_readfirstlane,
                           {word});
}

/// Row broadcasts carry the total into the last lane without the LDS
/// crossbar. What they leave in the other lanes is never read.
std::optional<Values> Hooks::reduceWarp(Builder &b, ArrayRef<Value *> tuple,
                                        simt::Combiner combine) {
  if (!chip.hasRowBroadcast)
    return std::nullopt;
  auto mapTuple = [&](ArrayRef<Value *> values, auto permute) {
    return llvm::map_to_vector<8>(values, [&](Value *value) {
      return b.mapWords(value, permute).front();
    });
  };
  Values total(tuple);
  for (Dpp control : {QuadXor1, QuadXor2, RowHalfMirror, RowRotate8,
                      RowBroadcast15, RowBroadcast31})
    total = combine(
        mapTuple(total,
                 [&](Value *word) { return moveWithDpp(b, word, control); }),
        total);
  return mapTuple(total, [&](Value *word) {
    return readLane(b, word, b.getInt32(chip.waveSize - 1));
  });
}

Value *Hooks::anyLane(Builder &b, Value *condition) {
  return b.CreateIsNotNull(b.CreateIntrinsic(
      b.getIntNTy(chip.waveSize), intrinsic::amdgcn_ballot, {condition}));
}

} // namespace tilewright::amdgpu
