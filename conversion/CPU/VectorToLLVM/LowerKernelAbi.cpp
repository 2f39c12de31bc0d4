#include "conversion/CPU/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"
#include "runtime/KernelAbi.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_LOWERKERNELABI
#include "conversion/CPU/Passes.h.inc"

namespace {

class KernelLowering {
public:
  explicit KernelLowering(func::FuncOp kernel)
      : kernel(kernel), symbols(kernel->getParentOp()), builder(kernel),
        pointerType(builder.getType<LLVM::LLVMPointerType>()),
        voidType(builder.getType<LLVM::LLVMVoidType>()) {}

  void run();

private:
  Value int32(int64_t value) {
    return LLVM::ConstantOp::create(builder, builder.getI32Type(), value);
  }
  Value loadField(Type type, Value record, size_t offset);
  Value loadArgument(Type type, size_t number);
  Value loadGridField(size_t offset, tt::ProgramIDDim axis) {
    return loadField(builder.getI32Type(), program,
                     offset + static_cast<size_t>(axis) * sizeof(int32_t));
  }
  /// MLIR's line tables crash on a call site that is outside every function.
  Location getSymbolLoc() { return builder.getUnknownLoc(); }
  Value createString(StringRef text);
  LLVM::LLVMFuncOp callRuntime(StringRef name, Values arguments,
                               std::optional<ValueRange> variadic = {});
  void createEntry();
  void createDescriptor();
  void lowerAssert(tt::AssertOp op);
  bool mayAssert(func::FuncOp function);
  void passProgramToAsserts();
  void lower(Operation *op);

  func::FuncOp kernel;
  SymbolTable symbols;
  Builder builder;
  Type pointerType;
  Type voidType;
  LLVM::LLVMFuncOp entry;
  Value scratch;
  Value program;
};

Value KernelLowering::loadField(Type type, Value record, size_t offset) {
  Value field =
      LLVM::GEPOp::create(builder, pointerType, builder.getI8Type(), record,
                          ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(offset)});
  auto load = LLVM::LoadOp::create(builder, type, field, getElementBytes(type));
  load.setInvariant(true);
  return load;
}

Value KernelLowering::loadArgument(Type type, size_t number) {
  // On a little-endian machine a value's bits come first in its slot.
  Value slot = loadField(builder.getIntegerType(8 * getElementBytes(type)),
                         entry.getArgument(0), number * sizeof(uint64_t));
  if (type.isIntOrIndex())
    return builder.castInteger(slot, type);
  return arith::BitcastOp::create(builder, type, slot);
}

Value KernelLowering::createString(StringRef text) {
  OpBuilder detached(builder.getContext());
  auto global = LLVM::GlobalOp::create(
      detached, getSymbolLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), text.size() + 1),
      /*isConstant=*/true, LLVM::Linkage::Private, ".text.literal",
      builder.getStringAttr(text.str() + '\0'));
  symbols.insert(global);
  return LLVM::AddressOfOp::create(builder, global);
}

/// The first call declares the function, with the types of its `arguments`.
LLVM::LLVMFuncOp
KernelLowering::callRuntime(StringRef name, Values arguments,
                            std::optional<ValueRange> variadic) {
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!function) {
    SmallVector<Type> parameters(ValueRange(arguments).getTypes());
    auto type =
        LLVM::LLVMFunctionType::get(voidType, parameters, variadic.has_value());
    OpBuilder detached(builder.getContext());
    function = LLVM::LLVMFuncOp::create(detached, getSymbolLoc(), name, type);
    symbols.insert(function);
  }
  llvm::append_range(arguments, variadic.value_or(ValueRange()));
  LLVM::CallOp::create(builder, function, arguments);
  return function;
}

/// The suffix sets it apart from every function that the code may call.
std::string getEntryName(StringRef kernel) {
  std::string name = (kernel + ".entry").str();
  // LLVM would take this for an intrinsic. The escape is no part of the symbol.
  if (name.starts_with("llvm."))
    return '\1' + name;
  return name;
}

/// The entry point takes over the kernel's body.
void KernelLowering::createEntry() {
  auto type = LLVM::LLVMFunctionType::get(
      voidType, {pointerType, pointerType, pointerType});
  entry = LLVM::LLVMFuncOp::create(builder, getEntryName(kernel.getName()),
                                   type, LLVM::Linkage::Internal);
  entry.setNoUnwind(true);
  Block *body = entry.addEntryBlock(builder);
  builder.setInsertionPointToStart(body);
  program = entry.getArgument(2);
  scratch = builder.toIndex(LLVM::PtrToIntOp::create(
      builder, builder.getI64Type(), entry.getArgument(1)));
  for (BlockArgument argument : kernel.getArguments())
    argument.replaceAllUsesWith(
        loadArgument(argument.getType(), argument.getArgNumber()));

  kernel.front().getTerminator()->erase();
  body->getOperations().splice(body->end(), kernel.front().getOperations());
  builder.setInsertionPointToEnd(body);
  LLVM::ReturnOp::create(builder, ValueRange());
}

