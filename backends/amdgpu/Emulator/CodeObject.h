// Loads one kernel of an hsaco file, as the runtime's loader would.
#pragma once

#include "backends/amdgpu/Emulator/Hardware.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/Error.h"

#include <array>
#include <string>
#include <vector>

namespace tilewright::amdgpu::emulator {

/// One entry of the kernel's `.args` metadata.
struct ArgumentSlot {
  /// The `.value_kind`, such as "by_value" or "hidden_block_count_x".
  std::string kind;
  uint64_t offset = 0;
  uint64_t size = 0;

  /// Whether the runtime fills it, and not the caller.
  bool isHidden() const { return kind.starts_with("hidden_"); }
};

struct Kernel {
  std::string name;
  const Hardware *hardware = nullptr;
  llvm::amdhsa::kernel_descriptor_t descriptor = {};
  /// The loadable segments at their addresses, with relocations applied.
  std::vector<uint8_t> image;
  /// Where a wave starts, as an offset into `image`.
  uint64_t entry = 0;
  /// Where the kernel and the functions that it may call begin.
  std::vector<uint64_t> functions;
  std::vector<ArgumentSlot> slots;
  uint64_t argumentBytes = 0;
  std::array<unsigned, 3> workgroupShape = {1, 1, 1};
  /// What the compiler says it used. The descriptor rounds these up.
  uint64_t usedVectorRegisters = 0;
  uint64_t usedScalarRegisters = 0;
  uint64_t spilledRegisters = 0;

  unsigned workgroupSize() const;
  unsigned waveSize() const;
  unsigned wavesPerWorkgroup() const;
  /// The vector registers that the descriptor allocates, AGPRs included.
  unsigned vectorRegisters() const;
  /// Where the AGPRs start among the vector registers.
  unsigned firstAccumulator() const;
};

/// Relocates the image for `kImageAddress`. The only kernel of a code object
/// answers to any name, since Triton's `repr=` lets a program choose another.
llvm::Expected<Kernel> loadKernel(llvm::StringRef codeObject,
                                  llvm::StringRef name);

} // namespace tilewright::amdgpu::emulator
