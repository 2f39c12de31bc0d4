// The configs that the tuner tries. Each is a set of constants and options.
#pragma once

#include "core/frontend/Frontend.h"

namespace tilewright {

/// A constant or an option, and the values to try for it.
struct TuningAxis {
  std::string name;
  Constant::Tuple values;
};

constexpr size_t kMaxTuningConfigs = 10'000;

/// Each of `configs` with every combination of the axes' values, which win over
/// the config's own. No configs count as one empty one. Configs that differ
/// only in options are neighbours, and none appears twice.
llvm::Expected<std::vector<Constants>>
listConfigs(llvm::ArrayRef<TuningConfig> configs,
            llvm::ArrayRef<TuningAxis> axes, const OptionTable &options);

/// As "BLOCK=64 num_warps=4".
std::string describeSettings(const Constants &settings);

/// The same for the constants alone, which decide what the kernel computes.
std::string describeConstants(Constants settings, const OptionTable &options);

} // namespace tilewright
