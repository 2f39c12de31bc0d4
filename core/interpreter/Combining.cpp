// Reductions, scans and histograms. Independent combinations go to the
// combiner together, as lanes.

#include "core/interpreter/Operations.h"

using namespace mlir;

namespace tilewright::interpreter {

/// Appends the element at `position` of each line.
static void appendPosition(Tile &lanes, const Tile &tile, const AxisView &view,
                           int64_t position) {
  for (int64_t line = 0; line < view.getLineCount(); ++line)
    lanes.push_back(tile[view.getIndex(line, position)]);
}

/// Every other row of `width` elements, starting with row `first`.
static Tile takeAlternateRows(ArrayRef<uint64_t> rows, size_t width,
                              size_t first) {
  Tile taken;
  for (size_t at = first * width; at < rows.size(); at += 2 * width)
    llvm::append_range(taken, rows.slice(at, width));
  return taken;
}

llvm::Expected<Tiles> evaluateReduce(tt::ReduceOp op, TileRefs operands,
                                     Combiner combine) {
  AxisView view(tt::getShape(op.getSrcs().front().getType()), op.getAxis());
  // Each has one row for each position, with one lane for each line.
  Tiles partial(operands.size());
  for (auto [rows, operand] : llvm::zip(partial, operands))
    for (int64_t position = 0; position < view.length; ++position)
      appendPosition(rows, *operand, view, position);

  // A tree of neighbours keeps the order, and loses least to rounding.
  for (int64_t length = view.length; length > 1; length /= 2) {
    Tiles arguments;
    for (size_t first : {0, 1})
      for (const Tile &rows : partial)
        arguments.push_back(
            takeAlternateRows(rows, view.getLineCount(), first));
    if (llvm::Error error = combine(std::move(arguments)).moveInto(partial))
      return error;
  }
  return partial;
}

llvm::Expected<Tiles> evaluateScan(tt::ScanOp op, TileRefs operands,
                                   Combiner combine) {
  AxisView view(tt::getShape(op.getSrcs().front().getType()), op.getAxis());
  Tiles results(operands.size(), Tile(operands.front()->size()));
  Tiles running;
  for (int64_t step = 0; step < view.length; ++step) {
    int64_t position = op.getReverse() ? view.length - 1 - step : step;
    for (const Tile *operand : operands)
      appendPosition(running.emplace_back(), *operand, view, position);
    if (step > 0)
      if (llvm::Error error = combine(running).moveInto(running))
        return error;
    for (auto [result, lanes] : llvm::zip(results, running))
      for (int64_t line = 0; line < view.getLineCount(); ++line)
        result[view.getIndex(line, position)] = lanes[line];
  }
  return results;
}

Tile evaluateHistogram(tt::HistogramOp op, TileRefs operands) {
  ElementCodec codec(op.getType());
  Tile counts(op.getType().getNumElements());
  for (auto [index, bin] : llvm::enumerate(*operands[0])) {
    bool isCounted = !op.getMask() || (*operands[1])[index] != 0;
    if (isCounted && bin < counts.size())
      counts[bin] = codec.wrap(counts[bin] + 1);
  }
  return counts;
}

} // namespace tilewright::interpreter
