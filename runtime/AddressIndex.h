#pragma once

#include "runtime/Launch.h"

namespace tilewright {

/// Finds those of a launch's buffers that have an `address`.
class AddressIndex {
public:
  explicit AddressIndex(std::span<const BufferRef> buffers = {});

  bool isEmpty() const { return extents.empty(); }

  /// The number of the buffer that has the byte at `address`.
  std::optional<size_t> find(uint64_t address) const;

  /// The number of the buffer that an access at `address` was probably meant
  /// for, if one lies near it.
  std::optional<size_t> findNearest(uint64_t address) const;

private:
  struct Extent {
    uint64_t begin;
    uint64_t end;
    size_t buffer;
  };

  /// In increasing order. None is empty.
  std::vector<Extent> extents;
};

} // namespace tilewright
