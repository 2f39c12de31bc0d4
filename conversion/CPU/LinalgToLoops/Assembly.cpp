#include "conversion/CPU/LinalgToLoops/Assembly.h"

#include "dialects/cpu/IR/InlineAssembly.h"
#include "dialects/tt/Analysis/AssemblyMistakes.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// The constraints of the outputs and then the inputs, and the clobbers.
struct Constraints {
  Constraints(StringRef text, const AssemblySyntax &syntax);

  /// The output whose register an input shares, if it names one.
  std::optional<size_t> getTiedOutput(size_t operand) const {
    size_t output = 0;
    return llvm::to_integer(operands[operand], output, 10)
               ? std::optional(output)
               : std::nullopt;
  }
  SmallVector<std::string> getAll() const {
    return llvm::to_vector_of<std::string>(
        llvm::concat<const std::string>(operands, clobbers));
  }

  /// As LLVM spells them.
  SmallVector<std::string> operands;
  SmallVector<std::string> clobbers;
  SmallVector<bool> isVector;
  /// One that the target does not have.
  std::optional<StringRef> unknown;
};

Constraints::Constraints(StringRef text, const AssemblySyntax &syntax) {
  for (StringRef constraint : llvm::split(text, ',')) {
    constraint = constraint.trim();
    if (constraint.starts_with("~")) {
      clobbers.emplace_back(constraint);
      continue;
    }
    StringRef code = constraint.ltrim("=&^");
    bool inVector = llvm::is_contained(syntax.vectorConstraints, code);
    // Many vector instructions may not overwrite an operand. LLVM needs a mark
    // before a constraint of two letters.
    StringRef marks = constraint.starts_with("=") ? "=&^" : "^";
    operands.push_back(inVector ? (marks + code).str() : constraint.str());
    if (std::optional<size_t> output = getTiedOutput(isVector.size()))
      inVector = *output < isVector.size() && isVector[*output];
    else if (!inVector && !llvm::is_contained(syntax.scalarConstraints,
                                              constraint.ltrim("=&")))
      unknown = constraint;
    isVector.push_back(inVector);
  }
}

class AssemblyLowering {
public:
  AssemblyLowering(tt::ElementwiseInlineAsmOp op, const AssemblySyntax &syntax)
      : op(op), syntax(syntax), builder(op), pack(op.getPackedElement()),
        constraints(op.getConstraints(), syntax),
        onVectors(llvm::is_contained(constraints.isVector, true)) {}

  FailureOr<Tiles> run(const TileTable &tiles);

private:
  Type getScalarType(Type element, unsigned count);
  unsigned getCountPerOperand(Type type) const;
  std::string findMistake();
  std::string findVectorMistake();
  LogicalResult checkTies(TypeRange outputs, ValueRange operands);

  Value locate(const Tile &tile, Value number) {
    return builder.advance(tile.base, number, getElementBytes(tile.type));
  }
  Value loadScalar(const Tile &tile, Value first, unsigned count);
  LogicalResult runOnScalars(Value first);
  unsigned getLaneBits() const;
  LogicalResult runOnVectors(MachineAttr machine);

  tt::ElementwiseInlineAsmOp op;
  const AssemblySyntax &syntax;
  Builder builder;
  unsigned pack;
  Constraints constraints;
  bool onVectors;
  /// Each is dense, or is an input that is uniform.
  Tiles inputs;
  Tiles results;
  int64_t elementCount = 0;
};

/// The operand that holds `count` elements. Only the floats that processors
/// compute on are passed as floats.
Type AssemblyLowering::getScalarType(Type element, unsigned count) {
  if (count == 1 && isa<Float16Type, Float32Type, Float64Type>(element))
    return element;
  return builder.getIntegerType(8 * count * getElementBytes(element));
}

unsigned AssemblyLowering::getCountPerOperand(Type type) const {
  return tt::getElementsPerAssemblyOperand(8 * getElementBytes(type), pack);
}

