// How the interpreter holds values.
#pragma once

#include "core/support/FloatBits.h"
#include "dialects/tt/IR/Types.h"

#include "mlir/IR/TypeUtilities.h"

#include <cstdint>
#include <vector>

namespace tilewright::interpreter {

/// The elements of a tensor in row-major order, or one scalar. Each is held as
/// its bits, zero-extended, so that moving data never depends on its type.
using Tile = std::vector<uint64_t>;

using Tiles = llvm::SmallVector<Tile, 2>;
using TileRefs = llvm::ArrayRef<const Tile *>;

/// A braced list would copy the tile.
inline Tiles asResults(Tile tile) {
  Tiles tiles;
  tiles.push_back(std::move(tile));
  return tiles;
}

/// Reads and writes the bits of one element type as numbers.
class ElementCodec {
public:
  /// `type` is a scalar or a tensor. A pointer counts as an integer.
  explicit ElementCodec(mlir::Type type) : width(tt::getElementBitWidth(type)) {
    if (auto real =
            mlir::dyn_cast<mlir::FloatType>(mlir::getElementTypeOrSelf(type)))
      format = &real.getFloatSemantics();
  }
  explicit ElementCodec(const llvm::fltSemantics &format)
      : ElementCodec(llvm::APFloat::getSizeInBits(format), &format) {}
  /// `format` is null for an integer.
  ElementCodec(unsigned width, const llvm::fltSemantics *format)
      : width(width), format(format) {}

  bool operator==(const ElementCodec &) const = default;

  bool isFloat() const { return format != nullptr; }
  unsigned getWidth() const { return width; }
  uint64_t getSignBit() const { return uint64_t{1} << (width - 1); }
  const llvm::fltSemantics &getFormat() const { return *format; }

  int64_t toSigned(uint64_t bits) const {
    return llvm::SignExtend64(bits, width);
  }
  uint64_t wrap(uint64_t value) const {
    return value & llvm::maskTrailingOnes<uint64_t>(width);
  }

  /// Exact for a float. An integer counts as signed.
  double toReal(uint64_t bits) const {
    return format ? decodeFloatBits(bits, *format)
                  : static_cast<double>(toSigned(bits));
  }
  /// Rounds to nearest even.
  uint64_t fromReal(double value) const {
    return encodeFloatBits(value, *format);
  }

private:
  unsigned width;
  /// Null for integers and pointers.
  const llvm::fltSemantics *format = nullptr;
};

/// A shape seen as outer x length x inner, where `length` is one axis.
struct AxisView {
  AxisView(llvm::ArrayRef<int64_t> shape, unsigned axis)
      : outer(llvm::product_of(shape.take_front(axis))), length(shape[axis]),
        inner(llvm::product_of(shape.drop_front(axis + 1))) {}

  /// The number of lines along the axis.
  int64_t getLineCount() const { return outer * inner; }
  /// The row-major index of element `position` of a line.
  int64_t getIndex(int64_t line, int64_t position) const {
    return (line / inner * length + position) * inner + line % inner;
  }

  int64_t outer;
  int64_t length;
  int64_t inner;
};

} // namespace tilewright::interpreter
