#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/SkipAnalysis.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

bool isReadingMethod(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"get", "keys", "values", "items", "copy", "index", "count", "union",
       "issubset", "intersection", "all_kwargs"},
      name);
}

/// Adds the known objects that a variable may hold.
static void addCandidates(Object *bound, Objects &found) {
  if (auto *import = dyn_cast_if_present<PendingImport>(bound))
    bound = import->result;
  if (auto *unknown = dyn_cast_if_present<Unavailable>(bound))
    llvm::append_range(found, unknown->candidates);
  else if (bound)
    found.push_back(bound);
}

/// `os.environ` keeps each variable in a field, so that one can be lost alone.
static bool isEnvironment(Object *object) {
  return isLibraryInstance(object, "_Environment");
}

static bool isCallOf(const Node &node, ArrayRef<StringRef> names) {
  return node.is(NodeKind::Call) && node[0].is(NodeKind::Name) &&
         llvm::is_contained(names, node[0].text);
}

bool SkipAnalysis::isNamespaceCall(const Node &node) const {
  return node.children.size() == 1 && (isCallOf(node, {"globals"}) ||
                                       (isCallOf(node, {"locals", "vars"}) &&
                                        place.scope == place.module->globals));
}

Objects SkipAnalysis::followForeignGlobals(const Node &node) {
  Objects modules;
  if (node.is(NodeKind::Attribute) && node.text == "f_globals") {
    modules.push_back(place.module);
    for (Frame *frame = &interpreter.getFrame(); frame; frame = frame->caller)
      if (frame->module && !frame->module->isLibrary)
        modules.push_back(frame->module);
  } else if (node.is(NodeKind::Attribute) && node.text == "__globals__") {
    for (Object *owner : follow(node[0]))
      if (auto *function = dyn_cast<Function>(owner))
        modules.push_back(function->module);
  }
  return modules;
}

void SkipAnalysis::watch(const void *owner, StringRef name) {
  if (!place.isKept || !place.watcher.expression)
    return;
  auto &watchers = interpreter.getHostState().watchers[{owner, name}];
  if (watchers.empty() ||
      watchers.back().expression != place.watcher.expression ||
      watchers.back().use != place.watcher.use ||
      watchers.back().scope != place.watcher.scope)
    watchers.push_back(place.watcher);
}

void SkipAnalysis::visitAccess(const Node &node, Use use) {
  llvm::SaveAndRestore watcher(place.watcher,
                               {&node, use, place.module, place.scope});
  if (use == Use::Store)
    return visitTarget(node);
  if (use == Use::Escape)
    expose(followForeignGlobals(node), use);
  // Under another name, these may run any text at any later time.
  bool isHandedOn = use == Use::Escape && isBuiltin(node);
  if ((isHandedOn || node.source.starts_with("builtins.")) &&
      (node.text == "exec" || node.text == "eval")) {
    llvm::SaveAndRestore isKept(place.isKept, true);
    expose(place.module, Use::Escape);
  }
  expose(follow(node), use);
}

Objects SkipAnalysis::follow(const Node &node) {
  Objects found;
  if (node.is(NodeKind::Name)) {
    found = followName(node.text);
  } else if (node.is(NodeKind::Subscript)) {
    found = followItem(node);
  } else if (node.is(NodeKind::Call)) {
    found = followCall(node);
  } else if (!node.is(NodeKind::Attribute)) {
    visit(node, Use::Escape);
  } else if (isNamespaceCall(node[0])) {
    expose(place.module,
           isReadingMethod(node.text) ? Use::Contents : Use::Escape);
  } else if (node.text == "__class__") {
    visit(node[0], Use::Read);
    found = followName("__class__");
  } else {
    if (!isReadingMethod(node.text))
      expose(followForeignGlobals(node[0]), Use::Escape);
    found = followAttribute(follow(node[0]), node.text);
  }
  // What has run may have taken its result out of the place where it was.
  if (place.module == interpreter.getFrame().module)
    for (auto [call, result] : interpreter.getFrame().returnedCalls)
      if (call == &node)
        found.push_back(result);
  return found;
}

