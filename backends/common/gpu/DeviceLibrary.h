// A vendor's math library. It is LLVM bitcode, of which a kernel takes only the
// functions that it calls.

#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <optional>
#include <string>

namespace tilewright {

class DeviceLibrary {
public:
  /// Looks for `file` under the folder that the environment's `variable` names,
  /// or else under each of `roots`. Its functions start with `prefix`.
  static std::optional<DeviceLibrary>
  find(llvm::StringRef file, llvm::StringRef prefix, llvm::StringRef variable,
       llvm::ArrayRef<llvm::StringRef> roots);

  /// Changes when the file does.
  std::string getFingerprint() const;

  bool isCalledBy(const llvm::Module &module) const;

  /// Adds the functions that `module` calls, as internal ones.
  llvm::Error linkInto(llvm::Module &module) const;

  /// The LLVM passes that then inline them.
  std::string getInliningPipeline() const;

  /// A library asks for the chip and the math modes. The answers come from a
  /// function that runs after linking, or from LLVM passes before inlining.
  std::function<void(llvm::Module &)> configure;
  llvm::StringRef configurePasses;

private:
  DeviceLibrary(std::string path, llvm::StringRef prefix)
      : path(std::move(path)), prefix(prefix) {}

  const llvm::Function *findUndefined(const llvm::Module &module) const;

  std::string path;
  llvm::StringRef prefix;
};

/// Declares the function `name` for these operands, and calls it.
llvm::Value *callDeviceFunction(llvm::IRBuilderBase &b, llvm::StringRef name,
                                llvm::ArrayRef<llvm::Value *> operands,
                                llvm::Type *resultType);

} // namespace tilewright
