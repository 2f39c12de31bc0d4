#pragma once

#include "core/frontend/Frontend.h"
#include "core/frontend/eval/Interpreter.h"

namespace tilewright::frontend {

/// What one parameter of a kernel is bound to: exactly one of the two.
struct KernelArgument {
  const Parameter *runtime = nullptr;
  Object *constant = nullptr;
};

/// Binds each parameter of `kernel`. A constant comes from `specialization`,
/// else from the first autotune config that agrees with it or from a
/// heuristic, else from its default. Also fills in the configs of
/// `result`.
llvm::SmallVector<KernelArgument>
bindKernelArguments(Interpreter &interpreter, const Function &kernel,
                    const Specialization &specialization,
                    const Constants &scalarValues, const OptionTable &options,
                    FrontendResult &result);

} // namespace tilewright::frontend
