// tt.print and tt.assert write records to the log that the runtime reads.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/tt/IR/PrintFormat.h"

namespace tilewright::simt {

static MessageSite describeSite(mlir::Operation *op, llvm::StringRef text) {
  MessageSite site;
  site.text = text;
  if (auto position = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>()) {
    site.file = position.getFilename().getValue();
    site.line = position.getLine();
    site.column = position.getColumn();
  }
  return site;
}

/// Counts one more print, and returns how many came before. A failed assertion
/// is the last thing that a program does.
static Value *takeSequenceNumber(KernelEmitter &e, bool isAssertion) {
  Builder &b = e.b;
  if (isAssertion)
    return b.getInt32(UINT32_MAX);
  if (!e.messageCounter)
    e.messageCounter = b.createVariable(b.getInt32Ty(), b.getInt32(0));
  Value *number = b.CreateLoad(b.getInt32Ty(), e.messageCounter);
  b.CreateStore(b.CreateAdd(number, b.getInt32(1)), e.messageCounter);
  return number;
}

static void storeRecord(KernelEmitter &e, Value *log, Value *slot,
                        Value *sequence, Value *element, Value *value) {
  Builder &b = e.b;
  Values words = {b.getInt32(e.messageSites.size()), sequence, element};
  for (unsigned axis = 0; axis < 3; ++axis)
    words.push_back(e.target.getProgramId(b, axis));
  llvm::append_range(words, b.toWords(value));

  Value *record = b.buildVector(words);
  Value *records = b.CreatePtrAdd(log, b.getInt32(sizeof(MessageLogHeader)));
  b.CreateAlignedStore(record, b.CreateGEP(record->getType(), records, slot),
                       llvm::Align(alignof(MessageLogHeader)));
}

/// The lanes where `isActive` holds write one record for each of `values`.
static void writeRecords(KernelEmitter &e, MessageSite site, Value *isActive,
                         ArrayRef<Value *> elements, ArrayRef<Value *> values) {
  Builder &b = e.b;
  Value *sequence = takeSequenceNumber(e, site.isAssertion);
  e.messageSites.push_back(std::move(site));
  Value *log = e.target.getMessageLog(*b.GetInsertBlock()->getParent());
  b.runIf(b.CreateAnd(isActive, b.CreateIsNotNull(log)), [&] {
    Value *capacity = b.CreateLoad(
        b.getInt32Ty(),
        b.CreatePtrAdd(log, b.getInt32(offsetof(MessageLogHeader, capacity))));
    Value *first = b.CreateAtomicRMW(
        llvm::AtomicRMWInst::Add, log, b.getInt32(values.size()),
        llvm::MaybeAlign(), llvm::AtomicOrdering::Monotonic,
        e.target.getScope(b, tt::MemSyncScope::GPU));
    for (size_t reg = 0; reg < values.size(); ++reg) {
      Value *slot = b.CreateAdd(first, b.getInt32(reg));
      b.runIf(b.CreateICmpULT(slot, capacity), [&] {
        storeRecord(e, log, slot, sequence, elements[reg], values[reg]);
      });
    }
  });
}

static Values widenForPrint(KernelEmitter &e, tt::PrintOp op, unsigned index) {
  Builder &b = e.b;
  mlir::Value operand = op.getArgs()[index];
  tt::PrintedAs form = tt::getPrintedAs(op, index);
  Values values(e.get(operand));
  if (form == tt::PrintedAs::Double)
    values = convertFloats(e, values, mlir::getElementTypeOrSelf(operand),
                           mlir::Float64Type::get(op.getContext()));
  return mapElements(values, [&](ArrayRef<Value *> x) {
    Value *bits = b.CreateBitOrPointerCast(
        x[0], b.getIntNTy(b.getBitWidth(x[0]->getType())));
    return b.CreateIntCast(bits, b.getInt64Ty(), form == tt::PrintedAs::Signed);
  });
}

void emit(KernelEmitter &e, tt::PrintOp op) {
  Builder &b = e.b;
  if (op.getArgs().empty())
    writeRecords(e, describeSite(op, tt::getPrintFormat(op, 0)),
                 b.CreateIsNull(e.getThreadId()), {b.getInt32(0)},
                 {b.getInt64(0)});
  for (auto [index, operand] : llvm::enumerate(op.getArgs())) {
    MessageSite site = describeSite(op, tt::getPrintFormat(op, index));
    if (auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(operand.getType()))
      site.shape = tensor.getShape();
    const LinearLayout &layout = e.getLayout(operand);
    writeRecords(e, site, e.isOwner(layout), e.getElements(layout),
                 widenForPrint(e, op, index));
  }
}

void emit(KernelEmitter &e, tt::AssertOp op) {
  Builder &b = e.b;
  ArrayRef<Value *> conditions = e.get(op.getCondition());
  b.runIf(b.CreateNot(b.CreateAnd(conditions)), [&] {
    MessageSite site = describeSite(op, op.getMessage());
    site.isAssertion = true;
    e.target.reportToDriver(b, site);
    writeRecords(e, site, b.getTrue(), {b.getInt32(0)}, {b.getInt64(0)});
    // The record must reach the host before the trap ends the launch.
    b.CreateFence(llvm::AtomicOrdering::Release);
    b.CreateIntrinsic(llvm::Intrinsic::trap, {});
  });
}

} // namespace tilewright::simt
