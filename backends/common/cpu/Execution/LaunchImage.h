#pragma once

#include "backends/common/cpu/Execution/MemoryFile.h"
#include "runtime/Launch.h"
#include "runtime/cpu/runner/Runner.h"

#include "llvm/ADT/AddressRanges.h"

namespace tilewright {

/// Places a launch in the image that runtime/cpu/runner/Runner.h describes.
/// Each buffer ends as near to the end of a page as its alignment allows:
///
///   | guard | canary  buffer  canary | guard |
///
/// A guard stops any access. A canary fills the rest of the buffer's pages with
/// a pattern, and so shows writes. Buffers that must keep their addresses may
/// share pages, and have no guards but the unmapped pages between them.
class LaunchImage {
public:
  LaunchImage(const Launch &launch, const MemoryFile &file);

  /// Replaces all that the file holds.
  llvm::Error write(unsigned threads, int logFile) const;

  /// The parts of the file that are not guards, starting with the header.
  std::vector<llvm::AddressRange> listContent() const;

  /// Checks the canaries, and copies the buffers back into the launch.
  llvm::Error readBack() const;

  /// The error for a forbidden access at `address`, which lies `offset` bytes
  /// from the start of the runner's image.
  llvm::Error explainFault(int64_t offset, uint64_t address) const;

private:
  /// Offsets in the image, in increasing order.
  struct Placement {
    uint64_t lowerGuard;
    uint64_t firstPage;
    uint64_t begin;
    uint64_t end;
    uint64_t upperGuard;
    uint64_t limit;
  };

  void placeBetweenGuards(const BufferRef &buffer, uint64_t pageBytes);
  void placeAt(uint64_t address, uint64_t bytes, uint64_t pageBytes);
  llvm::Error explainAccess(int64_t offset, llvm::StringRef verb) const;
  std::vector<uint8_t> buildHeader(unsigned threads, int logFile) const;
  llvm::Error checkCanary(uint64_t begin, uint64_t end) const;

  const Launch &launch;
  const MemoryFile &file;
  /// One for each buffer.
  std::vector<Placement> placements;
  std::vector<TwImageGuard> guards;
  std::vector<TwImageMapping> mappings;
  uint64_t size = 0;
};

} // namespace tilewright
