// Operations that combine elements, most with a function of the user's.

#include "core/frontend/eval/Call.h"
#include "core/frontend/native/Native.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {
namespace {

/// Fills `region` by calling `function` on scalars of the given types, and
/// returns what it yields.
template <typename Terminator>
Tensors buildScalarRegion(Interpreter &interpreter, mlir::Region &region,
                          Object *function, ArrayRef<DType> dtypes) {
  TensorBuilder &builder = interpreter.getBuilder();
  mlir::OpBuilder::InsertionGuard guard(builder.getIr());
  builder.getIr().setInsertionPointToEnd(&region.front());
  Objects arguments;
  for (DType dtype : dtypes)
    arguments.push_back(
        interpreter.makeTensor(builder.addArgument(region, dtype, {})));
  Tensors results;
  if (Object *returned = call(interpreter, function, arguments))
    ArgumentReader{interpreter, "the function's result", returned}.read(
        results);
  builder.create<Terminator>(getValues(results));
  return results;
}

template <typename Terminator>
mlir::Region &buildCombiner(Interpreter &interpreter, const Tensors &inputs,
                            Object *function) {
  TensorBuilder &builder = interpreter.getBuilder();
  llvm::SmallVector<DType> dtypes;
  for (const Tensor &input : llvm::concat<const Tensor>(inputs, inputs)) {
    if (input.getShape() != inputs.front().getShape())
      builder.fail("needs inputs of one shape, but got {0} and {1}",
                   inputs.front(), input);
    dtypes.push_back(input.dtype);
  }
  mlir::Region &region = builder.createDetachedRegion();
  Tensors results =
      buildScalarRegion<Terminator>(interpreter, region, function, dtypes);
  ArrayRef<DType> wanted = ArrayRef(dtypes).take_front(inputs.size());
  auto matches = [](const Tensor &result, DType dtype) {
    // Only the width matters, as upstream: int32 + uint32 may feed an int32.
    return result.isScalar() && result.dtype.equalsIgnoringSign(dtype);
  };
  if (!llvm::all_of_zip(results, wanted, matches))
    builder.fail(
        "needs a combining function that returns ({0}), but it returns ({1})",
        llvm::make_range(wanted.begin(), wanted.end()),
        llvm::make_range(results.begin(), results.end()));
  return region;
}

/// Hands `body` to `op`, and gives the results the dtypes of `models`.
Tensors finishCombining(mlir::Operation *op, mlir::Region &body,
                        const Tensors &models) {
  Tensors results;
  if (!op)
    return results;
  op->getRegion(0).takeBody(body);
  for (auto [value, model] : llvm::zip_equal(op->getResults(), models))
    results.emplace_back(value, model.dtype);
  return results;
}

/// `options` are what the operation takes after its axis.
template <typename Op, typename Terminator, typename... Options>
Tensors combineAlong(Interpreter &interpreter, const Tensors &inputs,
                     int64_t axis, Object *function, Options... options) {
  TensorBuilder &builder = interpreter.getBuilder();
  uint32_t along = normalizeAxis(builder, axis,
                                 inputs.empty() ? 0 : inputs.front().getRank());
  mlir::Region &body = buildCombiner<Terminator>(interpreter, inputs, function);
  return finishCombining(
      builder.create<Op>(getValues(inputs), along, options...), body, inputs);
}

constexpr auto kReduce = combineAlong<tt::ReduceOp, tt::ReduceReturnOp>;
constexpr auto kScan = combineAlong<tt::ScanOp, tt::ScanReturnOp, bool>;

/// `inputs` have one shape.
Tensors mapElementwise(Interpreter &interpreter, Object *function,
                       const Tensors &inputs, int64_t pack) {
  TensorBuilder &builder = interpreter.getBuilder();
  ShapeRef shape = inputs.empty() ? ShapeRef() : inputs.front().getShape();
  if (shape.empty() || pack < 1 ||
      mlir::ShapedType::getNumElements(shape) % pack != 0) {
    builder.fail("needs tensors whose size is a multiple of 'pack'");
    return {};
  }
  llvm::SmallVector<DType> dtypes;
  for (const Tensor &input : inputs)
    dtypes.append(pack, input.dtype);
  mlir::Region &body = builder.createDetachedRegion();
  Tensors scalars = buildScalarRegion<tt::MapElementwiseReturnOp>(
      interpreter, body, function, dtypes);
  Tensors models;
  llvm::SmallVector<mlir::Type> types;
  for (auto [index, scalar] : llvm::enumerate(scalars)) {
    if (index % pack == 0) {
      models.push_back(scalar);
      types.push_back(builder.getType(scalar.dtype, shape));
    }
    if (!scalar.isScalar() || !scalar.hasTypeOf(models.back()) ||
        scalars.size() % pack != 0)
      builder.fail("needs a function that returns 'pack' scalars of one type "
                   "for each result");
  }
  return finishCombining(
      builder.create<tt::MapElementwiseOp>(types, getValues(inputs),
                                           static_cast<uint32_t>(pack)),
      body, models);
}

Tensor histogram(TensorBuilder &builder, Tensor input, int64_t bins,
                 std::optional<Tensor> mask) {
  if (input.getRank() != 1 || !input.dtype.isInt())
    return builder.fail("needs a 1-D tensor of integers, but got {0}", input);
  if (mask && !mask->dtype.isBool())
    return builder.fail("needs a boolean mask, but got {0}", *mask);
  if (input.dtype.getBitWidth() < 32)
    input = cast(builder, input, ScalarType::I32);
  Tensor counted =
      broadcastTo(builder, mask.value_or(Tensor()), input.getShape());
  return builder.emit<tt::HistogramOp>(ScalarType::I32, {bins}, input, counted);
}

} // namespace

void addCombinerNatives(NativeTable &natives) {
  natives["reduce(input, axis, combine_fn)"] = adapt<kReduce>;
  natives["scan(input, axis, combine_fn, reverse)"] = adapt<kScan>;
  natives["map_elementwise(scalar_fn, args, pack)"] = adapt<mapElementwise>;
  natives["histogram(input, num_bins, mask=None)"] = adapt<histogram>;
}

} // namespace tilewright::frontend
