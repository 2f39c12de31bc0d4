#include "conversion/GPUToLLVM/SplitAddresses.h"

#include "dialects/tt/Analysis/PointerRange.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

namespace tilewright::simt {

namespace {
/// A pointer as the sum of its steps.
struct PointerChain {
  Value *root;
  SmallVector<PointerStep> steps;
};
} // namespace

/// Small offsets add up to less than this many bytes, of either sign.
static constexpr uint32_t kSmallOffsetLimit = 1 << 30;
static constexpr uint32_t kTwoGiB = 1U << 31;

/// Goes back through the additions that lead to `pointer`, as far as `isRoot`.
static PointerChain getChain(KernelEmitter &e, Value *pointer,
                             llvm::function_ref<bool(Value *)> isRoot) {
  PointerChain chain{pointer, {}};
  bool isUniform = false;
  while (auto *addition = llvm::dyn_cast<llvm::GetElementPtrInst>(chain.root)) {
    if (isRoot(addition))
      break;
    isUniform |= e.isUniform(addition);
    Value *index = addition->getOperand(1);
    chain.steps.push_back({index, addition->getSourceElementType(),
                           isUniform || e.isUniform(index)});
    chain.root = addition->getPointerOperand();
  }
  std::ranges::reverse(chain.steps);
  return chain;
}

static llvm::KnownBits getKnownBits(Builder &b, Value *value) {
  return llvm::computeKnownBits(value, b.getModule().getDataLayout());
}

static unsigned getElementBytes(Builder &b, const PointerStep &step) {
  return b.getBitWidth(step.type) / 8;
}

/// The bytes of all `steps`, modulo 2^32.
static Value *sumBytes(Builder &b, ArrayRef<PointerStep> steps) {
  Value *sum = b.getInt32(0);
  for (const PointerStep &step : steps) {
    Value *index =
        b.resizeInteger(step.index, b.getInt32Ty(), /*isSigned=*/true);
    sum = b.add(sum, b.multiply(index, b.getInt32(getElementBytes(b, step))));
  }
  return sum;
}

//===----------------------------------------------------------------------===//
// Small steps
//===----------------------------------------------------------------------===//

/// Takes an index such as `program_id * BLOCK + arange` apart, into a step that
/// all lanes share and the rest. A narrow sum must not be able to wrap around.
static SmallVector<PointerStep, 2> separateUniformTerm(KernelEmitter &e,
                                                       PointerStep step) {
  namespace pattern = llvm::PatternMatch;
  Builder &b = e.b;
  Sum sum = Builder::splitSum(step.index);
  Value *shared = nullptr;
  Value *own = nullptr;
  if (step.isUniform ||
      !pattern::match(sum.rest, pattern::m_Add(pattern::m_Value(shared),
                                               pattern::m_Value(own))))
    return {step};
  if (e.isUniform(own))
    std::swap(shared, own);
  if (!e.isUniform(shared))
    return {step};
  own = b.add(own, b.getInt(sum.constant));
  if (!own->getType()->isIntegerTy(64) &&
      !llvm::KnownBits::haveNoCommonBitsSet(getKnownBits(b, shared),
                                            getKnownBits(b, own)))
    return {step};
  return {{shared, step.type, true}, {own, step.type, false}};
}

/// A bound on the size of a step in bytes, from the bits of its index. It is
/// exact enough only for small steps.
static uint64_t boundBytes(Builder &b, const PointerStep &step) {
  llvm::KnownBits bits = getKnownBits(b, step.index);
  unsigned magnitudeBits = bits.countMaxSignificantBits() - 1;
  return uint64_t{getElementBytes(b, step)}
         << std::min(magnitudeBits, kWordBits);
}

static bool hasNoNegativeTerm(Builder &b, const PointerStep &step) {
  Sum sum = Builder::splitSum(step.index);
  return sum.constant.isNonNegative() &&
         getKnownBits(b, sum.rest).isNonNegative() &&
         getKnownBits(b, step.index).isNonNegative();
}

/// The base takes every step that the lanes share, in 64 bits. So it may be
/// anywhere, but the lanes' own steps have to be small.
static std::optional<BufferAccess> splitAtSharedBase(KernelEmitter &e,
                                                     Value *pointer) {
  constexpr uint64_t kLargestConstantBytes = 1 << 24;
  Builder &b = e.b;
  PointerChain chain =
      getChain(e, pointer, [&](Value *value) { return e.isUniform(value); });
  if (!e.isUniform(chain.root))
    return std::nullopt;

  SmallVector<PointerStep> sharedSteps;
  SmallVector<PointerStep> ownSteps;
  uint64_t reach = 0;
  for (const PointerStep &whole : chain.steps) {
    for (const PointerStep &step : separateUniformTerm(e, whole)) {
      // Small constants differ from register to register, so they join the
      // offset and leave the base to be shared.
      auto *constant = llvm::dyn_cast<llvm::ConstantInt>(step.index);
      bool isDisplacement = constant && !constant->isNegative() &&
                            boundBytes(b, step) <= kLargestConstantBytes;
      if (step.isUniform && !isDisplacement) {
        sharedSteps.push_back(step);
        continue;
      }
      reach += boundBytes(b, step);
      if (reach >= kSmallOffsetLimit)
        return std::nullopt;
      ownSteps.push_back(step);
    }
  }

  Value *base = chain.root;
  for (const PointerStep &step : sharedSteps)
    base = b.CreateGEP(step.type, base, step.index);
  Sum sum = Builder::splitSum(sumBytes(b, ownSteps));
  auto displacement = static_cast<uint32_t>(sum.constant.getZExtValue());
  if (llvm::all_of(ownSteps, std::bind_front(hasNoNegativeTerm, std::ref(b))))
    return BufferAccess{.base = base,
                        .offset = sum.rest,
                        .displacement = displacement,
                        .isNearBase = true};
  return BufferAccess{
      .base = b.CreatePtrAdd(base, b.getInt64(-int64_t{kSmallOffsetLimit})),
      .offset = sum.rest,
      .displacement = displacement + kSmallOffsetLimit};
}

//===----------------------------------------------------------------------===//
// Small buffers
//===----------------------------------------------------------------------===//

namespace {
/// A distance from an argument, modulo 2^32.
struct Distance {
  SmallVector<PointerStep> shared;
  LaneDistance own;
};

/// Splits accesses of `bytes` each to the small buffer of `argument`, which is
/// aligned like them. They start at most 2 GiB - `bytes` below it, and end at
/// most as far above it.
class SmallBufferSplitter {
public:
  SmallBufferSplitter(KernelEmitter &e, Value *argument, unsigned bytes)
      : e(e), b(e.b), argument(argument), bias(kTwoGiB - bytes) {}

