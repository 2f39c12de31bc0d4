#include "core/frontend/KernelLookup.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Bindings.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Structure.h"
#include "core/frontend/eval/Unknown.h"
#include "core/support/Spelling.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilewright::frontend {

namespace path = llvm::sys::path;

PackagePlace findPackagePlace(StringRef file) {
  StringRef folder =
      path::has_parent_path(file) ? path::parent_path(file) : ".";
  PackagePlace place = {path::stem(file).str(), folder.str(), folder.str()};
  llvm::SmallString<256> absolute;
  if (llvm::sys::fs::real_path(folder, absolute))
    return place;
  // A folder between two packages needs no `__init__.py` of its own.
  std::string dotted = place.moduleName;
  for (StringRef package = absolute;
       path::has_parent_path(package) && !path::filename(package).contains('.');
       package = path::parent_path(package)) {
    dotted = (path::filename(package) + "." + dotted).str();
    if (llvm::sys::fs::exists(package + "/__init__.py")) {
      place.moduleName = dotted;
      place.root = path::parent_path(package).str();
    }
  }
  return place;
}

namespace {

/// A `@triton.jit` function, found by its text so that nothing is evaluated.
struct Candidate {
  /// "kernel", or "owner.kernel".
  std::string name;
  const Node *definition;
  /// The function or class that it is defined in; null at the top level.
  const Node *owner;
};

using Candidates = std::vector<Candidate>;

} // namespace

static void collectCandidates(const Node &node, const Node *owner,
                              Candidates &found) {
  if (node.is(NodeKind::Function) && hasJitDecorator(node)) {
    found.push_back({(owner ? owner->text.str() + "." : "") + node.text.str(),
                     &node, owner});
    return;
  }
  bool opensScope = node.isOneOf(NodeKind::Function, NodeKind::Class);
  if (opensScope && owner)
    return;
  for (const Node *child : node.children)
    if (child)
      collectCandidates(*child, opensScope ? &node : owner, found);
}

static NameSet getCandidateNames(const Candidates &candidates) {
  NameSet names;
  for (const Candidate &candidate : candidates)
    names.insert(candidate.name);
  return names;
}

/// The full name of the one candidate that `name`, which may be empty or lack
/// its owner, can mean.
static std::string completeName(Interpreter &interpreter, Candidates candidates,
                                StringRef name) {
  NameSet used;
  for (const Candidate &candidate : candidates)
    collectUsedNames((*candidate.definition)[1], used);
  auto isOwned = [](const Candidate &candidate) {
    return candidate.owner != nullptr;
  };
  if (name.empty() && !llvm::all_of(candidates, isOwned))
    llvm::erase_if(candidates, isOwned);
  bool hasHelpers = candidates.size() > 1;
  llvm::erase_if(candidates, [&](const Candidate &candidate) {
    StringRef own = candidate.definition->text;
    return name.empty() ? hasHelpers && used.contains(own) : own != name;
  });
  NameSet names = getCandidateNames(candidates);
  if (names.size() > 1)
    interpreter.raise("NameError",
                      "the file has several kernels, so name one: {0}",
                      llvm::join(names, ", "));
  else if (names.empty() && name.empty())
    interpreter.raise("NameError", "the file has no @triton.jit kernel");
  return (names.size() == 1 ? names.front() : name).str();
}

