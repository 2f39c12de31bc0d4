// A vendor's math library. It is LLVM bitcode, of which a kernel takes only the
// functions that it calls.

#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <string>

namespace tilewright {

/// The path of `file` under the folder that the environment's `variable` names,
/// or else under one of `roots`. Failing that, it is the copy at `tritonsFile`
/// in the package that TILEWRIGHT_TRITON_DIR names. Empty if there is none.
std::string findLibraryFile(llvm::StringRef file, llvm::StringRef variable,
                            llvm::ArrayRef<llvm::StringRef> roots,
                            llvm::StringRef tritonsFile);

struct DeviceLibrary {
  /// Empty if it is not installed. Math functions are then expanded in line.
  std::string path;
  /// What the names of its functions start with.
  llvm::StringRef prefix;
  /// For a kernel that would have called it, had it been installed.
  llvm::StringRef warningIfMissed;
  /// A library asks for the chip and the math modes. The answers come from a
  /// function that runs after linking, or from an LLVM pass before inlining.
  std::function<void(llvm::Module &)> configure;
  llvm::StringRef configurePass;
  bool wasMissed = false;

  /// Changes when the file does.
  std::string getFingerprint() const;

  /// Calls the function `name`. Returns null if the library is not installed.
  llvm::Value *call(llvm::IRBuilderBase &b, llvm::StringRef name,
                    llvm::ArrayRef<llvm::Value *> operands,
                    llvm::Type *resultType);

  /// A function of the library that `module` calls and lacks, or null.
  const llvm::Function *findUndefined(const llvm::Module &module) const;

  /// Adds the functions that `module` calls, marked to be inlined.
  llvm::Error linkInto(llvm::Module &module) const;
};

} // namespace tilewright