  Distance measure(Value *pointer);
  BufferAccess splitAtArgument(const Distance &distance);
  std::optional<SmallVector<BufferAccess, 0>>
  splitInLoop(ArrayRef<Distance> distances, bool isWholeLoad);

private:
  Value *getBase() {
    return b.CreatePtrAdd(argument, b.getInt64(-int64_t{bias}));
  }
  Value *findLowestInWarp(ArrayRef<Value *> offsets);
  RebasedTile rebase(ArrayRef<LaneDistance> distances);
  const RebasedTile *getRebasedTile(ArrayRef<LaneDistance> distances,
                                    bool mayCreate);

  KernelEmitter &e;
  Builder &b;
  Value *argument;
  uint32_t bias;
  llvm::DenseMap<Value *, Value *> rootDistances;
};
} // namespace

Distance SmallBufferSplitter::measure(Value *pointer) {
  PointerChain chain =
      getChain(e, pointer, [&](Value *value) { return value == argument; });
  // A loop or a choice has made the root. Only its low word matters.
  if (chain.root != argument) {
    Value *&bytes = rootDistances[chain.root];
    if (!bytes)
      bytes = b.CreateSub(b.CreatePtrToInt(chain.root, b.getInt32Ty()),
                          b.CreatePtrToInt(argument, b.getInt32Ty()));
    chain.steps.push_back({bytes, b.getInt8Ty(), e.isUniform(chain.root)});
  }
  Distance distance;
  for (PointerStep step : chain.steps) {
    // A constant cannot leave a narrower sum, which wraps around earlier.
    if (b.getBitWidth(step.index->getType()) >= kWordBits ||
        llvm::isa<llvm::ConstantInt>(step.index)) {
      Sum sum = Builder::splitSum(step.index);
      step.index = sum.rest;
      distance.own.constant +=
          sum.constant.sextOrTrunc(kWordBits).getZExtValue() *
          getElementBytes(b, step);
    }
    if (!llvm::PatternMatch::match(step.index, llvm::PatternMatch::m_Zero()))
      (step.isUniform ? distance.shared : distance.own.steps).push_back(step);
  }
  return distance;
}

BufferAccess SmallBufferSplitter::splitAtArgument(const Distance &distance) {
  // The mark keeps LLVM from moving the bias into each lane's sum.
  Value *shared = e.target.markUniform(
      b, b.CreateAdd(sumBytes(b, distance.shared), b.getInt32(bias)));
  return {.base = getBase(),
          .offset = b.CreateAdd(sumBytes(b, distance.own.steps), shared),
          .displacement = distance.own.constant};
}

/// The offsets may wrap around, but are less than 2 GiB apart.
Value *SmallBufferSplitter::findLowestInWarp(ArrayRef<Value *> offsets) {
  auto takeLower = [&](ArrayRef<Value *> first, ArrayRef<Value *> second) {
    return Values{
        b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, first[0], second[0])};
  };
  Value *origin = e.target.readLane(b, offsets.front(), b.getInt32(0));
  Values lowest = {b.getInt32(0)};
  for (Value *offset : offsets)
    lowest = takeLower(lowest, b.CreateSub(offset, origin));
  if (std::optional<Values> all = e.target.reduceWarp(b, lowest, takeLower))
    lowest = *all;
  else
    for (uint32_t bit = 1; bit < e.getWarpSize(); bit *= 2)
      lowest = takeLower(lowest,
                         e.target.readPartner(b, lowest.front(), bit, bit - 1));
  return e.target.markUniform(b, b.CreateAdd(origin, lowest.front()));
}

