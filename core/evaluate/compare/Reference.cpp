#include "core/evaluate/compare/Reference.h"

#include "core/compile/driver/IRInput.h"
#include "dialects/tt/IR/Walk.h"

using namespace llvm;

namespace tilewright {

/// In the interpreter's units. A 256 x 256 x 256 product stays whole.
constexpr double kSampleWork = 16e6;

/// The largest grid of at most `programs` that starts as `grid` does.
static Grid takePrograms(Grid grid, double programs) {
  for (uint32_t &count : grid) {
    count =
        static_cast<uint32_t>(std::min<double>(count, std::max(programs, 1.0)));
    programs /= std::max(count, 1U);
  }
  return grid;
}

FailureOr<MLIRModule> buildTritonIR(const Target &target,
                                    const SourceKernel &source) {
  FailureOr<CompiledKernel> kernel =
      compile(target, {.lastStage = "ttir"}, source.clone());
  if (failed(kernel))
    return failure();
  return std::get<MLIRModule>(std::move(kernel->artifact));
}

bool pinGridSize(mlir::ModuleOp module, Grid grid) {
  bool isUsed = false;
  module.walk([&](tt::GetNumProgramsOp op) {
    mlir::IRRewriter(op).replaceOpWithNewOp<mlir::arith::ConstantIntOp>(
        op, op.getType(), grid[op.getAxisAsInt()]);
    isUsed = true;
  });
  return isUsed;
}

Allowance getTargetAllowance(const CompileOptions &options) {
  return {.coversTargets = true,
          .flushesDenormals = options.get(kAllowFlushDenorm)};
}

std::string describeComputation(mlir::ModuleOp ttir, Grid grid) {
  std::string text = formatv("{0} {1} {2}\n", grid[0], grid[1], grid[2]);
  raw_string_ostream os(text);
  ttir->print(os, mlir::OpPrintingFlags().assumeVerified());
  return text;
}

static void widenToFp32(mlir::Value value) {
  mlir::Type fp32 = mlir::Float32Type::get(value.getContext());
  auto tensor = dyn_cast<mlir::RankedTensorType>(value.getType());
  value.setType(tensor ? mlir::Type(tensor.clone(fp32)) : fp32);
}

/// Runs a 16-bit `sum` or `cumsum` in fp32. Its own rounding depends on the
/// tile, and could hide a few dropped terms in a hundred.
static void widenSum(mlir::Operation *op) {
  if (!isa<tt::CombinerOpInterface>(op) || op->getNumOperands() != 1)
    return;
  mlir::Block &body = op->getRegion(0).front();
  auto add = dyn_cast<mlir::arith::AddFOp>(body.front());
  if (!add || add->getNextNode() != &body.back() ||
      body.back().getOperand(0) != add.getResult() ||
      add.getType().getIntOrFloatBitWidth() != 16 ||
      !equal(add->getOperands(), body.getArguments()))
    return;

  mlir::ImplicitLocOpBuilder builder(op->getLoc(), op);
  mlir::Value terms = op->getOperand(0);
  mlir::Value sum = op->getResult(0);
  op->setOperand(0,
                 mlir::arith::ExtFOp::create(builder, terms.getType(), terms));
  builder.setInsertionPointAfter(op);
  auto rounded = mlir::arith::TruncFOp::create(builder, sum.getType(), sum);
  sum.replaceAllUsesExcept(rounded, rounded);
  for_each(body.getArguments(), widenToFp32);
  for (mlir::Value value : {op->getOperand(0), add.getResult(), sum})
    widenToFp32(value);
}

static Reference makeEmptyReference(const KernelCall &call,
                                    std::optional<uint32_t> sampleSize) {
  Reference reference{
      .result = call, .wholeGrid = call.grid, .hasResults = false};
  reference.bounds.buffers.resize(call.buffers.size());
  if (sampleSize)
    reference.result.grid = takePrograms(call.grid, *sampleSize);
  return reference;
}

Expected<Reference> makeReference(mlir::ModuleOp ttir, const KernelCall &call,
                                  Allowance allowance,
                                  std::optional<uint32_t> sampleSize) {
  if (tt::containsOp<tt::ElementwiseInlineAsmOp>(ttir))
    return makeEmptyReference(call, sampleSize);
  MLIRModule pinned = ttir.clone();
  pinGridSize(*pinned, call.grid);
  if (!allowance.coversTargets)
    pinned->walk(widenSum);
  Reference reference{.wholeGrid = call.grid};
  auto interpretPrograms = [&](Grid grid) {
    reference.result = call;
    reference.result.grid = grid;
    return interpretWithBounds(getKernel(*pinned), reference.result, allowance)
        .moveInto(reference.bounds);
  };

  if (Error error = interpretPrograms(sampleSize ? takePrograms(call.grid, 1)
                                                 : call.grid))
    return error;
  double affordable =
      kSampleWork / static_cast<double>(reference.bounds.work + 1);
  Grid sample = call.grid;
  if (sampleSize && affordable < countPrograms(call.grid))
    sample = takePrograms(call.grid, std::min<double>(affordable, *sampleSize));
  if (sample != reference.result.grid)
    if (Error error = interpretPrograms(sample))
      return error;
  return reference;
}

Expected<const Reference &>
ReferenceStore::get(mlir::ModuleOp ttir, const KernelCall &call,
                    Allowance allowance, std::optional<uint32_t> sampleSize) {
  std::string key = formatv("{0} {1} {2} {3}", allowance.coversTargets,
                            allowance.flushesDenormals, sampleSize.value_or(0),
                            describeComputation(ttir, call.grid));
  std::scoped_lock lock(mutex);
  return entries[key].get(
      [&] { return makeReference(ttir, call, allowance, sampleSize); });
}

} // namespace tilewright
