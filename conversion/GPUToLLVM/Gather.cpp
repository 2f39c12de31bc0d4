// The source of a gather is laid out row-major in shared memory, where any lane
// can fetch any element.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"

namespace tilewright::simt {

/// The element of the source that each register of the result asks for.
static Values getGatheredElements(KernelEmitter &e, tt::GatherOp op) {
  Builder &b = e.b;
  const LinearLayout &source = e.getLayout(op.getSrc());
  unsigned axis = op.getAxis();
  const LinearLayout &result = e.getLayout(op.getResult());
  auto dropAxis = [&](uint32_t element) {
    SmallVector<int64_t> coordinates = result.getCoordinates(element);
    coordinates[axis] = 0;
    return source.getElement(coordinates);
  };
  Value *first = b.combineBases(
      llvm::map_to_vector<8>(ttg::getThreadBases(result), dropAxis),
      e.getThreadId());

  Values elements;
  for (auto [reg, index] : llvm::enumerate(e.get(op.getIndices()))) {
    // An index out of range wraps around, and so stays in our scratch memory.
    Value *along =
        b.CreateAnd(b.CreateShl(b.CreateZExtOrTrunc(index, b.getInt32Ty()),
                                source.getDimShift(axis)),
                    source.getDimMask(axis));
    elements.push_back(
        b.add(b.add(first, along),
              b.getInt32(dropAxis(result.apply(Input::Register, reg)))));
  }
  return elements;
}

void emit(KernelEmitter &e, tt::GatherOp op) {
  Builder &b = e.b;
  llvm::Type *type = e.getElementType(op.getType());
  llvm::Type *stored = b.getStorageType(type);
  const LinearLayout &source = e.getLayout(op.getSrc());
  Rounds rounds(e, op, source, source, b.getBitWidth(stored));
  Values elements = getGatheredElements(e, op);

  Values results(elements.size());
  for (unsigned round = 0; round < rounds.size(); ++round) {
    rounds.store(round, source, rounds.shrink(source), e.get(op.getSrc()));
    for (auto [result, element] : llvm::zip_equal(results, elements)) {
      Value *loaded = b.CreateLoad(
          stored, b.CreateInBoundsGEP(stored, e.getSharedMemory(op),
                                      rounds.shrink(element)));
      result = result ? b.CreateSelect(rounds.isInRound(element, round), loaded,
                                       result)
                      : loaded;
    }
  }
  e.set(op.getResult(), b.fromStorage(results, type));
}

} // namespace tilewright::simt