std::string AssemblyLowering::findMistake() {
  auto countOperands = [&](TypeRange types) {
    uint64_t count = 0;
    for (Type type : types)
      count += onVectors ? 1 : pack / getCountPerOperand(type);
    return count;
  };
  if (constraints.unknown)
    return llvm::formatv(
        "has the constraint '{0}', but this target takes only {1}",
        *constraints.unknown,
        llvm::join(llvm::concat<const std::string>(syntax.scalarConstraints,
                                                   syntax.vectorConstraints),
                   ", "));
  std::string mistake = tt::findAssemblyMistake(
      op, llvm::join(constraints.getAll(), ","),
      countOperands(op.getResultTypes()), countOperands(op.getOperandTypes()));
  return mistake.empty() && onVectors ? findVectorMistake() : mistake;
}

std::string AssemblyLowering::findVectorMistake() {
  for (size_t number : llvm::seq(constraints.isVector.size())) {
    bool isUniform =
        number >= results.size() && !inputs[number - results.size()].base;
    if (!constraints.isVector[number] && !isUniform)
      return llvm::formatv("works on vectors, so ${0} needs a vector "
                           "constraint too, unless it is a scalar argument",
                           number);
  }
  return "";
}

LogicalResult AssemblyLowering::checkTies(TypeRange outputs,
                                          ValueRange operands) {
  for (auto [number, operand] : llvm::enumerate(operands)) {
    std::optional<size_t> output =
        constraints.getTiedOutput(outputs.size() + number);
    if (output && outputs[*output] != operand.getType())
      return op.emitError()
             << "inline assembly ties $" << outputs.size() + number << " to $"
             << *output << ", which has another type";
  }
  return success();
}

/// Past the end of a short tile, a pack repeats the last element.
Value AssemblyLowering::loadScalar(const Tile &tile, Value first,
                                   unsigned count) {
  Type element = tile.type.getElementType();
  int64_t bits = 8 * getElementBytes(element);
  Type word = builder.getIntegerType(count * bits);
  Value packed = builder.zero(word);
  for (int64_t member : llvm::seq(count)) {
    Value number = builder.add(first, builder.index(member));
    if (elementCount < pack)
      number = builder.min(number, builder.index(elementCount - 1));
    Value value =
        tile.base ? builder.load(element, locate(tile, number)) : tile.other;
    if (isa<FloatType>(element))
      value = builder.createOrFold<arith::BitcastOp>(
          builder.getIntegerType(bits), value);
    value = getElementBits(element) < count * bits
                ? builder.createOrFold<arith::ExtUIOp>(word, value)
                : builder.castInteger(value, word);
    value = builder.createOrFold<arith::ShLIOp>(
        value, builder.integer(word, member * bits));
    packed = builder.createOrFold<arith::OrIOp>(packed, value);
  }
  return builder.createOrFold<arith::BitcastOp>(getScalarType(element, count),
                                                packed);
}

LogicalResult AssemblyLowering::runOnScalars(Value first) {
  auto forEachOperand = [&](const Tiles &tiles, auto visit) {
    for (const Tile &tile : tiles)
      for (unsigned count = getCountPerOperand(tile.type), done = 0;
           done < pack; done += count)
        visit(tile, builder.add(first, builder.index(done)), count);
  };
  Values operands;
  forEachOperand(inputs, [&](const Tile &tile, Value number, unsigned count) {
    operands.push_back(loadScalar(tile, number, count));
  });
  SmallVector<Type> types;
  Values addresses;
  forEachOperand(results, [&](const Tile &tile, Value number, unsigned count) {
    types.push_back(getScalarType(tile.type.getElementType(), count));
    addresses.push_back(locate(tile, number));
  });
  Values outputs =
      createInlineAssembly(builder, op.getAsmString(), constraints.getAll(),
                           types, operands, op.getPure());
  for (auto [output, address] : llvm::zip_equal(outputs, addresses))
    builder.store(output, address);
  return checkTies(types, operands);
}

/// The width of the narrowest elements in vectors, apart from masks.
unsigned AssemblyLowering::getLaneBits() const {
  SmallVector<unsigned> widths;
  for (auto [tile, isVector] : llvm::zip_equal(
           llvm::concat<const Tile>(results, inputs), constraints.isVector))
    if (isVector && getElementBits(tile.type) > 1)
      widths.push_back(getElementBits(tile.type));
  return widths.empty() ? 8 : *llvm::min_element(widths);
}