/// Defines a kernel that is local to a function, without calling that, or that
/// is in a class which is unknown. Of the other locals it can use only imports
/// and functions.
static Object *defineLocalKernel(Interpreter &interpreter, Module &module,
                                 const Candidate &kernel) {
  const Node &owner = *kernel.owner;
  Frame frame{.module = &module,
              .scope = interpreter.makeScope(Scope::Kind::Function),
              .at = &owner};
  auto running = interpreter.enter(frame);
  // The other names of a class are not visible in its methods.
  ArrayRef<const Node *> statements;
  NameSet locals;
  if (owner.is(NodeKind::Function)) {
    statements = owner[1].children;
    locals = findBoundNames(statements);
    for (const Node *parameter : owner[0].children)
      locals.insert(parameter->text);
  }
  for (StringRef name : locals)
    frame.scope->variables[name] = makeUnavailable(
        interpreter,
        "'" + name + "' is a local of '" + owner.text +
            "', which is not run; make it a parameter of the kernel",
        "the kernel is defined in this function");
  // A name that the function binds twice may have either meaning.
  auto isBoundOnce = [&](StringRef name) {
    return llvm::count_if(statements, [&](const Node *statement) {
             return findBoundNames(statement).contains(name);
           }) == 1;
  };
  for (const Node *statement : statements)
    if ((statement->is(NodeKind::Function) || isImport(*statement)) &&
        llvm::all_of(findBoundNames(statement), isBoundOnce))
      executeBlock(interpreter, statement);
  executeBlock(interpreter, kernel.definition);
  StringRef name = kernel.definition->text;
  return resolveBinding(interpreter, name, frame.scope->variables.lookup(name));
}

/// The kernel that a name had before skipped code, such as a wrapper, may have
/// rebound it. Null unless there is just one.
static Object *findWrappedKernel(Interpreter &interpreter, Object *bound,
                                 StringRef name) {
  auto *unknown = dyn_cast_if_present<Unavailable>(bound);
  if (!unknown || unknown->ifBound || unknown->candidates.size() != 1)
    return nullptr;
  auto *kernel = dyn_cast<Function>(unknown->candidates.front());
  if (!kernel || kernel->lostBy || kernel->role != Function::Role::Jit ||
      kernel->getName() != name)
    return nullptr;
  kernel = interpreter.copy(*kernel);
  kernel->launchRules.insert(kernel->launchRules.begin(), unknown);
  return kernel;
}

static Object *evaluateKernelName(Interpreter &interpreter, Module &module,
                                  const Candidates &candidates,
                                  StringRef name) {
  auto [global, member] = name.split('.');
  Object *bound = findGlobal(interpreter, module, global);
  bool isUnknown = bound && (isa<Unavailable>(bound) || bound->lostBy);
  auto named =
      llvm::filter_to_vector(candidates, [&](const Candidate &candidate) {
        return candidate.name == name;
      });
  for (const Candidate &candidate : named)
    if (candidate.owner &&
        (candidate.owner->is(NodeKind::Function) || isUnknown))
      return defineLocalKernel(interpreter, module, candidate);
  if (named.size() == 1)
    if (Object *kernel = findWrappedKernel(interpreter, bound, name))
      return kernel;
  // No statement is running, so the message needs a place.
  Frame frame{.module = &module,
              .scope = module.globals,
              .at = named.empty() ? nullptr : named.front().definition};
  auto running = interpreter.enter(frame);
  Object *found = resolveBinding(interpreter, global, bound);
  return found && !member.empty() ? getAttribute(interpreter, found, member)
                                  : found;
}

Function *findKernel(Interpreter &interpreter, Module &module, StringRef name) {
  Candidates candidates;
  collectCandidates(module.file->getBody(), nullptr, candidates);
  if (!findGlobal(interpreter, module, name))
    name = interpreter.intern(completeName(interpreter, candidates, name));
  Object *found = evaluateKernelName(interpreter, module, candidates, name);
  if (!found)
    return interpreter.raise(
        "NameError", "the file has no kernel '{0}'{1}", name,
        suggestName(name, getCandidateNames(candidates).getArrayRef()));
  auto *kernel = dyn_cast<Function>(found);
  if (!kernel || kernel->role != Function::Role::Jit ||
      kernel->module->isLibrary)
    return interpreter.raise("TypeError", "{0} is not a @triton.jit kernel",
                             describe(interpreter, found));
  return kernel;
}

} // namespace tilewright::frontend
