#include "backends/amdgpu/Lowering/Ocml.h"

#include "llvm/IR/Constants.h"

namespace tilewright::amdgpu {

/// The library reads its configuration from constants that its user defines.
/// Those left at zero permit shortcuts, such as ignoring NaN or denormals.
static void defineOcmlControls(const Chip &chip, llvm::Module &module) {
  for (llvm::GlobalVariable &control : module.globals()) {
    llvm::StringRef name = control.getName();
    if (!control.isDeclaration() || !name.consume_front("__oclc_"))
      continue;
    unsigned value = llvm::StringSwitch<unsigned>(name)
                         .Case("ISA_version", chip.isaVersion)
                         .Case("correctly_rounded_sqrt32", 1)
                         .Case("wavefrontsize64", chip.waveSize == 64 ? 1 : 0)
                         .Default(0);
    control.setInitializer(
        llvm::ConstantInt::get(control.getValueType(), value));
    control.setConstant(true);
    control.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

DeviceLibrary findOcml(const Chip &chip) {
  return {.path = findLibraryFile("amdgcn/bitcode/ocml.bc", "ROCM_PATH",
                                  {"/opt/rocm", "/usr/lib/x86_64-linux-gnu",
                                   "/usr/lib/aarch64-linux-gnu", "/usr/lib64",
                                   "/usr/lib"},
                                  "backends/amd/lib/ocml.bc"),
          .prefix = "__oc",
          .warningIfMissed =
              "ROCm's device library was not found, so math functions are "
              "expanded in line; install rocm-device-libs, or set ROCM_PATH",
          .configure = std::bind_front(defineOcmlControls, chip)};
}

} // namespace tilewright::amdgpu
