#pragma once

#include "core/compile/Target.h"

namespace tilewright {

void registerHostTarget(TargetRegistry &registry);

} // namespace tilewright
