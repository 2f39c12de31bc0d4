#pragma once

#include "capi/Kernel.h"

#include "llvm/ADT/AddressRanges.h"

namespace tilewright::capi {

/// A stretch of the caller's memory. Allocations that overlap become one, so
/// that they alias as they should.
struct Allocation {
  /// One of the allocations that the caller named.
  struct Part {
    llvm::AddressRange range;
    bool isWritable;
    /// Nothing for one that only a stored address can reach.
    std::optional<unsigned> argument;
  };

  llvm::AddressRange range;
  /// In increasing order of their starts.
  std::vector<Part> parts;

  std::span<uint8_t> getBytes() const {
    return {std::bit_cast<uint8_t *>(range.start()), range.size()};
  }

  bool isReadOnly() const;
  /// Whether every byte lies in a part that may be written.
  bool isWritable() const;
};

/// In increasing order.
std::vector<Allocation> findAllocations(const LaunchRequest &request);

/// The buffer for a launch on the allocation itself.
llvm::Expected<BufferRef> describeBuffer(const LaunchRequest &request,
                                         const Allocation &allocation);

/// Runs a launch once its buffers are listed.
using RunLaunch = llvm::function_ref<llvm::Error(const Launch &)>;

/// Whether what a successful launch wrote stays in the caller's memory.
enum class Results : uint8_t { Keep, Discard };

/// `launch` has a buffer for each of `allocations`. This replaces those with
/// copies, and runs it.
llvm::Error runOnCopies(llvm::ArrayRef<Allocation> allocations, Launch launch,
                        RunLaunch run, Results results,
                        const LaunchRequest &request);

/// Runs `launch`, whose slots point into the caller's memory, so that a failure
/// changes nothing. `checksInPlace` is as for the kernel that `run` launches.
llvm::Error runOnHostMemory(const LaunchRequest &request, Launch launch,
                            bool checksInPlace, RunLaunch run, Results results);

} // namespace tilewright::capi
