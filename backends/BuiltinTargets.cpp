#include "backends/BuiltinTargets.h"

#include "backends/Includes.inc"
#include "core/execute/InterpreterTarget.h"

namespace tilewright {

void registerBuiltinTargets(TargetRegistry &registry) {
  registerInterpreter(registry);
#include "backends/Registrations.inc"
}

} // namespace tilewright
