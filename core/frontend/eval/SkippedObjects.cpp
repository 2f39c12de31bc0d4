#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/SkipAnalysis.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

void SkipAnalysis::expose(ArrayRef<Object *> objects, Use use) {
  for (Object *object : objects) {
    if (!object || isPlainScalar(object))
      continue;
    if (Instance *instance = getInstance(object))
      object = instance;
    // One watcher is enough to bring the analysis back to a changed container.
    unsigned way = (2 * static_cast<unsigned>(use)) + place.isKept;
    if (exposed.insert({object, way}).second)
      pending.push_back({object, use, place});
  }
  interpreter.charge(std::ssize(objects));
}

void SkipAnalysis::exposeVariables(const Variables &variables, Use use) {
  for (auto [name, value] : variables)
    expose(value, use);
}

void SkipAnalysis::exposeScopes(const Scope *scope, StringRef readName) {
  for (; scope; scope = scope->parent.get())
    for (auto [name, value] : scope->variables)
      expose(value, name == readName ? Use::Read : Use::Escape);
}

void SkipAnalysis::lose(Object *object) {
  if (!object->lostBy)
    object->lostBy = makeUnknown(interpreter, cause);
}

void SkipAnalysis::apply(Object *object, Use use) {
  llvm::TypeSwitch<Object *>(object)
      .Case([&](Sequence *sequence) {
        if (use == Use::Escape && sequence->isMutable())
          lose(sequence);
        applyToItems(sequence, sequence->items, use);
      })
      .Case([&](Dict *dict) {
        if (use == Use::Escape)
          lose(dict);
        applyToItems(dict, dict->keys, use);
        applyToItems(dict, dict->values, use);
      })
      .Case(
          [&](Function *function) { applyToFunction(*function, nullptr, use); })
      .Case([&](BoundMethod *method) {
        applyToFunction(*method->function, method->self, use);
      })
      .Case([&](Class *type) { applyToClass(*type, use); })
      .Case([&](Instance *instance) { applyToInstance(*instance, use); })
      .Case([&](Iterator *iterator) { applyToIterator(*iterator); })
      .Case([&](Module *module) { applyToModule(*module, use); })
      .Case([&](PendingImport *import) { expose(import->result, use); })
      .Case([&](Unavailable *unknown) { expose(unknown->candidates, use); });
}

void SkipAnalysis::applyToItems(Object *container, ArrayRef<Object *> items,
                                Use use) {
  if (!container->lostBy)
    watch(container, "");
  expose(items, use == Use::Read ? Use::Read : Use::Escape);
}

void SkipAnalysis::applyToFunction(Function &function, Object *self, Use use) {
  if (use == Use::Read || function.role == Function::Role::Jit)
    return;
  if (function.module->isLibrary) {
    expose(self,
           isReadingMethod(function.getName()) ? Use::Contents : Use::Escape);
    expose(function.defaults, Use::Escape);
    // A method that the library makes for a class leaves that class as it is.
    return exposeScopes(function.closure.get(), "cls");
  }
  for (auto &[name, value] : function.attributes) {
    if (use == Use::Call || name.starts_with("__"))
      continue;
    expose(value, Use::Escape);
    value = makeUnknown(interpreter, cause, value);
  }
  const Node &definition = *function.definition;
  // The body of a generator runs when its caller is long gone.
  bool isKept = place.isKept || use != Use::Call ||
                interpreter.getFacts(definition).isGenerator;
  auto &kept = interpreter.getHostState().keptFunctions;
  if (kept.contains({&function, self}) ||
      !(isKept ? kept : called).insert({&function, self}).second)
    return;
  expose(function.setter, use);
  std::shared_ptr<Scope> scope = makeOverlay(definition, function.closure);
  ArrayRef<const Node *> parameters = function.getParameters().children;
  for (auto [parameter, initial] : llvm::zip(parameters, function.defaults))
    scope->variables[parameter->text] = initial;
  if (self && !parameters.empty() && parameters[0]->is(NodeKind::Parameter))
    scope->variables[parameters[0]->text] = self;
  else
    expose(self, Use::Escape);
  visitBody(definition, {function.module, scope, isKept});
}