Objects SkipAnalysis::followName(StringRef name) {
  Scope &scope = findReadScope(*place.module, *place.scope, name);
  if (scope.serial != 0)
    watch(&scope, name);
  Objects found;
  if (Object *bound = scope.variables.lookup(name))
    addCandidates(bound, found);
  else if (scope.kind == Scope::Kind::Module)
    for (const StarImport &import : place.module->starImports)
      llvm::append_range(found, followAttribute(import.source, name));
  return found;
}

Objects SkipAnalysis::followSelf() {
  for (Scope *scope = place.scope.get(); scope; scope = scope->parent.get())
    if (scope->facts)
      return followName(scope->facts->self);
  return {};
}

void SkipAnalysis::followMember(Object *owner, Class &type, StringRef name,
                                Objects &found) {
  for (Class *ancestor : type.lineage)
    watch(ancestor, name);
  Objects members;
  addCandidates(findClassAttribute(type, name), members);
  if (!findClassAttribute(type, name) && name != "__name__")
    expose(owner, Use::Escape);
  for (Object *member : members) {
    auto *function = dyn_cast<Function>(member);
    Function::Binding binding =
        function ? function->binding : Function::Binding::Static;
    if (binding == Function::Binding::Static ||
        (binding != Function::Binding::Class && owner == &type)) {
      found.push_back(member);
      continue;
    }
    Object *method = interpreter.makeMethod(
        function, binding == Function::Binding::Class ? &type : owner);
    if (binding == Function::Binding::Property)
      expose(method, Use::Call);
    else
      found.push_back(method);
  }
}

Objects SkipAnalysis::followAttribute(ArrayRef<Object *> owners,
                                      StringRef name) {
  Objects found;
  for (Object *owner : owners) {
    Instance *instance = getInstance(owner);
    auto *function = dyn_cast<Function>(owner);
    if (name == "__dict__") {
      // Through this, even a frozen instance can change.
      if (instance)
        lose(instance);
      expose(owner, Use::Escape);
    } else if (function && function->attributes.lookup(name)) {
      watch(owner, name);
      addCandidates(function->attributes.lookup(name), found);
    } else if (auto *module = dyn_cast<Module>(owner)) {
      if (module->isLibrary)
        runModule(interpreter, *module);
      const Variables &globals = module->globals->variables;
      watch(module->globals.get(), name);
      addCandidates(globals.lookup(name), found);
      if (!globals.lookup(name) && globals.lookup("__getattr__"))
        expose(globals.lookup("__getattr__"), Use::Call);
    } else if (instance && instance->fields.lookup(name)) {
      watch(owner, name);
      addCandidates(instance->fields.lookup(name), found);
    } else if (instance && !instance->type->isLibrary) {
      watch(owner, name);
      followMember(owner, *instance->type, name, found);
    } else if (auto *type = dyn_cast<Class>(owner)) {
      followMember(owner, *type, name, found);
    } else if (name == "value") {
      // Of a `tl.constexpr`.
      found.push_back(owner);
    } else if (name != "__name__") {
      expose(owner, isReadingMethod(name) ? Use::Contents : Use::Escape);
    }
  }
  return found;
}

/// The item that a literal selects. Null if that cannot be told.
static Object *findLiteralItem(Object *container, const Node &index) {
  if (container->lostBy)
    return nullptr;
  auto *sequence = dyn_cast<Sequence>(container);
  size_t position = 0;
  if (sequence && index.is(NodeKind::Integer) &&
      !index.text.getAsInteger(10, position) &&
      position < sequence->items.size())
    return sequence->items[position];
  if (auto *dict = dyn_cast<Dict>(container);
      dict && index.is(NodeKind::String))
    for (auto [key, value] : llvm::zip(dict->keys, dict->values))
      if (auto *text = dyn_cast<StringObject>(key);
          text && text->value == index.text)
        return value;
  return nullptr;
}