RebasedTile SmallBufferSplitter::rebase(ArrayRef<LaneDistance> distances) {
  RebasedTile tile;
  tile.distances.assign(distances.begin(), distances.end());
  // An access just above an earlier one shares its register.
  Values registers;
  const LaneDistance *first = nullptr;
  for (const LaneDistance &distance : distances) {
    if (!first || distance.steps != first->steps ||
        distance.constant - first->constant >= kSmallOffsetLimit) {
      first = &distance;
      registers.push_back(
          b.add(sumBytes(b, distance.steps), b.getInt32(distance.constant)));
    }
    tile.offsets.emplace_back(registers.back(),
                              distance.constant - first->constant);
  }
  tile.lowest = findLowestInWarp(registers);
  for (Value *&offset : llvm::make_first_range(tile.offsets))
    offset = b.CreateSub(offset, tile.lowest);
  return tile;
}

/// Looks before the outermost loop that does not change `distances`.
const RebasedTile *
SmallBufferSplitter::getRebasedTile(ArrayRef<LaneDistance> distances,
                                    bool mayCreate) {
  auto *loop = llvm::find_if(e.loops, [&](const LoopEntry &entry) {
    return llvm::all_of(distances, [&](const LaneDistance &distance) {
      return llvm::all_of(distance.steps, [&](const PointerStep &step) {
        return entry.isInvariant(step.index);
      });
    });
  });
  if (loop == e.loops.end())
    return nullptr;
  for (const RebasedTile &tile : loop->tiles)
    if (llvm::equal(tile.distances, distances))
      return &tile;
  if (!mayCreate)
    return nullptr;
  Builder::InsertPointGuard guard(b);
  b.SetInsertPoint(loop->preheader->getTerminator());
  return &loop->tiles.emplace_back(rebase(distances));
}

