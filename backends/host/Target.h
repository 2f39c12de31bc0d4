#pragma once

namespace tilewright {
class TargetRegistry;
} // namespace tilewright

namespace tilewright::host {

/// Adds the target for this machine's own processor.
void registerTargets(TargetRegistry &registry);

} // namespace tilewright::host
