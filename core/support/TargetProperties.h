#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// What a kernel learns when it asks for its target, through `tl.target_info`
/// or `get_current_target()`. The names are those of Triton's `GPUTarget`.
struct TargetProperties {
  std::string backend = "cpu";
  /// A chip's name, or its number where the vendor's Triton backend uses one.
  Constant arch = {std::string()};
  unsigned warpSize = 1;
};

} // namespace tilewright
