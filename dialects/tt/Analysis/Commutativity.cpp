#include "dialects/tt/Analysis/Commutativity.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tilewright::tt {

static bool hasPlainlyCommutativeResult(Block &combiner, unsigned index) {
  unsigned count = combiner.getNumArguments() / 2;
  Operation *op = combiner.getTerminator()->getOperand(index).getDefiningOp();
  return op && op->hasTrait<OpTrait::IsCommutative>() &&
         op->getNumOperands() == 2 &&
         llvm::is_contained(op->getOperands(), combiner.getArgument(index)) &&
         llvm::is_contained(op->getOperands(),
                            combiner.getArgument(count + index));
}

bool isPlainlyCommutative(Block &combiner) {
  return llvm::all_of(
      llvm::seq(combiner.getNumArguments() / 2),
      std::bind_front(hasPlainlyCommutativeResult, std::ref(combiner)));
}

namespace {
/// A stand-in for a value in a combiner. Two numbers can compare in no way that
/// two of 0, 1 and -1 cannot; for floats, -1 stands for NaN.
struct Sample {
  /// The operand of the reduction that it came from, or `kTruth`.
  int operand;
  int value;

  static constexpr int kTruth = -1;
  bool operator==(const Sample &) const = default;
};
} // namespace

static APFloat getFloatSample(Sample sample) {
  return APFloat(sample.value < 0 ? NAN : static_cast<float>(sample.value));
}

static APInt getIntegerSample(Sample sample) {
  return {8, static_cast<uint64_t>(sample.value), /*isSigned=*/true};
}

/// Gives nothing if the result may depend on more than samples can show.
static std::optional<Sample> applyToSamples(Operation *op, ArrayRef<Sample> x) {
  if (isa<arith::SelectOp>(op) && x[0].operand == Sample::kTruth)
    return x[0].value != 0 ? x[1] : x[2];
  if (x.size() != 2 || x[0].operand != x[1].operand)
    return std::nullopt;
  auto truth = [](bool holds) { return Sample{Sample::kTruth, holds ? 1 : 0}; };
  TypeSwitch<Operation *, std::optional<Sample>> cases(op);
  if (x[0].operand == Sample::kTruth)
    return cases
        .Case([&](arith::AndIOp) { return truth(x[0].value && x[1].value); })
        .Case([&](arith::OrIOp) { return truth(x[0].value || x[1].value); })
        .Case([&](arith::XOrIOp) { return truth(x[0].value != x[1].value); })
        .Default(std::nullopt);
  return cases
      .Case([&](arith::CmpIOp compare) {
        return truth(arith::applyCmpPredicate(compare.getPredicate(),
                                              getIntegerSample(x[0]),
                                              getIntegerSample(x[1])));
      })
      .Case([&](arith::CmpFOp compare) {
        return truth(arith::applyCmpPredicate(compare.getPredicate(),
                                              getFloatSample(x[0]),
                                              getFloatSample(x[1])));
      })
      .Default(std::nullopt);
}

using Samples = llvm::SmallDenseMap<Value, Sample, 16>;

static Samples runOnSamples(Block &combiner, ArrayRef<Sample> arguments) {
  Samples known;
  for (auto [argument, sample] :
       llvm::zip_equal(combiner.getArguments(), arguments))
    known[argument] = sample;
  for (Operation &op : combiner.without_terminator()) {
    SmallVector<Sample> operands;
    for (Value operand : op.getOperands()) {
      if (known.contains(operand))
        operands.push_back(known.at(operand));
      else if (operand.getType().isInteger(1) && matchPattern(operand, m_One()))
        operands.push_back({Sample::kTruth, 1});
    }
    if (operands.size() == op.getNumOperands())
      if (std::optional<Sample> result = applyToSamples(&op, operands))
        known[op.getResult(0)] = *result;
  }
  return known;
}

static bool commutesOnSamples(Block &combiner, SmallVector<Sample> arguments) {
  unsigned count = arguments.size() / 2;
  Samples straight = runOnSamples(combiner, arguments);
  std::ranges::rotate(arguments, arguments.begin() + count);
  Samples swapped = runOnSamples(combiner, arguments);
  return llvm::all_of(llvm::seq(count), [&](unsigned index) {
    Value result = combiner.getTerminator()->getOperand(index);
    return hasPlainlyCommutativeResult(combiner, index) ||
           (straight.contains(result) && swapped.contains(result) &&
            straight.at(result) == swapped.at(result));
  });
}

/// One that takes no care of NaN is not even associative for it.
static bool testsForNaN(Block &combiner) {
  return llvm::any_of(combiner.getOps<arith::CmpFOp>(), [](arith::CmpFOp op) {
    return op.getLhs() == op.getRhs() ||
           op.getPredicate() == arith::CmpFPredicate::UNO ||
           op.getPredicate() == arith::CmpFPredicate::ORD;
  });
}

bool isCommutative(Block &combiner) {
  constexpr unsigned kMostSampledOperands = 3;
  if (isPlainlyCommutative(combiner))
    return true;
  unsigned count = combiner.getNumArguments() / 2;
  if (count > kMostSampledOperands)
    return false;
  SmallVector<SmallVector<Sample>, 1> cases(1);
  for (BlockArgument argument : combiner.getArguments()) {
    bool skipsNaN =
        isa<FloatType>(argument.getType()) && !testsForNaN(combiner);
    auto operand = static_cast<int>(argument.getArgNumber() % count);
    for (const auto &shorter : std::exchange(cases, {}))
      for (int value = skipsNaN ? 0 : -1; value <= 1; ++value)
        cases.emplace_back(shorter).push_back({operand, value});
  }
  return llvm::all_of(cases,
                      std::bind_front(commutesOnSamples, std::ref(combiner)));
}

} // namespace tilewright::tt