/// A load that all lanes take part in rebases its tile. Other accesses to that
/// tile use the same offsets, which saves registers.
std::optional<SmallVector<BufferAccess, 0>>
SmallBufferSplitter::splitInLoop(ArrayRef<Distance> distances,
                                 bool isWholeLoad) {
  const Distance &first = distances.front();
  SmallVector<LaneDistance, 0> relative;
  for (const Distance &distance : distances) {
    if (distance.shared != first.shared)
      return std::nullopt;
    relative.push_back(
        {distance.own.steps, distance.own.constant - first.own.constant});
  }
  const RebasedTile *tile = getRebasedTile(relative, isWholeLoad);
  if (!tile)
    return std::nullopt;

  Value *start = nullptr;
  {
    Builder::InsertPointGuard guard(b);
    b.SetInsertPoint(e.loops.back().preheader->getTerminator());
    start = e.target.markUniform(
        b, b.CreateAdd(tile->lowest, b.getInt32(bias + first.own.constant)));
  }
  Value *lowest = b.CreateAdd(sumBytes(b, first.shared), start);
  if (!isWholeLoad)
    lowest = e.target.markUniform(b, lowest);
  SmallVector<BufferAccess, 0> accesses;
  for (auto [offset, displacement] : tile->offsets)
    accesses.push_back(
        {.base = getBase(),
         .offset = isWholeLoad ? offset : b.CreateAdd(offset, lowest),
         .displacement = displacement,
         .scalarOffset = isWholeLoad ? lowest : nullptr});
  return accesses;
}

/// The argument whose small buffer `pointers` are in, if it is aligned to
/// `bytes`; otherwise null.
static Value *findAlignedArgument(KernelEmitter &e, mlir::Value pointers,
                                  unsigned bytes) {
  mlir::Value argument = tt::findSmallBufferArgument(pointers);
  if (!argument)
    return nullptr;
  tt::AxisInfo info = e.axisInfo.lookup(argument);
  bool isAligned = std::max(info.getElementDivisibility(), info.unit) >= bytes;
  return isAligned ? e.getScalar(argument) : nullptr;
}

SmallVector<std::optional<BufferAccess>, 0>
splitAddresses(KernelEmitter &e, mlir::Value pointers,
               ArrayRef<Value *> addresses, ArrayRef<Value *> masks,
               unsigned bytes, bool isLoad) {
  Value *argument = findAlignedArgument(e, pointers, bytes);
  // One access, made once, does not repay the instructions that describe a base
  // of its own.
  if (!argument && addresses.size() == 1 && e.loops.empty())
    return {std::nullopt};

  auto accesses = llvm::map_to_vector<0>(
      addresses, [&](Value *address) { return splitAtSharedBase(e, address); });
  if (!argument ||
      llvm::all_of(accesses, [](auto &access) { return access.has_value(); }))
    return accesses;

  SmallBufferSplitter splitter(e, argument, bytes);
  auto distances = llvm::map_to_vector<0>(
      addresses, [&](Value *address) { return splitter.measure(address); });
  bool isWholeWarp =
      llvm::all_equal(masks) &&
      (masks.front() == e.b.getTrue() || e.isUniform(masks.front()));
  if (auto rebased = splitter.splitInLoop(distances, isLoad && isWholeWarp))
    llvm::copy(*rebased, accesses.begin());
  else
    llvm::transform(distances, accesses.begin(), [&](const Distance &distance) {
      return splitter.splitAtArgument(distance);
    });
  return accesses;
}

} // namespace tilewright::simt
