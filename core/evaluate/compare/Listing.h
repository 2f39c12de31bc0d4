// A stage's output, prepared for reading beside the source.
#pragma once

#include "core/compile/Stage.h"

namespace tilewright {

struct ListingLine {
  std::string text;
  /// The line of the kernel's file that this came from; 0 if none.
  unsigned sourceLine = 0;
};

/// Which lane holds which element of a GPU tensor.
struct LayoutPicture {
  /// The layout as the IR writes it.
  std::string name;
  std::vector<int64_t> shape;
  /// Where a tensor first has it.
  unsigned sourceLine = 0;
  /// The row-major element at each single bit of a register, lane or warp.
  std::vector<uint32_t> registerBases;
  std::vector<uint32_t> laneBases;
  std::vector<uint32_t> warpBases;
};

struct Listing {
  std::string stage;
  /// Empty for a binary.
  std::vector<ListingLine> lines;
  std::vector<LayoutPicture> layouts;
};

Listing makeListing(llvm::StringRef stage, const Artifact &artifact,
                    llvm::StringRef sourceFile);

} // namespace tilewright
