// Skipped code that reaches a module by its name, or changes how it is found.

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/SkipAnalysis.h"

namespace tilewright::frontend {

std::optional<StringRef> SkipAnalysis::findText(const Node &node) {
  if (node.is(NodeKind::String))
    return node.text;
  Objects found = node.is(NodeKind::Name) ? followName(node.text) : Objects();
  if (found.size() != 1 || !isa<StringObject>(found.front()))
    return std::nullopt;
  return interpreter.intern(llvm::cast<StringObject>(found.front())->value);
}

void SkipAnalysis::loseModuleEntry(Object *modules, const Node &key) {
  Variables &entries = llvm::cast<Instance>(modules)->fields;
  if (std::optional<StringRef> name = findText(key))
    return loseVariable(modules, entries, *name);
  // A package that computes a name is taken to register a module of its own.
  if (place.module->isMain ||
      (place.module->directory.empty() && !place.module->name.contains('.')))
    loseVariable(modules, entries, "*");
}

void SkipAnalysis::losePatched(StringRef target) {
  auto [path, leaf] = target.rsplit('.');
  if (leaf.empty())
    return;
  Objects owners = followImport(path.split('.').first);
  StringRef rest = path.split('.').second;
  for (; !rest.empty(); rest = rest.split('.').second) {
    owners = followAttribute(owners, rest.split('.').first);
    if (owners.empty())
      owners = followImport(
          path.drop_back(rest.split('.').second.size()).rtrim('.'));
  }
  expose(followAttribute(owners, leaf), Use::Escape);
  loseAttribute(owners, leaf);
}

std::optional<Objects> SkipAnalysis::followImportStateCall(const Node &node) {
  const Node &callee = node[0];
  if (!callee.is(NodeKind::Attribute) || node.children.size() < 2 ||
      !(callee[0].source.ends_with("modules") ||
        callee[0].source.ends_with("path")))
    return std::nullopt;
  Objects owners = follow(callee[0]);
  if (owners.size() != 1)
    return std::nullopt;
  Objects found;
  if (isLibraryInstance(owners.front(), "_Modules")) {
    if (callee.text != "get")
      loseModuleEntry(owners.front(), node[1]);
    if (std::optional<StringRef> name = findText(node[1])) {
      watch(&interpreter.getModules(), *name);
      if (Module *module = interpreter.getModules().lookup(*name))
        found.push_back(module);
    }
  } else if (isLibraryInstance(owners.front(), "_SearchPath") &&
             (callee.text == "append" || callee.text == "extend")) {
    // What comes last hides nothing.
    loseAttribute(owners, "_back");
  } else {
    return std::nullopt;
  }
  visitAll(node.children.drop_front(), Use::Escape);
  return found;
}

} // namespace tilewright::frontend
