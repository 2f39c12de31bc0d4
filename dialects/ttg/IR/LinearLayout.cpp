#include "dialects/ttg/IR/LinearLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cassert>

using llvm::ArrayRef;
using llvm::SmallVector;

namespace tilewright::ttg {

uint32_t combineBases(ArrayRef<uint32_t> bases, uint32_t index) {
  uint32_t result = 0;
  for (; index != 0; index &= index - 1)
    result ^= bases[std::countr_zero(index)];
  return result;
}

uint32_t uniteBases(ArrayRef<uint32_t> bases) {
  return llvm::accumulate(bases, 0U, std::bit_or());
}

std::optional<uint32_t> solveBases(ArrayRef<uint32_t> bases, uint32_t target) {
  assert(bases.size() <= 32 && "an index has 32 bits");
  // Gaussian elimination. Each row remembers which bases it is made of.
  struct Row {
    uint32_t value = 0;
    uint32_t index = 0;
  };
  std::array<Row, 32> pivots;
  auto reduce = [&](Row row) {
    while (row.value != 0) {
      const Row &pivot = pivots[llvm::Log2_32(row.value)];
      if (pivot.value == 0)
        break;
      row = {row.value ^ pivot.value, row.index ^ pivot.index};
    }
    return row;
  };
  for (auto [bit, basis] : llvm::enumerate(bases))
    if (Row row = reduce({basis, 1U << bit}); row.value != 0)
      pivots[llvm::Log2_32(row.value)] = row;

  Row rest = reduce({target, 0});
  if (rest.value != 0)
    return std::nullopt;
  return rest.index;
}

/// All bases in the order of `kInputs`: the bits of a place, side by side.
static Bases concatenateBases(const LinearLayout &layout) {
  Bases all;
  for (Input input : kInputs)
    llvm::append_range(all, layout.getBases(input));
  return all;
}

static LinearLayout mapBases(const LinearLayout &layout,
                             ArrayRef<int64_t> newShape,
                             llvm::function_ref<uint32_t(uint32_t)> map) {
  LinearLayout result(newShape);
  for (Input input : kInputs)
    for (uint32_t basis : layout.getBases(input))
      result.append(input, map(basis));
  return result;
}

LinearLayout::LinearLayout(ArrayRef<int64_t> shape) : shape(shape) {
  assert(llvm::all_of(shape, llvm::isPowerOf2_64) && "extents are bit fields");
}

LinearLayout LinearLayout::inRegisters(ArrayRef<int64_t> shape,
                                       ArrayRef<uint32_t> registers,
                                       ArrayRef<uint32_t> lanes,
                                       ArrayRef<uint32_t> warps) {
  LinearLayout layout(shape);
  for (auto [input, list] :
       llvm::zip(kInputs, std::array{registers, lanes, warps}))
    for (uint32_t basis : list)
      layout.append(input, basis);
  return layout;
}

void LinearLayout::append(Input input, uint32_t basis) {
  assert(basis < getNumElements() && "a basis is an element");
  if (basis != 0 || input != Input::Register)
    bases[static_cast<unsigned>(input)].push_back(basis);
}

uint32_t LinearLayout::getNumElements() const {
  return llvm::product_of(shape);
}

unsigned LinearLayout::getDimShift(unsigned dim) const {
  return llvm::Log2_64(llvm::product_of(getShape().drop_front(dim + 1)));
}

uint32_t LinearLayout::getDimMask(unsigned dim) const {
  return (shape[dim] - 1) << getDimShift(dim);
}

uint32_t LinearLayout::getCoordinate(uint32_t element, unsigned dim) const {
  return (element >> getDimShift(dim)) & (shape[dim] - 1);
}

SmallVector<int64_t> LinearLayout::getCoordinates(uint32_t element) const {
  SmallVector<int64_t> coordinates;
  for (unsigned dim = 0; dim < getRank(); ++dim)
    coordinates.push_back(getCoordinate(element, dim));
  return coordinates;
}

uint32_t LinearLayout::getElement(ArrayRef<int64_t> coordinates) const {
  int64_t element = 0;
  for (auto [coordinate, extent] : llvm::zip_equal(coordinates, shape))
    element = (element * extent) + (coordinate & (extent - 1));
  return element;
}

uint32_t LinearLayout::getCopyMask(Input input) const {
  uint32_t mask = 0;
  for (auto [bit, basis] : llvm::enumerate(getBases(input)))
    if (basis == 0)
      mask |= 1U << bit;
  return mask;
}

uint32_t LinearLayout::getRunLength(unsigned dim) const {
  uint32_t length = 1;
  while (length < shape[dim] && llvm::is_contained(getBases(Input::Register),
                                                   length << getDimShift(dim)))
    length *= 2;
  return length;
}

std::optional<uint32_t> LinearLayout::findRegister(uint32_t element) const {
  return solveBases(getBases(Input::Register), element);
}

bool LinearLayout::isSurjective() const {
  Bases all = concatenateBases(*this);
  for (uint32_t element = 1; element < getNumElements(); element *= 2)
    if (!solveBases(all, element))
      return false;
  return true;
}

LinearLayout LinearLayout::locateIn(const LinearLayout &other) const {
  assert(shape == other.shape && "the layouts describe one tensor");
  Bases all = concatenateBases(other);
  SmallVector<int64_t> places;
  for (Input input : llvm::reverse(kInputs))
    places.push_back(other.getSize(input));
  return mapBases(*this, places, [&](uint32_t element) {
    std::optional<uint32_t> place = solveBases(all, element);
    assert(place && "the other layout holds all of our elements");
    return *place;
  });
}

bool LinearLayout::hasSameOwners(const LinearLayout &other) const {
  return shape == other.shape && getNumRegisters() == other.getNumRegisters() &&
         getBases(Input::Lane) == other.getBases(Input::Lane) &&
         getBases(Input::Warp) == other.getBases(Input::Warp) &&
         llvm::all_of(getBases(Input::Register), [&](uint32_t basis) {
           return other.findRegister(basis).has_value();
         });
}

LinearLayout LinearLayout::reshape(ArrayRef<int64_t> newShape) const {
  assert(llvm::product_of(newShape) == getNumElements());
  return mapBases(*this, newShape, std::identity());
}

LinearLayout LinearLayout::transpose(ArrayRef<int32_t> order) const {
  auto permute = [&](ArrayRef<int64_t> values) {
    return llvm::map_to_vector(order, [&](int32_t dim) { return values[dim]; });
  };
  LinearLayout target(permute(shape));
  return mapBases(*this, target.shape, [&](uint32_t element) {
    return target.getElement(permute(getCoordinates(element)));
  });
}

LinearLayout LinearLayout::resize(ArrayRef<int64_t> newShape) const {
  LinearLayout target(newShape);
  return mapBases(*this, newShape, [&](uint32_t element) {
    return target.getElement(getCoordinates(element));
  });
}

llvm::raw_ostream &operator<<(llvm::raw_ostream &os,
                              const LinearLayout &layout) {
  constexpr std::array kNames = {"register", "lane", "warp", "offset"};
  llvm::interleave(layout.getShape(), os, "x");
  for (auto [input, name] : llvm::zip_equal(kInputs, kNames)) {
    if (layout.getBases(input).empty())
      continue;
    os << ' ' << name << " = {";
    llvm::interleaveComma(layout.getBases(input), os);
    os << '}';
  }
  return os;
}

LayoutBuilder::LayoutBuilder(ArrayRef<int64_t> shape)
    : layout(shape), covered(shape.size(), 1) {}

LayoutBuilder &LayoutBuilder::distribute(Input input, unsigned dim,
                                         int64_t count) {
  for (; count > 1; count /= 2, covered[dim] *= 2) {
    bool inside = covered[dim] < layout.getShape()[dim];
    layout.append(input, inside ? covered[dim] << layout.getDimShift(dim) : 0);
  }
  return *this;
}

LayoutBuilder &LayoutBuilder::copy(Input input, int64_t count) {
  for (; count > 1; count /= 2)
    layout.append(input, 0);
  return *this;
}

LayoutBuilder &LayoutBuilder::distributeRest(Input input, unsigned dim) {
  return distribute(input, dim, layout.getShape()[dim] / covered[dim]);
}

} // namespace tilewright::ttg
