#pragma once

namespace tilewright {

class TargetRegistry;

/// Adds the interpreter and every backend that is built in.
void registerBuiltinTargets(TargetRegistry &registry);

} // namespace tilewright
