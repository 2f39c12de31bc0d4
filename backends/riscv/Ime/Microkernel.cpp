// `smt.vmadot` multiplies two *tiles* of bytes, each in one register, and adds
// the product to a square tile of i32 in a pair of registers. That is 4 x 8 x 4
// at a VLEN of 256, and 8 x 16 x 8 at 1024.
//
// A block is one register of sums wide, and up to 16 rows high, which makes
// eight tiles. Memory holds it by rows, but a register of a tile holds a piece
// of several rows, so the pieces are transposed on the way in and out:
//
//   row 0:  a0 b0    <->    first register of tile a:  a0 a1
//   row 1:  a1 b1           first register of tile b:  b0 b1

#include "backends/riscv/Ime/Microkernel.h"

#include "backends/riscv/Ime/Packing.h"
#include "dialects/cpu/IR/InlineAssembly.h"
#include "dialects/cpu/IR/Microkernel.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tilewright::riscv {
namespace {

using cpu::ProductBuilder;
using cpu::Values;

constexpr int64_t kBlockRows = 16;

/// With fewer rows, packing the right matrix costs more than the unit saves.
constexpr int64_t kLeastRows = 4;

struct TileShape {
  explicit TileShape(cpu::MachineAttr machine)
      : bytes(machine.getRegisterBits() / 8), side(bytes == 32 ? 4 : 8),
        depth(bytes / side), across(side / 2) {}

  /// The size of a register, and so of an operand's tile.
  int64_t bytes;
  int64_t side;
  int64_t depth;
  /// The tiles across a block, which is also a tile's rows in one register.
  int64_t across;
};

/// A group of `count` registers. LLVM counts them in blocks of 64 bits.
VectorType getRegisters(Type element, int64_t count) {
  return VectorType::get({count * 64 / element.getIntOrFloatBitWidth()},
                         element, {true});
}

void assertVectorLength(ProductBuilder &builder) {
  unsigned vlen = builder.machine.getRegisterBits();
  Value bytes = builder.countLanes(getRegisters(builder.getI8Type(), 1));
  tt::AssertOp::create(
      builder, builder.equal(bytes, builder.index(vlen / 8)),
      llvm::formatv("this dot uses SpacemiT's IME, and needs a vector length "
                    "of exactly {0} bits",
                    vlen)
          .str());
}

/// Takes n vectors of n pieces each, and swaps piece j of vector i with piece i
/// of vector j. Each round swaps the pieces whose numbers differ in one bit.
Values transposePieces(cpu::Builder &builder, Values vectors) {
  int64_t count = std::ssize(vectors);
  int64_t lanes = cast<VectorType>(vectors[0].getType()).getNumElements();
  for (int64_t bit = 1; bit < count; bit *= 2) {
    int64_t distance = bit * lanes / count;
    SmallVector<int64_t> toFirst;
    SmallVector<int64_t> toSecond;
    for (int64_t lane : llvm::seq(lanes)) {
      toFirst.push_back(lane & distance ? lanes + lane - distance : lane);
      toSecond.push_back(toFirst.back() + distance);
    }
    for (int64_t number : llvm::seq(count)) {
      if (number & bit)
        continue;
      Value first = vectors[number];
      Value second = vectors[number + bit];
      vectors[number] =
          vector::ShuffleOp::create(builder, first, second, toFirst);
      vectors[number + bit] =
          vector::ShuffleOp::create(builder, first, second, toSecond);
    }
  }
  return vectors;
}

/// The tiles of a block, from left to right and then downwards.
Values convertRowsToTiles(ProductBuilder &builder, ArrayRef<Value> rows) {
  TileShape shape(builder.machine);
  VectorType single = getRegisters(builder.getI32Type(), 1);
  Value noRegister = LLVM::PoisonOp::create(builder, single);
  Values tiles(
      rows.size() / 2,
      LLVM::PoisonOp::create(builder, getRegisters(builder.getI32Type(), 2)));
  for (int64_t half : llvm::seq(std::ssize(rows) / shape.across)) {
    Values registers = transposePieces(
        builder, Values(rows.slice(half * shape.across, shape.across)));
    for (auto [column, fixed] : llvm::enumerate(registers)) {
      Value &tile = tiles[half / 2 * shape.across + column];
      tile = vector::ScalableInsertOp::create(
          builder,
          vector::ScalableInsertOp::create(builder, fixed, noRegister, 0), tile,
          half % 2 * single.getNumElements());
    }
  }
  return tiles;
}

Values convertTilesToRows(ProductBuilder &builder, ArrayRef<Value> tiles) {
  TileShape shape(builder.machine);
  VectorType single = getRegisters(builder.getI32Type(), 1);
  Values rows;
  for (int64_t half : llvm::seq(2 * std::ssize(tiles) / shape.across)) {
    Values registers;
    for (Value tile : tiles.slice(half / 2 * shape.across, shape.across)) {
      Value scalable = vector::ScalableExtractOp::create(
          builder, single, tile, half % 2 * single.getNumElements());
      registers.push_back(vector::ScalableExtractOp::create(
          builder, builder.plan.rowType, scalable, 0));
    }
    llvm::append_range(rows, transposePieces(builder, registers));
  }
  return rows;
}

/// One load of several registers is faster than a load of each.
Values loadTiles(ProductBuilder &builder, Value address, int64_t count) {
  Type byte = builder.getI8Type();
  VectorType single = getRegisters(byte, 1);
  Value all = builder.loadVector(getRegisters(byte, count), address);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t tile) -> Value {
    return vector::ScalableExtractOp::create(builder, single, all,
                                             tile * single.getNumElements());
  });
}

