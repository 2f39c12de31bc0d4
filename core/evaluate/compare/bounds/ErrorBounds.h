// Running error analysis: beside each value, the interpreter carries a radius
// that says how far the value could be from the one it computed. Each
// operation widens its operands' radii by its own rounding. So data that is
// only moved has to match exactly, and a sum of ones nearly so, while a long
// sum that cancels has a tolerance that fits its terms.
#pragma once

#include "dialects/tt/IR/Dialect.h"
#include "runtime/KernelCall.h"

#include "llvm/Support/Error.h"

namespace tilewright {

/// What a radius covers. It always covers the result of exact arithmetic.
struct Allowance {
  /// Also what a target may do: reorder sums, compute a dot in tf32, and
  /// approximate math functions.
  bool coversTargets = false;
  bool flushesDenormals = false;
};

/// An array that takes memory only near the elements that have been set.
template <typename T>
class SparseArray {
public:
  /// An element that has not been set has its default value.
  T lookup(uint64_t index) const {
    uint64_t page = index / kPageSize;
    bool exists = page < pages.size() && !pages[page].empty();
    return exists ? pages[page][index % kPageSize] : T();
  }

  T &operator[](uint64_t index) {
    uint64_t page = index / kPageSize;
    if (page >= pages.size())
      pages.resize(page + 1);
    if (pages[page].empty())
      pages[page].resize(kPageSize);
    return pages[page][index % kPageSize];
  }

  /// Calls `visit` with an index and its element, near all that are set.
  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (auto [page, elements] : llvm::enumerate(pages))
      for (auto [offset, element] : llvm::enumerate(elements))
        visit((page * kPageSize) + offset, element);
  }

private:
  static constexpr uint64_t kPageSize = 1024;
  std::vector<std::vector<T>> pages;
};

/// What a launch did to one buffer.
class BufferBounds {
public:
  void write(uint64_t index, double radius) {
    cells[index].radius = radius;
    hasWrites = true;
  }

  bool isWritten() const { return hasWrites; }
  bool isWritten(uint64_t index) const {
    return cells.lookup(index).radius >= 0;
  }
  /// 0 for an element that was not written.
  double getRadius(uint64_t index) const {
    return std::max(cells.lookup(index).radius, 0.0);
  }
  void forEachWritten(llvm::function_ref<void(uint64_t)> visit) const {
    cells.forEach([&](uint64_t index, const Cell &cell) {
      if (cell.radius >= 0)
        visit(index);
    });
  }

  /// Whether the results may depend on what the written elements held before.
  bool needsOldContent = false;
  /// Whether anything but constants and scalar arguments was written.
  bool hasComputedValues = false;

private:
  struct Cell {
    /// Negative until the element is written.
    double radius = -1;
  };

  SparseArray<Cell> cells;
  bool hasWrites = false;
};

struct ResultBounds {
  /// One for each of the call's buffers.
  std::vector<BufferBounds> buffers;
  /// Why right results may lie outside the radii, such as a branch that
  /// rounding could send the other way. Usually empty.
  std::string doubt;
  /// That of the least precise float type that the kernel computes in.
  double coarsestEpsilon = 0;
  /// The interpreter's count of its work.
  uint64_t work = 0;
};

/// Interprets `call`, and bounds the error of each element that it writes.
llvm::Expected<ResultBounds>
interpretWithBounds(tt::FuncOp kernel, KernelCall &call, Allowance allowance);

} // namespace tilewright
