#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// A C header that declares the object of a CPU kernel, and wraps twLaunch in
/// `NAME_launch`, a function with the kernel's own parameters. It fails if the
/// kernel's name is not a C identifier.
llvm::Expected<std::string>
buildLauncherHeader(llvm::StringRef kernel,
                    llvm::ArrayRef<Parameter> parameters);

} // namespace tilewright
