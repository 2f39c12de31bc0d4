#pragma once

#include "core/compile/Target.h"

namespace tilewright {

void registerRiscvTarget(TargetRegistry &registry);

} // namespace tilewright