Objects SkipAnalysis::followItem(const Node &node) {
  const Node &index = node[1];
  visit(index, Use::Read);
  if (node[0].source == "sys.modules") {
    if (index.source == "__name__")
      return {place.module};
    std::optional<StringRef> name = findText(index);
    return name ? followImport(*name) : Objects();
  }
  if (isNamespaceCall(node[0]) && index.is(NodeKind::String))
    return followAttribute(place.module, index.text);
  Objects found;
  for (Object *container : follow(node[0])) {
    watch(container, "");
    if (Object *item = findLiteralItem(container, index))
      found.push_back(item);
    else
      expose(container, Use::Contents);
  }
  return found;
}

bool SkipAnalysis::isBuiltin(const Node &callee) {
  return callee.is(NodeKind::Name) &&
         &findReadScope(*place.module, *place.scope, callee.text) ==
             place.module->globals.get() &&
         !place.module->globals->variables.lookup(callee.text);
}

/// What a built-in does at most with its first argument, and with the others.
static std::pair<Use, Use> getBuiltinUses(const Node &call) {
  if (isCallOf(call, {"len", "isinstance", "issubclass", "print", "int",
                      "float", "bool", "str", "repr", "hasattr", "range",
                      "callable", "format", "id", "hash", "type"}))
    return {Use::Read, Use::Read};
  if (isCallOf(call, {"list", "tuple", "set", "frozenset", "zip", "enumerate",
                      "any", "all", "reversed", "sorted", "iter"}))
    return {Use::Contents, Use::Contents};
  if (isCallOf(call, {"dict", "sum", "getattr"}) ||
      (isCallOf(call, {"min", "max"}) && call.children.size() == 2))
    return {Use::Contents, Use::Escape};
  return {Use::Escape,
          isCallOf(call, {"map", "filter"}) ? Use::Contents : Use::Escape};
}

void SkipAnalysis::visitCodeInText(const Node &call) {
  // A namespace that is given escapes, as any argument does.
  if (call.children.size() > 2 && call[2].source != "None" &&
      !call[2].is(NodeKind::Keyword))
    return;
  std::optional<StringRef> text = findText(call[1]);
  // A text may run itself.
  Module *code = text && runningTexts.insert(*text).second
                     ? createModule(interpreter, "", "<string>", text->str())
                     : nullptr;
  if (!code) {
    if (interpreter.hasFailed())
      interpreter.takeException();
    return expose(place.module, Use::Escape);
  }
  visit(code->file->getBody(), Use::Escape);
  runningTexts.erase(*text);
  if (call[0].text == "exec")
    loseGlobals(interpreter, *place.module, cause);
}

/// Empty if the call does nothing but use its arguments.
std::optional<Objects> SkipAnalysis::followBuiltinCall(const Node &node) {
  ArrayRef<const Node *> arguments = node.children.drop_front();
  bool hasLiteralName =
      arguments.size() >= 2 && arguments[1]->is(NodeKind::String);
  if (isNamespaceCall(node))
    return Objects{place.module};
  if (isCallOf(node, {"exec", "eval"}) && !arguments.empty())
    visitCodeInText(node);
  if (isCallOf(node, {"exec", "eval", "locals", "vars"}) &&
      place.scope != place.module->globals)
    exposeScopes(place.scope.get(), "__class__");
  if (isCallOf(node, {"vars"}) && arguments.size() == 1)
    return followAttribute(follow(*arguments[0]), "__dict__");
  if (isCallOf(node, {"super"})) {
    expose(arguments.size() == 2 ? follow(*arguments[1]) : followSelf(),
           Use::Escape);
    return Objects();
  }
  if (isCallOf(node, {"type"}) && arguments.size() == 1) {
    Objects types = followName("__class__");
    for (Object *value : follow(*arguments[0]))
      if (auto *instance = dyn_cast<Instance>(value))
        types.push_back(instance->type);
    return types;
  }
  if (!hasLiteralName || !isCallOf(node, {"getattr", "setattr", "delattr"}))
    return std::nullopt;
  visitAll(arguments.drop_front(2), Use::Escape);
  Objects owners = follow(*arguments[0]);
  if (node[0].text == "getattr")
    return followAttribute(owners, arguments[1]->text);
  loseAttribute(owners, arguments[1]->text);
  return Objects();
}

