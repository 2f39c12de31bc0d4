#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <utility>

namespace tilewright {

/// A file that lives in memory and has no name, so that nothing is left behind
/// however the process ends. Unwritten parts take no space.
class MemoryFile {
public:
  static llvm::Expected<MemoryFile> create();

  MemoryFile(MemoryFile &&other) noexcept
      : descriptor(std::exchange(other.descriptor, -1)) {}
  ~MemoryFile();

  int getDescriptor() const { return descriptor; }
  /// Opens the file in any process that has inherited the descriptor.
  std::string getPath() const;
  uint64_t getSize() const;

  /// Makes the file `size` zeros, and rewinds it.
  llvm::Error reset(uint64_t size) const;

  llvm::Error write(uint64_t offset, llvm::ArrayRef<uint8_t> bytes) const;
  llvm::Error read(uint64_t offset, llvm::MutableArrayRef<uint8_t> bytes) const;

private:
  explicit MemoryFile(int descriptor) : descriptor(descriptor) {}

  int descriptor;
};

} // namespace tilewright
