// A linear layout says which element of a tensor lives at each place in the
// hardware. A place is a register of a lane of a warp, or an offset in shared
// memory. An element is named by its row-major index; every extent is a power
// of two, so that index is just the coordinates' bits side by side.
//
// The map is linear over xor, so it is known from the element at each single
// bit of a place. Those elements are the layout's *bases*. Take a 4x4 tensor:
//
//   register = {1}, lane = {2, 4}, warp = {8}
//
//             column 0     column 1     column 2     column 3
//   row 0     w0 l0 r0     w0 l0 r1     w0 l1 r0     w0 l1 r1
//   row 1     w0 l2 r0     w0 l2 r1     w0 l3 r0     w0 l3 r1
//   row 2     w1 l0 r0     w1 l0 r1     w1 l1 r0     w1 l1 r1
//   row 3     w1 l2 r0     w1 l2 r1     w1 l3 r0     w1 l3 r1
//
// Register 1 of lane 3 of warp 0 holds element 1 ^ 2 ^ 4 = 7: row 1, column 3.
//
// A zero basis makes copies: with warp = {0}, both warps hold the same data.
// A basis of several bits swizzles: offset = {1, 2, 4 ^ 1, 8 ^ 2} stores the
// same tensor with each row's columns xor'ed by the row's number.
//
// Questions about data movement become algebra. `a.locateIn(b)` maps each place
// of `a` to the place of `b` with the same element. If that leaves lanes and
// warps alone, converting only renames registers. If `b` is in shared memory,
// it is the address of every register.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <cstdint>
#include <optional>

namespace tilewright::ttg {

/// The parts of a place. A layout in registers has the first three, and one in
/// shared memory has only `Offset`, which counts elements.
enum class Input : uint8_t { Register, Lane, Warp, Offset };

inline constexpr std::array kInputs = {Input::Register, Input::Lane,
                                       Input::Warp, Input::Offset};

using Bases = llvm::SmallVector<uint32_t, 8>;

/// The xor of the bases that the set bits of `index` select.
uint32_t combineBases(llvm::ArrayRef<uint32_t> bases, uint32_t index);

/// The bits that any of the bases has.
uint32_t uniteBases(llvm::ArrayRef<uint32_t> bases);

/// The index that `combineBases` turns into `target`, if there is one. It never
/// selects a basis that earlier ones already span.
std::optional<uint32_t> solveBases(llvm::ArrayRef<uint32_t> bases,
                                   uint32_t target);

class LinearLayout {
public:
  /// A layout with one place, to be grown with `append`.
  explicit LinearLayout(llvm::ArrayRef<int64_t> shape);

  static LinearLayout inRegisters(llvm::ArrayRef<int64_t> shape,
                                  llvm::ArrayRef<uint32_t> registers,
                                  llvm::ArrayRef<uint32_t> lanes,
                                  llvm::ArrayRef<uint32_t> warps);

  /// Doubles `input`. A zero register basis is dropped, so a lane never holds
  /// an element twice.
  void append(Input input, uint32_t basis);

  //===--- Elements -------------------------------------------------------===//

  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  unsigned getRank() const { return shape.size(); }
  uint32_t getNumElements() const;

  /// The position and the mask of a coordinate's bits in an element's index.
  unsigned getDimShift(unsigned dim) const;
  uint32_t getDimMask(unsigned dim) const;

  uint32_t getCoordinate(uint32_t element, unsigned dim) const;
  llvm::SmallVector<int64_t> getCoordinates(uint32_t element) const;
  /// Coordinates wrap around at the extents, as they do in a broadcast.
  uint32_t getElement(llvm::ArrayRef<int64_t> coordinates) const;

  //===--- From places to elements ----------------------------------------===//

  llvm::ArrayRef<uint32_t> getBases(Input input) const {
    return bases[static_cast<unsigned>(input)];
  }
  uint32_t getSize(Input input) const { return 1U << getBases(input).size(); }
  uint32_t getNumRegisters() const { return getSize(Input::Register); }

  /// The element at `index` of one input, with the others at zero.
  uint32_t apply(Input input, uint32_t index) const {
    return combineBases(getBases(input), index);
  }

  /// The bits of `input` that only make copies. The places where all of them
  /// are clear hold each element once.
  uint32_t getCopyMask(Input input) const;

  /// How many neighbours along `dim` a lane holds, in whichever registers. Each
  /// such run starts at a multiple of its length.
  uint32_t getRunLength(unsigned dim) const;

  //===--- From elements to places ----------------------------------------===//

  /// The register that holds `element` in the first lane of the first warp. By
  /// linearity it holds the matching element in every other lane.
  std::optional<uint32_t> findRegister(uint32_t element) const;

  /// Whether every element has a place.
  bool isSurjective() const;

  /// This layout composed with the inverse of `other`, which must hold all of
  /// our elements. The result's "tensor" is the places of `other`, with the
  /// shape [offsets, warps, lanes, registers]; so where `other` is in memory,
  /// the result's elements are offsets.
  LinearLayout locateIn(const LinearLayout &other) const;

  /// Whether both layouts give each lane the same elements, in any registers.
  bool hasSameOwners(const LinearLayout &other) const;

  //===--- Views, none of which moves data --------------------------------===//

  /// The same row-major indices under a shape with as many elements.
  LinearLayout reshape(llvm::ArrayRef<int64_t> newShape) const;

  /// Dimension `i` of the result is dimension `order[i]` of this layout.
  LinearLayout transpose(llvm::ArrayRef<int32_t> order) const;

  /// The same coordinates under another shape of the same rank. Where an extent
  /// shrinks they wrap around and make copies; where it grows, the layout
  /// covers a window at the origin.
  LinearLayout resize(llvm::ArrayRef<int64_t> newShape) const;

  bool operator==(const LinearLayout &) const = default;

private:
  llvm::SmallVector<int64_t, 4> shape;
  std::array<Bases, kInputs.size()> bases;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &os,
                              const LinearLayout &layout);

/// Builds a layout by distributing each dimension's bits, lowest first. Bits
/// past a dimension's extent make copies. The table at the top of this file is
///
///   LayoutBuilder({4, 4}).distribute(Register, 1, 2).distribute(Lane, 1, 2)
///       .distribute(Lane, 0, 2).distribute(Warp, 0, 2).build()
class LayoutBuilder {
public:
  explicit LayoutBuilder(llvm::ArrayRef<int64_t> shape);

  /// Makes `input` `count` times as large, stepping along `dim`.
  LayoutBuilder &distribute(Input input, unsigned dim, int64_t count);
  /// Makes `input` `count` times as large, with copies.
  LayoutBuilder &copy(Input input, int64_t count);
  /// Gives `input` all that is left of `dim`.
  LayoutBuilder &distributeRest(Input input, unsigned dim);

  LinearLayout build() const { return layout; }

private:
  LinearLayout layout;
  llvm::SmallVector<int64_t, 4> covered;
};

} // namespace tilewright::ttg
