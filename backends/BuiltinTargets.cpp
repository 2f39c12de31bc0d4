#include "backends/BuiltinTargets.h"

#include "backends/amdgpu/Target.h"
#include "backends/host/Target.h"
#include "backends/nvptx/Target.h"
#include "backends/riscv/Target.h"
#include "core/execute/InterpreterTarget.h"

namespace tilewright {

void registerBuiltinTargets(TargetRegistry &registry) {
  registerInterpreter(registry);
  amdgpu::registerTargets(registry);
  nvptx::registerTargets(registry);
  riscv::registerTargets(registry);
  host::registerTargets(registry);
}

} // namespace tilewright
