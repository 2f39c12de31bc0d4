// A stage's output, prepared for reading beside the source.
#pragma once

#include "core/compile/Stage.h"

#include "llvm/Support/JSON.h"

namespace tilewright {

/// What the page shows of a stage: its `lines`, each with the line of
/// `sourceFile` that it came from, and its GPU `layouts`. A binary has neither.
llvm::json::Value makeListing(llvm::StringRef stage, const Artifact &artifact,
                              llvm::StringRef sourceFile);

} // namespace tilewright
