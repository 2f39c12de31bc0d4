#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_LOWERPOINTERS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// Gives every value that holds pointers the type of addresses.
void retypePointers(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](tt::PointerType type) { return IndexType::get(type.getContext()); });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void replaceWithFunc(tt::FuncOp kernel) {
  Builder builder(kernel);
  auto function =
      func::FuncOp::create(builder, kernel.getName(), kernel.getFunctionType());
  function.getBody().takeBody(kernel.getBody());
  kernel.erase();
  Operation *exit = function.front().getTerminator();
  builder.setInsertionPoint(exit);
  func::ReturnOp::create(builder);
  exit->erase();
}

/// The size of what each `tt.addptr` pointed to before it was retyped.
using PointeeBytes = DenseMap<Operation *, int64_t>;

/// Lowers an operation whose pointers have already become addresses.
void lowerOnAddresses(Operation *op, const PointeeBytes &pointeeBytes) {
  Builder builder(op);
  auto replace = [&](Value value) {
    op->getResult(0).replaceAllUsesWith(value);
    op->erase();
  };
  auto maskOrTrue = [&](Value mask) {
    return mask ? mask : builder.boolean(true);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](tt::AddPtrOp) {
        Value offset = builder.toIndex(op->getOperand(1));
        replace(builder.add(op->getOperand(0),
                            builder.mul(offset, pointeeBytes.lookup(op))));
      })
      .Case<tt::PtrToIntOp, tt::IntToPtrOp>([&](Operation *) {
        replace(
            builder.castInteger(op->getOperand(0), op->getResultTypes()[0]));
      })
      .Case([&](tt::BitcastOp) {
        Value source = op->getOperand(0);
        Type type = op->getResultTypes()[0];
        replace(type == source.getType()
                    ? source
                    : arith::BitcastOp::create(builder, type, source));
      })
      .Case([&](tt::LoadOp load) {
        Type type = op->getResultTypes()[0];
        Value mask = maskOrTrue(load.getMask());
        Value other = load.getOther() ? load.getOther() : builder.zero(type);
        // `.cv` fetches again each time, so a loop may wait on such a load.
        bool isVolatile =
            load.getIsVolatile() || load.getCache() == tt::CacheModifier::CV;
        replace(LoadOp::create(builder, type, op->getOperand(0), mask, other,
                               isVolatile));
      })
      .Case([&](tt::StoreOp store) {
        StoreOp::create(builder, op->getOperand(1), op->getOperand(0),
                        maskOrTrue(store.getMask()));
        op->erase();
      })
      .Case<tt::AtomicOpInterface>([&](Operation *) {
        Value bits =
            builder.castInteger(op->getOperand(0), builder.getI64Type());
        auto type = tt::PointerType::get(op->getResultTypes()[0]);
        op->setOperand(0, tt::IntToPtrOp::create(builder, type, bits));
      })
      // Hints and barriers mean nothing to a program that runs as one thread.
      .Case<LLVM::AssumeOp, mlir::gpu::BarrierOp>(
          [&](Operation *) { op->erase(); })
      .Case<tt::FuncOp>(replaceWithFunc);
}

struct LowerPointers : impl::LowerPointersBase<LowerPointers> {
  void runOnOperation() override {
    PointeeBytes pointeeBytes;
    getOperation().walk([&](tt::AddPtrOp op) {
      pointeeBytes[op] =
          tt::getElementByteWidth(tt::getPointeeType(op.getType()));
    });
    retypePointers(getOperation());
    getOperation().walk(
        [&](Operation *op) { lowerOnAddresses(op, pointeeBytes); });
  }
};

} // namespace
} // namespace tilewright::cpu
