// Loads and stores of global memory. An access whose address splits into a base
// and a narrow offset uses the target's buffer instructions, which need no
// branch for their mask, and nor do predicated instructions. The rest share one
// branch per distinct mask.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/GlobalAccess.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "conversion/GPUToLLVM/SplitAddresses.h"
#include "dialects/ttg/Analysis/Allocation.h"

#include "llvm/ADT/MapVector.h"

namespace tilewright::simt {

namespace {
/// The instructions of one tt.load or tt.store, sorted by how they are made.
struct AccessPlan {
  SmallVector<std::pair<RegisterGroup, BufferAccess>, 0> buffered;
  SmallVector<std::pair<RegisterGroup, Value *>, 0> predicated;
  llvm::MapVector<Value *, SmallVector<RegisterGroup, 0>> plainByMask;
};
} // namespace

SmallVector<RegisterGroup> groupAccesses(KernelEmitter &e, mlir::Value pointers,
                                         mlir::Value mask, unsigned maxBits) {
  const LinearLayout &layout = e.getLayout(pointers);
  ttg::Bases widest;
  if (layout.getNumRegisters() == 1)
    return groupRegisters(layout.getBases(Input::Register), widest);

  auto pointer =
      mlir::cast<tt::PointerType>(mlir::getElementTypeOrSelf(pointers));
  unsigned bits = e.b.getBitWidth(
      e.b.getStorageType(e.getElementType(pointer.getPointeeType())));
  for (unsigned dim = 0; dim < layout.getRank(); ++dim) {
    auto width = std::min<uint64_t>(
        {static_cast<uint64_t>(e.axisInfo.getAccessWidth(pointers, mask, dim)),
         layout.getRunLength(dim), maxBits / bits});
    ttg::Bases run;
    for (uint32_t step = 1; step < width; step *= 2)
      run.push_back(step << layout.getDimShift(dim));
    if (run.size() > widest.size())
      widest = run;
  }
  return groupRegisters(layout.getBases(Input::Register), widest);
}

/// The mask of each group, in the lanes where `isActive` holds.
static Values getGroupMasks(KernelEmitter &e, mlir::Value mask,
                            ArrayRef<RegisterGroup> groups, Value *isActive) {
  Values masks =
      llvm::map_to_vector<8>(groups, [&](const RegisterGroup &group) {
        return e.getMask(mask, group.front());
      });
  return mapElements(masks, [&](ArrayRef<Value *> own) {
    return e.b.CreateAnd(own[0], isActive);
  });
}

/// A volatile access stays plain. So does a scalar one if it can, because a
/// plain load from a uniform address can use the scalar unit.
template <typename AccessOp>
static AccessPlan planAccesses(KernelEmitter &e, AccessOp op, Value *isActive,
                               llvm::Type *element, bool isVolatile) {
  mlir::Value pointers = op.getPtr();
  bool isTensor = mlir::isa<mlir::RankedTensorType>(pointers.getType());
  bool allowPredicates = !isVolatile && e.target.hasPredicatedAccess();
  bool hasModifier = op.getCache() != tt::CacheModifier::NONE;
  SmallVector<RegisterGroup> groups =
      groupAccesses(e, pointers, op.getMask(), kMaxAccessBits);
  Values masks = getGroupMasks(e, op.getMask(), groups, isActive);
  SmallVector<std::optional<BufferAccess>, 0> accesses(groups.size());
  if (isTensor && !isVolatile && e.target.hasBufferAccess())
    accesses = splitAddresses(
        e, pointers, selectColumn(e.get(pointers), groups, 0), masks,
        groups.front().size() * e.b.getBitWidth(element) / 8,
        /*isLoad=*/std::is_same_v<AccessOp, tt::LoadOp>);

  AccessPlan plan;
  for (auto [group, mask, access] : llvm::zip_equal(groups, masks, accesses)) {
    if (access) {
      access->mask = mask;
      access->isMaskUniform = e.isUniform(mask);
      access->cache = op.getCache();
      plan.buffered.emplace_back(group, *access);
    } else if (allowPredicates &&
               (hasModifier ||
                (isTensor && !llvm::isa<llvm::Constant>(mask)))) {
      plan.predicated.emplace_back(group, mask);
    } else {
      plan.plainByMask[mask].push_back(group);
    }
  }
  return plan;
}

void emit(KernelEmitter &e, tt::LoadOp op) {
  Builder &b = e.b;
  llvm::Type *resultType = e.getElementType(op.getType());
  llvm::Type *element = b.getStorageType(resultType);
  ArrayRef<Value *> pointers = e.get(op.getPtr());
  // The lanes without a load keep these values.
  Values results(pointers.size(), llvm::Constant::getNullValue(element));
  if (op.getOther())
    results = b.toStorage(e.get(op.getOther()));
  auto packOthers = [&](const RegisterGroup &group) {
    return b.pack(selectRegisters(results, group));
  };
  auto setResults = [&](const RegisterGroup &group, Value *packed) {
    for (auto [reg, value] : llvm::zip_equal(group, b.unpack(packed, element)))
      results[reg] = value;
  };

  bool isVolatile =
      op.getIsVolatile() || op.getCache() == tt::CacheModifier::CV;
  AccessPlan plan = planAccesses(e, op, b.getTrue(), element, isVolatile);

  for (const auto &[group, access] : plan.buffered) {
    Value *other = packOthers(group);
    Value *loaded = e.target.loadBuffer(b, access, other->getType());
    auto *constant = llvm::dyn_cast<llvm::Constant>(other);
    bool isZero = constant && constant->isNullValue();
    setResults(group,
               isZero ? loaded : b.CreateSelect(access.mask, loaded, other));
  }
  for (const auto &[group, mask] : plan.predicated)
    setResults(group, e.target.loadIf(b, mask, pointers[group.front()],
                                      packOthers(group), op.getCache()));
  for (const auto &[mask, groups] : plan.plainByMask) {
    Values others = llvm::map_to_vector<8>(groups, packOthers);
    llvm::Type *type = others.front()->getType();
    Values loaded = b.runIf(mask, others, [&] {
      return llvm::map_to_vector<8>(groups, [&](const RegisterGroup &group) {
        return loadGlobal(b, e.target, type, pointers[group.front()],
                          op.getCache(), isVolatile);
      });
    });
    for (auto [group, packed] : llvm::zip_equal(groups, loaded))
      setResults(group, packed);
  }
  if (ttg::getSharedRange(op))
    results = shareWithCopies(e, op, results);
  e.set(op.getResult(), b.fromStorage(results, resultType));
}

void emit(KernelEmitter &e, tt::StoreOp op) {
  Builder &b = e.b;
  ArrayRef<Value *> pointers = e.get(op.getPtr());
  Values values = b.toStorage(e.get(op.getValue()));
  AccessPlan plan =
      planAccesses(e, op, e.isOwner(e.getLayout(op.getPtr())),
                   values.front()->getType(), /*isVolatile=*/false);

  for (const auto &[group, access] : plan.buffered)
    e.target.storeBuffer(b, access, b.pack(selectRegisters(values, group)));
  for (const auto &[group, mask] : plan.predicated)
    e.target.storeIf(b, mask, pointers[group.front()],
                     b.pack(selectRegisters(values, group)), op.getCache());
  for (const auto &[mask, groups] : plan.plainByMask)
    b.runIf(mask, [&] {
      for (const RegisterGroup &group : groups)
        storeGlobal(b, e.target, b.pack(selectRegisters(values, group)),
                    pointers[group.front()], op.getCache());
    });
}

} // namespace tilewright::simt
