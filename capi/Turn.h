#pragma once

#include "llvm/ADT/AddressRanges.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <thread>

namespace tilewright::capi {

/// Makes launches that share memory run one after the other, as on a GPU's
/// stream. Otherwise two that work on copies would undo each other's atomics.
class Turn {
public:
  Turn() = default;
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn();

  void add(llvm::AddressRange range) { ranges.push_back(range); }
  /// Also claims the pool that has this number of threads.
  void setPool(std::optional<int64_t> threads) { pool = threads; }

  /// Waits until no other launch has any of the ranges, and then has them until
  /// it is destroyed. Fails if this launch is cancelled first.
  llvm::Error take();

private:
  bool conflictsWith(const Turn &other) const;

  llvm::SmallVector<llvm::AddressRange, 16> ranges;
  std::optional<int64_t> pool;
  std::thread::id thread = std::this_thread::get_id();
};

} // namespace tilewright::capi
