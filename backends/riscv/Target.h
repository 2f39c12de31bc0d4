#pragma once

namespace tilewright {
class TargetRegistry;
} // namespace tilewright

namespace tilewright::riscv {

/// Adds the target for RISC-V with the vector extension.
void registerTargets(TargetRegistry &registry);

} // namespace tilewright::riscv