/// Adds each tile of `lhs` times each of `rhs` to its tile of `sums`. LLVM 22
/// knows the instruction only as assembly.
Values multiplyTiles(cpu::Builder &builder, ValueRange lhs, ValueRange rhs,
                     ValueRange sums) {
  Values operands = llvm::to_vector(llvm::concat<Value>(lhs, rhs, sums));
  size_t firstLhs = sums.size();
  size_t firstRhs = firstLhs + lhs.size();
  std::string text = "vsetvli t0, zero, e8, m1, ta, ma";
  SmallVector<std::string> constraints(sums.size(), "=&^vr");
  constraints.append(lhs.size() + rhs.size(), "^vr");
  for (size_t tile : llvm::seq(sums.size())) {
    text += llvm::formatv("\nsmt.vmadot ${0}, ${1}, ${2}", tile,
                          firstLhs + tile / rhs.size(),
                          firstRhs + tile % rhs.size());
    constraints.push_back(std::to_string(tile));
  }
  constraints.push_back("~{x5},~{vl},~{vtype}");
  return cpu::createInlineAssembly(builder, text, constraints, sums.getTypes(),
                                   operands, /*isPure=*/true);
}

struct ImeAttr : Attribute::AttrBase<ImeAttr, Attribute, AttributeStorage,
                                     cpu::MicrokernelAttr::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ImeAttr)
  using Base::Base;
  // NOLINTNEXTLINE(readability-identifier-naming): MLIR asks for this name.
  static constexpr StringLiteral name = "riscv.ime";

  std::optional<cpu::BlockPlan> plan(const cpu::Product &product,
                                     cpu::MachineAttr machine) const {
    TileShape shape(machine);
    if (!product.operandType.isInteger(8) ||
        !product.resultType.isInteger(32) || product.rows < kLeastRows ||
        product.depth < shape.depth || !hasImeTiles(machine.getRegisterBits()))
      return std::nullopt;
    cpu::Packing packing{product.operandType, shape.depth};
    return cpu::BlockPlan{
        .rows = std::clamp<int64_t>(llvm::PowerOf2Ceil(product.rows),
                                    shape.side, kBlockRows),
        .rowType =
            VectorType::get(shape.across * shape.side, product.resultType),
        .depthStep = shape.depth,
        .lhs = packing,
        .rhs = packing};
  }

  // NOLINTBEGIN(bugprone-derived-method-*): so MLIR overrides a default.
  void packLhs(ProductBuilder &builder, ValueRange rows, Value panel) const {
    packLhsByWords(builder, rows, panel);
  }
  void packRhs(ProductBuilder &builder, const cpu::Panel &source,
               Value panel) const {
    packRhsByWords(builder, source, panel);
  }
  // NOLINTEND(bugprone-derived-method-*)

  void emit(ProductBuilder &builder, const cpu::ResultBlock &block) const {
    assertVectorLength(builder);
    TileShape shape(builder.machine);
    int64_t rows = builder.plan.rows;
    int64_t columns = builder.plan.rowType.getNumElements();
    auto step = [&](Value k, ValueRange sums) {
      Values lhs =
          loadTiles(builder, builder.advance(block.lhsRows[0], k, rows),
                    rows / shape.side);
      Values rhs =
          loadTiles(builder, builder.advance(block.rhs.address, k, columns),
                    shape.across);
      return multiplyTiles(builder, lhs, rhs, sums);
    };
    Values tiles = convertRowsToTiles(builder, builder.loadSums(block));
    tiles = builder.loop(builder.index(0), builder.op.getDepth(),
                         builder.index(shape.depth), tiles, step);
    builder.storeSums(block, convertTilesToRows(builder, tiles));
  }
};

struct RiscvDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RiscvDialect)
  static constexpr StringLiteral getDialectNamespace() { return "riscv"; }

  explicit RiscvDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<RiscvDialect>()) {
    addAttributes<ImeAttr>();
  }
  Attribute parseAttribute(DialectAsmParser &parser, Type) const override {
    if (parser.parseKeyword("ime"))
      return {};
    return ImeAttr::get(getContext());
  }
  void printAttribute(Attribute, DialectAsmPrinter &printer) const override {
    printer << "ime";
  }
};

} // namespace

void registerImeMicrokernel(DialectRegistry &registry) {
  registry.insert<RiscvDialect>();
  registry.addExtension(+[](MLIRContext *context, cpu::CpuDialect *) {
    context->loadDialect<RiscvDialect>();
  });
}

} // namespace tilewright::riscv
