#include "core/frontend/eval/ModuleSearch.h"

#include "core/frontend/Limits.h"
#include "core/frontend/eval/ImportState.h"
#include "core/frontend/eval/Unknown.h"
#include "core/support/InputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilewright::frontend {

static std::optional<std::string>
readSource(Interpreter &interpreter, const std::string &path, bool isLibrary) {
  if (isLibrary) {
    std::optional<StringRef> text =
        interpreter.getEnvironment().findLibrarySource(path);
    return text ? std::optional(text->str()) : std::nullopt;
  }
  uint64_t size = 0;
  if (!llvm::sys::fs::is_regular_file(path) ||
      llvm::sys::fs::file_size(path, size))
    return std::nullopt;
  // One byte past the limit is enough for the parser to refuse the file.
  auto buffer = llvm::MemoryBuffer::getFileSlice(
      path, std::min<uint64_t>(size, limits::kFileBytes + 1), 0);
  if (!buffer)
    return std::nullopt;
  noteInputFile(path);
  return (*buffer)->getBuffer().str();
}

/// Loads `stem`/__init__.py or `stem`.py. Null, with no exception, if neither
/// exists.
static Module *loadModule(Interpreter &interpreter, StringRef name,
                          const std::string &stem, bool isLibrary) {
  for (bool isPackage : {true, false}) {
    std::string path = stem + (isPackage ? "/__init__.py" : ".py");
    std::optional<std::string> text = readSource(interpreter, path, isLibrary);
    if (!text)
      continue;
    Module *module =
        createModule(interpreter, name, path, std::move(*text), isLibrary);
    if (module && isPackage)
      module->directory = stem;
    return module;
  }
  return nullptr;
}

static Module *searchDirectories(Interpreter &interpreter, StringRef name,
                                 ArrayRef<std::string> directories) {
  StringRef leaf = name.substr(name.rfind('.') + 1);
  for (const std::string &directory : directories) {
    Module *module =
        loadModule(interpreter, name, directory + "/" + leaf.str(), false);
    if (module || interpreter.hasFailed())
      return module;
  }
  // As in Python, a plain folder is a package only if nothing else matches.
  if (isListed(interpreter, "standard_modules", name))
    return nullptr;
  for (const std::string &directory : directories) {
    std::string folder = directory + "/" + leaf.str();
    if (!llvm::sys::fs::is_directory(folder))
      continue;
    Module *package = makeModule(interpreter, name, /*isLibrary=*/false);
    package->directory = folder;
    return package;
  }
  return nullptr;
}

static Module *findBuiltInSubmodule(Interpreter &interpreter, Module &parent,
                                    StringRef name, StringRef leaf) {
  std::string folder = llvm::join(llvm::split(parent.name, '.'), "/");
  if (Module *module =
          loadModule(interpreter, name, folder + "/" + leaf.str(), true))
    return module;
  // One built-in module stands in for several of upstream's, through aliases.
  if (Object *alias = findGlobal(interpreter, parent, leaf))
    return dyn_cast_if_present<Module>(
        resolveBinding(interpreter, leaf, alias));
  if (!isListed(interpreter, "third_party", name.split('.').first))
    return nullptr;
  // A stand-in does not hide the rest of an installed package.
  std::vector<std::string> folders;
  for (const std::string &root : interpreter.getEnvironment().searchDirectories)
    folders.push_back((llvm::Twine(root) + "/" + folder).str());
  return searchDirectories(interpreter, name, folders);
}

static Module *findTopLevelModule(Interpreter &interpreter, StringRef name) {
  if (Module *module = loadModule(interpreter, name, name.str(), true)) {
    // The library knows some of its names, but not whether it is installed.
    if (name != "_names" && isListed(interpreter, "third_party", name)) {
      interpreter.raise("ModuleNotFoundError",
                        "it is not known whether '{0}' is installed", name);
      module->doubt = deferException(interpreter);
    }
    return module;
  }
  ArrayRef<std::string> given = interpreter.getEnvironment().searchDirectories;
  bool isStandard = isListed(interpreter, "standard_modules", name);
  AddedFolders added = getAddedFolders(interpreter);
  std::vector<std::string> directories = added.front;
  // The last is the kernel's own folder, which may be inside a package. Those
  // between the first and the last are the user's word on where modules are.
  llvm::append_range(directories, added.doubt ? given.drop_front().drop_back()
                                              : given.drop_back(isStandard));
  if (!isStandard)
    llvm::append_range(directories, added.back);
  if (Module *module = searchDirectories(interpreter, name, directories))
    return module;
  if (isStandard)
    return makeModule(interpreter, name, /*isLibrary=*/true);
  if (added.doubt)
    interpreter.raise("ModuleNotFoundError",
                      "'sys.path' is not known, so give the folder of '{0}' "
                      "with -I ({1})",
                      name, added.doubt->reason.message);
  return nullptr;
}

Module *findModule(Interpreter &interpreter, StringRef name) {
  if (interpreter.hasFailed())
    return nullptr;
  if (Module *known = interpreter.getModules().lookup(name))
    return known;
  Interpreter::Descent descent(interpreter);
  if (!descent || name.empty())
    return nullptr;
  Module *module = nullptr;
  auto [parentName, leaf] = name.rsplit('.');
  Module *parent = leaf.empty() ? nullptr : findModule(interpreter, parentName);
  if (leaf.empty())
    module = findTopLevelModule(interpreter, name);
  else if (parent && parent->isLibrary)
    module = findBuiltInSubmodule(interpreter, *parent, name, leaf);
  else if (parent && !parent->directory.empty())
    module = searchDirectories(interpreter, name, parent->directory);
  if (module)
    interpreter.getModules()[name] = module;
  return module;
}

bool isBuiltInModule(Interpreter &interpreter, StringRef name) {
  std::string stem = llvm::join(llvm::split(name, '.'), "/");
  auto *findSource = interpreter.getEnvironment().findLibrarySource;
  return findSource(stem + ".py") || findSource(stem + "/__init__.py");
}

bool isListed(Interpreter &interpreter, StringRef table, StringRef name) {
  Module *tables = findModule(interpreter, "_names");
  auto *listed = dyn_cast_if_present<StringObject>(
      tables ? findGlobal(interpreter, *tables, table) : nullptr);
  llvm::SmallVector<StringRef> words;
  if (listed)
    llvm::SplitString(listed->value, words);
  return llvm::is_contained(words, name);
}

} // namespace tilewright::frontend