void SkipAnalysis::applyToClass(Class &type, Use use) {
  if (type.isLibrary || use == Use::Read)
    return;
  // An enumeration refuses changes, and its tables are the library's.
  bool isEnum = hasLibraryBase(type, "Enum");
  if (use != Use::Call && !isEnum)
    lose(&type);
  // Any method may be called on the instances, which are not followed.
  for (Class *ancestor : type.lineage) {
    if (ancestor->isLibrary)
      continue;
    watch(ancestor, "");
    for (auto [name, value] : ancestor->attributes) {
      auto *function = dyn_cast_if_present<Function>(value);
      if (function && (function->binding == Function::Binding::Class ||
                       name == "__new__")) {
        if (!function->module->isLibrary)
          expose(interpreter.makeMethod(function, &type), Use::Escape);
      } else if (function || (!isEnum && name != "__annotations__")) {
        expose(value, Use::Escape);
      }
    }
  }
}

/// Whether comparing, printing or testing an instance may run the user's code.
static bool hasUserOperators(const Class &type) {
  return llvm::any_of(type.lineage, [](const Class *ancestor) {
    return llvm::any_of(ancestor->attributes, [](const auto &attribute) {
      auto *function = dyn_cast_if_present<Function>(attribute.second);
      return function && !function->module->isLibrary &&
             attribute.first.starts_with("__") &&
             !attribute.first.contains("init");
    });
  });
}

void SkipAnalysis::applyToInstance(Instance &instance, Use use) {
  // What `globals()` gives stands for its module.
  if (isLibraryInstance(&instance, "_Namespace"))
    return exposeVariables(instance.fields, use);
  Class &type = *instance.type;
  auto says = [&](StringRef mark) {
    return findClassAttribute(type, mark) != nullptr;
  };
  if (type.isLibrary && says("_is_view"))
    return exposeVariables(instance.fields,
                           use == Use::Read ? Use::Read : Use::Contents);
  if (type.isLibrary && !says("_is_mutable"))
    return;
  watch(&instance, "");
  if (use == Use::Read && !hasUserOperators(type))
    return exposeVariables(instance.fields, Use::Read);
  bool isFrozen = says("_is_frozen") || hasLibraryBase(type, "Enum");
  if (!isFrozen && !(type.isLibrary && use == Use::Contents))
    lose(&instance);
  exposeVariables(instance.fields, Use::Escape);
  expose(&type, Use::Call);
}

void SkipAnalysis::applyToIterator(Iterator &iterator) {
  lose(&iterator);
  expose(iterator.container, Use::Contents);
  for (auto [statement, value] : iterator.open)
    expose(value, Use::Escape);
  if (!iterator.code)
    return;
  if (iterator.module->isLibrary)
    return exposeScopes(iterator.scope.get());
  Place inner = {iterator.module, iterator.scope, /*isKept=*/true};
  if (iterator.code->is(NodeKind::Function))
    return visitBody(*iterator.code, inner);
  llvm::SaveAndRestore body(place, inner);
  visitAll(iterator.code->children.drop_front(2), Use::Read);
  visit((*iterator.code)[0], Use::Escape);
}

void SkipAnalysis::applyToModule(Module &module, Use use) {
  if (module.name == "builtins" && use == Use::Escape)
    return importUnknownNames(interpreter, *place.module, cause);
  if (module.isLibrary || use == Use::Read || use == Use::Call)
    return;
  watch(module.globals.get(), "");
  // What a module has imported is not handed over with it.
  for (auto [name, value] : module.globals->variables) {
    auto *unknown = dyn_cast_if_present<Unavailable>(value);
    for (Object *member : unknown ? unknown->candidates : Objects{value})
      if (!isa_and_present<Module>(member))
        expose(member, Use::Escape);
  }
  if (use == Use::Escape)
    importUnknownNames(interpreter, module, cause);
}

} // namespace tilewright::frontend
