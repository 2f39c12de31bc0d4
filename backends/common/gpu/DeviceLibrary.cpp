#include "backends/common/gpu/DeviceLibrary.h"

#include "core/support/Error.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SourceMgr.h"

namespace tilewright {

std::string findLibraryFile(llvm::StringRef file, llvm::StringRef variable,
                            llvm::ArrayRef<llvm::StringRef> roots,
                            llvm::StringRef tritonsFile) {
  std::optional<std::string> chosen = llvm::sys::Process::GetEnv(variable);
  llvm::SmallVector<llvm::StringRef> folders(roots);
  if (chosen)
    folders = {*chosen};
  for (llvm::StringRef folder : folders)
    if (std::string path = (folder + "/" + file).str();
        llvm::sys::fs::exists(path))
      return path;
  if (auto triton = llvm::sys::Process::GetEnv("TILEWRIGHT_TRITON_DIR"))
    if (std::string path = (*triton + "/" + tritonsFile).str();
        llvm::sys::fs::exists(path))
      return path;
  return "";
}

std::string DeviceLibrary::getFingerprint() const {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status))
    return path;
  return llvm::formatv(
      "{0} {1} {2}", path, status.getSize(),
      status.getLastModificationTime().time_since_epoch().count());
}

const llvm::Function *
DeviceLibrary::findUndefined(const llvm::Module &module) const {
  for (const llvm::Function &function : module)
    if (function.isDeclaration() && function.getName().starts_with(prefix))
      return &function;
  return nullptr;
}

llvm::Error DeviceLibrary::linkInto(llvm::Module &module) const {
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(path, diagnostic, module.getContext());
  if (!library)
    return makeError("cannot read {0}: {1}", path, diagnostic.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return makeError("cannot link {0}", path);
  if (const llvm::Function *missing = findUndefined(module))
    return makeError("{0} has no function {1}", path, missing->getName());

  for (llvm::Function &function : llvm::drop_begin(module)) {
    if (function.isDeclaration())
      continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  if (configure)
    configure(module);
  return llvm::Error::success();
}

llvm::Value *DeviceLibrary::call(llvm::IRBuilderBase &b, llvm::StringRef name,
                                 llvm::ArrayRef<llvm::Value *> operands,
                                 llvm::Type *resultType) {
  wasMissed = path.empty();
  if (wasMissed)
    return nullptr;
  auto *type = llvm::FunctionType::get(
      resultType,
      llvm::map_to_vector(operands, std::mem_fn(&llvm::Value::getType)),
      /*isVarArg=*/false);
  llvm::Module *module = b.GetInsertBlock()->getModule();
  return b.CreateCall(module->getOrInsertFunction(name, type), operands);
}

} // namespace tilewright
