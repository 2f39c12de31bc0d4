#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <thread>

namespace tilewright::capi {

/// The addresses from `begin` up to `end`.
struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool overlaps(const AddressRange &other) const {
    return begin < other.end && other.begin < end;
  }
};

/// Makes launches that share memory run one after the other, as on a GPU's
/// stream. Otherwise two that work on copies would undo each other's atomics.
class Turn {
public:
  Turn() = default;
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn();

  void add(AddressRange range) { ranges.push_back(range); }
  /// Also claims the pool that has this number of threads.
  void setPool(std::optional<int64_t> threads) { pool = threads; }

  /// Waits until no other launch has any of the ranges, and then has them until
  /// it is destroyed. Fails if this launch is cancelled first.
  llvm::Error take();

private:
  bool conflictsWith(const Turn &other) const;

  llvm::SmallVector<AddressRange, 16> ranges;
  std::optional<int64_t> pool;
  std::thread::id thread = std::this_thread::get_id();
};

} // namespace tilewright::capi