LogicalResult AssemblyLowering::runOnVectors(MachineAttr machine) {
  unsigned laneBits = getLaneBits();
  SmallVector<Type> types;
  for (auto [tile, isVector] : llvm::zip_equal(
           llvm::concat<const Tile>(results, inputs), constraints.isVector)) {
    unsigned bits = getElementBits(tile.type);
    uint64_t group = uint64_t{pack} * std::max(bits, laneBits) / laneBits;
    if (isVector && group > machine.getMaxGroup())
      return op.emitError() << "inline assembly with this 'pack' would need "
                            << group << " registers for $" << types.size()
                            << ", but the most is " << machine.getMaxGroup();
    types.push_back(
        machine.getVectorType(builder.getIntegerType(bits), pack, laneBits));
  }

  // The length is one more input.
  std::string text = llvm::formatv(syntax.vectorSetup.str().c_str(),
                                   types.size(), laneBits, pack);
  text += "\n" + op.getAsmString().str();
  constraints.operands.emplace_back("r");
  TypeRange outputTypes = ArrayRef(types).take_front(results.size());
  Value end = builder.index(elementCount);
  Value lanes = builder.countLanes(cast<VectorType>(types.front()));
  Values operands;
  builder.loop(builder.index(0), end, lanes, [&](Value first) {
    Value length = builder.min(builder.sub(end, first), lanes);
    for (auto [number, tile] : llvm::enumerate(inputs)) {
      auto type = cast<VectorType>(types[results.size() + number]);
      operands.push_back(
          constraints.isVector[results.size() + number]
              ? builder.loadVector(type, locate(tile, first), length)
              : loadScalar(tile, first, 1));
    }
    operands.push_back(builder.castInteger(length, builder.getI64Type()));
    Values outputs = createInlineAssembly(builder, text, constraints.getAll(),
                                          outputTypes, operands, op.getPure());
    for (auto [output, tile] : llvm::zip_equal(outputs, results))
      builder.storeVector(output, locate(tile, first), length);
  });
  return checkTies(outputTypes, operands);
}

FailureOr<Tiles> AssemblyLowering::run(const TileTable &tiles) {
  auto asTileType = [](Type type) {
    auto tile = dyn_cast<RankedTensorType>(type);
    return tile ? tile : RankedTensorType::get({}, type);
  };
  for (Value argument : op.getArgs())
    inputs.push_back(
        isa<TensorType>(argument.getType())
            ? tiles.lookup(argument)
            : Tile::uniform(asTileType(argument.getType()), argument));
  for (Type type : op.getResultTypes())
    results.push_back({.type = asTileType(type)});
  if (std::string mistake = findMistake(); !mistake.empty())
    return op.emitError("inline assembly " + mistake);

  // A pack is stored whole, even if the tile is shorter.
  elementCount = results.front().type.getNumElements();
  int64_t room = std::max<int64_t>(elementCount, onVectors ? 1 : pack);
  for (Tile &tile : results)
    tile = Tile::rowMajor(builder, tile.type,
                          builder.scratch(room * getElementBytes(tile.type)));
  for (auto [number, tile] : llvm::enumerate(inputs))
    if (!tile.isDense() &&
        (tile.base ||
         (onVectors && constraints.isVector[results.size() + number])))
      tile = copyToScratch(builder, tile);

  LogicalResult status = failure();
  if (!onVectors)
    builder.loop(builder.index(0), builder.index(elementCount),
                 builder.index(pack),
                 [&](Value first) { status = runOnScalars(first); });
  else if (FailureOr<MachineAttr> machine = MachineAttr::lookup(op);
           succeeded(machine))
    status = runOnVectors(*machine);
  if (failed(status))
    return failure();
  return results;
}

} // namespace

FailureOr<Tiles> lowerAssembly(tt::ElementwiseInlineAsmOp op,
                               const TileTable &tiles,
                               const AssemblySyntax &syntax) {
  return AssemblyLowering(op, syntax).run(tiles);
}

} // namespace tilewright::cpu