void KernelLowering::createDescriptor() {
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), {builder.getI32Type(), builder.getI32Type(),
                             builder.getI64Type(), pointerType});
  builder.setInsertionPoint(kernel);
  builder.setLoc(getSymbolLoc());
  auto descriptor = LLVM::GlobalOp::create(
      builder, type, /*isConstant=*/true, LLVM::Linkage::External,
      (TW_KERNEL_SYMBOL_PREFIX + kernel.getName()).str(), Attribute(),
      alignof(TwKernel));
  builder.createBlock(&descriptor.getInitializerRegion());

  auto bytes = kernel->getAttrOfType<IntegerAttr>(kScratchBytesAttribute);
  Value fields[] = {int32(TwAbiVersion), int32(kernel.getNumArguments()),
                    LLVM::ConstantOp::create(builder, builder.getI64Type(),
                                             bytes ? bytes.getInt() : 0),
                    LLVM::AddressOfOp::create(builder, entry)};
  Value record = LLVM::PoisonOp::create(builder, type);
  for (auto [position, field] : llvm::enumerate(fields))
    record = LLVM::InsertValueOp::create(
        builder, record, field, ArrayRef{static_cast<int64_t>(position)});
  LLVM::ReturnOp::create(builder, record);
}

void KernelLowering::lowerAssert(tt::AssertOp op) {
  auto place = op.getLoc()->findInstanceOf<FileLineColLoc>();
  if (!place)
    place = FileLineColLoc::get(builder.getStringAttr(""), 0, 0);

  Value isViolated = builder.equal(op.getCondition(), builder.boolean(false));
  builder.when(isViolated, [&] {
    LLVM::LLVMFuncOp fail = callRuntime(
        "twAssertFail", {program, createString(op.getMessage()),
                         createString(place.getFilename()),
                         int32(place.getLine()), int32(place.getColumn())});
    fail.setPassthroughAttr(builder.getStrArrayAttr({"noreturn", "cold"}));
  });
}

bool KernelLowering::mayAssert(func::FuncOp function) {
  return tt::anyOp(function, [&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    return isa<tt::AssertOp>(op) ||
           (call && mayAssert(symbols.lookup<func::FuncOp>(call.getCallee())));
  });
}

/// A microkernel may assert in a product's function, which then needs the
/// program as one more argument. So does each function on the way there.
void KernelLowering::passProgramToAsserts() {
  auto functions = entry->getParentOfType<ModuleOp>().getOps<func::FuncOp>();
  SetVector<func::FuncOp> callees;
  for (func::FuncOp function : functions)
    if (function.isPrivate() && mayAssert(function))
      callees.insert(function);
  auto passOn = [&](func::CallOp call) {
    if (callees.contains(symbols.lookup<func::FuncOp>(call.getCallee())))
      call.getOperandsMutable().append(program);
  };
  entry.walk(passOn);
  for (func::FuncOp callee : callees) {
    program = callee.front().addArgument(pointerType, callee.getLoc());
    callee.setType(
        builder.getFunctionType(callee.front().getArgumentTypes(), {}));
    callee.walk(passOn);
    callee.walk([&](tt::AssertOp op) { lower(op); });
  }
}

/// Whether `loop` may be waiting for another program to change memory.
bool mayWait(scf::WhileOp loop) {
  // The loop that retries an atomic update starts from an atomic load.
  for (Value start : loop.getInits())
    if (auto guess = start.getDefiningOp<LLVM::LoadOp>();
        guess && guess.getOrdering() != LLVM::AtomicOrdering::not_atomic)
      return false;
  return tt::anyOp(loop, [](Operation *op) {
    auto load = dyn_cast<LoadOp>(op);
    return isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op) ||
           (load && load.getIsVolatile());
  });
}

void KernelLowering::lower(Operation *op) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  auto replace = [&](Value value) {
    op->getResult(0).replaceAllUsesWith(value);
    op->erase();
  };
  TypeSwitch<Operation *>(op)
      .Case([&](tt::GetProgramIdOp op) {
        replace(loadGridField(offsetof(TwProgram, id), op.getAxis()));
      })
      .Case([&](tt::GetNumProgramsOp op) {
        replace(loadGridField(offsetof(TwProgram, count), op.getAxis()));
      })
      .Case([&](ScratchOp op) {
        replace(
            builder.add(scratch, builder.index(op.getOffsetAttr().getInt())));
      })
      .Case([&](PrintOp op) {
        Value format = createString(op.getFormat());
        Value count = int32(std::ssize(op.getValues()));
        callRuntime("twPrint", {program, format, count}, op.getValues());
        op.erase();
      })
      .Case([&](tt::AssertOp op) {
        lowerAssert(op);
        op.erase();
      })
      .Case([&](scf::WhileOp loop) {
        builder.setInsertionPoint(loop.getYieldOp());
        if (mayWait(loop))
          callRuntime("twPause", {program});
      });
}

void KernelLowering::run() {
  // The kernel may have the name of a runtime function that it calls.
  symbols.remove(kernel);
  createEntry();
  createDescriptor();
  entry.walk([&](Operation *op) { lower(op); });
  passProgramToAsserts();
  kernel.erase();
}

struct LowerKernelAbi : impl::LowerKernelAbiBase<LowerKernelAbi> {
  void runOnOperation() override {
    WalkResult unplanned = getOperation().walk([](ScratchOp op) -> WalkResult {
      if (op.getOffset())
        return success();
      return op.emitOpError("needs an offset from cpu-plan-scratch");
    });
    if (unplanned.wasInterrupted())
      return signalPassFailure();
    for (func::FuncOp kernel :
         llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (kernel.isPublic())
        KernelLowering(kernel).run();
  }
};

} // namespace
} // namespace tilewright::cpu