Objects SkipAnalysis::followCall(const Node &node) {
  const Node &callee = node[0];
  ArrayRef<const Node *> arguments = node.children.drop_front();
  const Node *literal = !arguments.empty() && arguments[0]->is(NodeKind::String)
                            ? arguments[0]
                            : nullptr;
  if (!arguments.empty() &&
      (callee.text == "import_module" || callee.text == "__import__"))
    if (std::optional<StringRef> name = findText(*arguments[0]))
      return followImport(*name);
  if (std::optional<Objects> found = followImportStateCall(node))
    return *found;
  if (literal &&
      (callee.text == "patch" || callee.source.ends_with("patch.dict")))
    losePatched(literal->text);
  // This is how a frozen dataclass sets its own fields.
  if (callee.text == "__setattr__" && !arguments.empty())
    followAttribute(arguments.size() == 3 ? follow(*arguments[0])
                                          : followSelf(),
                    "__dict__");
  std::pair<Use, Use> uses = {Use::Escape, Use::Escape};
  if (isBuiltin(callee)) {
    if (std::optional<Objects> found = followBuiltinCall(node))
      return *found;
    uses = getBuiltinUses(node);
  }
  if (literal && callee.is(NodeKind::Attribute) &&
      (callee.text == "setdefault" || callee.text == "pop") &&
      !isNamespaceCall(callee[0])) {
    for (Object *owner : follow(callee[0])) {
      if (isEnvironment(owner))
        loseAttribute(owner, literal->text);
      else
        expose(followAttribute(owner, callee.text), Use::Call);
    }
  } else {
    visit(callee, Use::Call);
  }
  for (const Node *argument : arguments)
    visit(*argument,
          argument == arguments.front() && !argument->is(NodeKind::Keyword)
              ? uses.first
              : uses.second);
  return {};
}

void SkipAnalysis::visitTarget(const Node &target) {
  if (target.is(NodeKind::Name))
    return loseName(target.text);
  if (target.is(NodeKind::Attribute))
    return loseAttribute(follow(target[0]), target.text);
  visit(target[1], Use::Escape);
  Objects containers = follow(target[0]);
  llvm::append_range(containers, followForeignGlobals(target[0]));
  for (Object *container : containers) {
    if (isLibraryInstance(container, "_Modules"))
      loseModuleEntry(container, target[1]);
    else if (target[1].is(NodeKind::String) &&
             (isa<Module>(container) || isEnvironment(container)))
      loseAttribute(container, target[1].text);
    else
      expose(container, Use::Escape);
  }
}

void SkipAnalysis::loseVariable(const void *owner, Variables &variables,
                                StringRef name, ArrayRef<Object *> candidates) {
  Objects all(candidates);
  all.push_back(variables.lookup(name));
  variables[name] = makeUnknown(interpreter, cause, all);
  watch(owner, name);
}

void SkipAnalysis::loseName(StringRef name, ArrayRef<Object *> candidates) {
  Scope &scope = findWriteScope(*place.module, *place.scope, name);
  if (scope.serial != 0 || !candidates.empty())
    loseVariable(&scope, scope.variables, name, candidates);
}

void SkipAnalysis::loseAttribute(ArrayRef<Object *> owners, StringRef name) {
  for (Object *owner : owners) {
    Instance *instance = getInstance(owner);
    if (name == "value" && mayBeWrapped(interpreter, owner))
      lose(owner);
    if (auto *module = dyn_cast<Module>(owner)) {
      // A built-in module must not bind the name again later.
      if (module->isLibrary)
        runModule(interpreter, *module);
      loseVariable(module->globals.get(), module->globals->variables, name);
    } else if (instance && !isEnvironment(owner) &&
               (name == "__class__" || name == "__dict__" ||
                hasCustomStore(*instance->type, name))) {
      expose(owner, Use::Escape);
    } else if (instance) {
      loseVariable(owner, instance->fields, name);
    } else if (auto *type = dyn_cast<Class>(owner)) {
      loseVariable(owner, type->attributes, name);
    } else if (auto *function = dyn_cast<Function>(owner)) {
      if (isCodeAttribute(name))
        lose(function);
      loseVariable(owner, function->attributes, name);
    }
  }
}

} // namespace tilewright::frontend
