// Has upstream Triton compile a launch, through the Python package.
#pragma once

#include "core/evaluate/compare/Comparison.h"

namespace tilewright {

bool hasUpstreamBackend(const Target &target);

/// A column like `ours`, with upstream's binary for the same constants and
/// options.
llvm::Expected<ColumnRequest> buildWithUpstream(const LaunchFile &launch,
                                                const ColumnRequest &ours);

} // namespace tilewright
