#include "backends/common/cpu/Execution/CpuDevice.h"

#include "core/compile/codegen/Linker.h"
#include "runtime/cpu/Kernel.h"

using namespace llvm;

namespace tilewright {

std::string getKernelSymbol(StringRef kernel) {
  return (TW_KERNEL_SYMBOL_PREFIX + kernel).str();
}

Expected<std::string> linkSharedLibrary(const Executable &executable) {
  return linkElf({executable.getBinary()}, {"-shared"});
}

Expected<KernelImage>
CpuDevice::buildImage(const Executable &executable) const {
  Expected<std::string> library = linkSharedLibrary(executable);
  if (!library)
    return library.takeError();
  return KernelImage{.loader = std::string(kCpuLoader),
                     .architecture = architecture,
                     .code = std::move(*library),
                     .entry = getKernelSymbol(executable.name)};
}

} // namespace tilewright
