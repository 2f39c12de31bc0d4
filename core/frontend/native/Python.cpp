// What library/builtins.py cannot say in Python.

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Collection.h"
#include "core/frontend/eval/Definition.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"
#include "core/frontend/native/Native.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {
namespace {

// Objects and classes.

Object *typeOf(Interpreter &interpreter, Object *value) {
  // The running frame is that of `type.__new__`.
  const Frame *caller = interpreter.getFrame().caller;
  if (caller && caller->isHost() &&
      !requireUnwrapped(interpreter, value, "the type"))
    return nullptr;
  return getClass(interpreter, value);
}

Object *isInstance(Interpreter &interpreter, Object *value, Object *classes) {
  if (auto *choices = dyn_cast<Sequence>(classes)) {
    Interpreter::Descent descent(interpreter);
    return interpreter.getBool(
        descent && llvm::any_of(choices->items, [&](Object *choice) {
          return isInstance(interpreter, value, choice) ==
                 interpreter.getBool(true);
        }));
  }
  Class *type = nullptr;
  ArgumentReader{interpreter, "classes", classes}.read(type);
  Class *actual = getClass(interpreter, value);
  if (!type || !actual)
    return nullptr;
  if (interpreter.getFrame().isHost() &&
      !requireUnwrapped(interpreter, value, "the type"))
    return nullptr;
  // A stand-in for a value that is unknown does not know its type either.
  if (Object *refusal = actual->attributes.lookup("_refuse_type"))
    return call(interpreter, refusal, {value});
  // What a class of the library says of itself, its subclasses do not inherit.
  if (Object *check = type->attributes.lookup("__instancecheck__"))
    return call(interpreter, check, {type, value});
  return interpreter.getBool(llvm::is_contained(actual->lineage, type));
}

/// Null, with no exception, if there is certainly no such attribute.
Object *probeAttribute(Interpreter &interpreter, Object *value,
                       StringRef name) {
  int &handlers = interpreter.getHostState().handlers;
  llvm::SaveAndRestore probing(handlers, handlers + 1);
  // The library knows what its own objects have.
  Object *attribute = interpreter.getFrame().isLibrary()
                          ? findAttribute(interpreter, value, name)
                          : getAttribute(interpreter, value, name);
  interpreter.catchException("AttributeError");
  return attribute;
}

Object *getAttributeOr(Interpreter &interpreter, Object *value, StringRef name,
                       const Objects &fallback) {
  if (fallback.empty())
    return getAttribute(interpreter, value, name);
  Object *attribute = probeAttribute(interpreter, value, name);
  return attribute ? attribute : fallback.front();
}

bool hasAttribute(Interpreter &interpreter, Object *value, StringRef name) {
  return probeAttribute(interpreter, value, name) != nullptr;
}

/// What an instance, class or module holds itself, or else `fallback`.
Object *getOwnAttribute(Interpreter &interpreter, Object *owner, StringRef name,
                        Object *fallback) {
  auto *instance = dyn_cast<Instance>(owner);
  auto *type = dyn_cast<Class>(owner);
  Object *bound = nullptr;
  if (auto *module = dyn_cast<Module>(owner)) {
    bound = findGlobal(interpreter, *module, name);
    bound = bound ? bound : module->openedBy;
    // A name that may be unbound is no error here.
    if (auto *unknown = dyn_cast_if_present<Unavailable>(bound))
      return resumeFailure(interpreter, *unknown);
  }
  if (instance && hasLibraryBase(*instance->type, "_Environment"))
    noteForeignRead(interpreter, instance->fields, name);
  if (instance || type)
    bound = (instance ? instance->fields : type->attributes).lookup(name);
  return bound ? resolveBinding(interpreter, name, bound) : fallback;
}

/// What `super(type, self).name` gives.
Object *getInherited(Interpreter &interpreter, Class *type, Object *self,
                     StringRef name) {
  Class *actual =
      isa<Class>(self) ? llvm::cast<Class>(self) : getClass(interpreter, self);
  auto *root = dyn_cast_if_present<Class>(
      getLibraryName(interpreter, "builtins", "object"));
  if (!actual || !root || !llvm::is_contained(actual->lineage, type))
    return interpreter.raise("TypeError", "super() does not apply to {0}",
                             describe(interpreter, self));
  Class rest;
  rest.lineage.assign(llvm::find(actual->lineage, type) + 1,
                      actual->lineage.end());
  rest.lineage.push_back(root);
  if (Object *member = getClassAttribute(interpreter, rest, name))
    return bindMember(interpreter, member, *actual,
                      isa<Class>(self) ? nullptr : self);
  return interpreter.raise("AttributeError", "no base of '{0}' has '{1}'",
                           type->name, name);
}

Object *newClass(Interpreter &interpreter, StringRef name,
                 const Objects &bases) {
  return makeClass(interpreter, name, bases);
}

Instance *newInstance(Interpreter &interpreter, Class *type) {
  auto *instance = interpreter.make<Instance>();
  instance->type = type;
  return instance;
}

/// A copy of a number or a string, whose class is `type`.
Object *newValue(Interpreter &interpreter, Class *type, Object *value) {
  Instance *instance = newInstance(interpreter, type);
  if (auto *string = dyn_cast<StringObject>(value)) {
    StringObject *derived = interpreter.copy(*string);
    derived->instance = instance;
    return derived;
  }
  auto *derived = interpreter.make<NumberObject>();
  ArgumentReader{interpreter, "value", value}.read(derived->value);
  derived->instance = instance;
  return derived;
}

Object *getOwnAttributes(Interpreter &interpreter, Object *owner) {
  Variables attributes;
  if (auto *type = dyn_cast<Class>(owner))
    attributes = type->attributes;
  if (auto *function = dyn_cast<Function>(owner))
    attributes = function->attributes;
  auto *dict = interpreter.make<Dict>();
  for (auto [name, value] : attributes)
    if (Object *known = resolveBinding(interpreter, name, value))
      setItem(interpreter, dict, interpreter.makeString(name.str()), known);
  return dict;
}

/// Refuses unless it is known that the module `name` exists.
Object *requireModule(Interpreter &interpreter, StringRef name) {
  Module *module = findModule(interpreter, name);
  if (module && module->isLibrary && module->doubt)
    return resumeFailure(interpreter, *module->doubt);
  if (!module)
    return interpreter.raise("ModuleNotFoundError",
                             "it is not known whether '{0}' is installed",
                             name);
  return interpreter.getNone();
}

Object *getLoadedModule(Interpreter &interpreter, StringRef name) {
  Module *module = interpreter.getModules().lookup(name);
  if (module && !module->isLibrary && !module->doubt &&
      module->state != Module::State::Waiting)
    return module;
  return interpreter.raise("KeyError",
                           "it is not known whether '{0}' is imported", name);
}

Object *getCallersModule(Interpreter &interpreter) {
  const Frame *frame = &interpreter.getFrame();
  while (frame->caller && frame->isLibrary())
    frame = frame->caller;
  return frame->module;
}

// Functions.

Object *withSetter(Interpreter &interpreter, Function *property,
                   Object *setter) {
  Function *result = interpreter.copy(*property);
  result->setter = isa<NoneObject>(setter) ? nullptr : setter;
  return result;
}

Object *withBinding(Interpreter &interpreter, Function *function,
                    StringRef binding) {
  Function *result = interpreter.copy(*function);
  result->binding = llvm::StringSwitch<Function::Binding>(binding)
                        .Case("static", Function::Binding::Static)
                        .Case("class", Function::Binding::Class)
                        .Default(Function::Binding::Property);
  return result;
}

Object *asJit(Interpreter &interpreter, Function *function, bool debug) {
  Function *result = interpreter.copy(*function);
  result->role = Function::Role::Jit;
  result->checksAssertions = debug;
  return result;
}

Object *asConstexprFunction(Interpreter &interpreter, Function *function) {
  Function *result = interpreter.copy(*function);
  result->role = Function::Role::Constexpr;
  return result;
}

Object *withLaunchRule(Interpreter &interpreter, Function *function,
                       Object *rule) {
  Function *result = interpreter.copy(*function);
  result->launchRules.insert(result->launchRules.begin(), rule);
  return result;
}

Object *getSignature(Interpreter &interpreter, Function *function) {
  Objects names = {interpreter.makeString(function->getName().str())};
  for (const Node *parameter : function->getParameters().children)
    names.push_back(interpreter.makeString(parameter->text.str()));
  return interpreter.makeSequence(names, Sequence::Flavor::List);
}

// Collections.

Object *getLength(Interpreter &interpreter, Object *value) {
  if (auto *sequence = dyn_cast<Sequence>(value))
    return interpreter.makeInt(std::ssize(sequence->items));
  if (auto *dict = dyn_cast<Dict>(value))
    return interpreter.makeInt(std::ssize(dict->keys));
  if (auto *string = dyn_cast<StringObject>(value))
    return interpreter.makeInt(countCharacters(string->value));
  if (Object *length = callSpecialMethod(interpreter, value, "__len__"))
    return length;
  return interpreter.raise("TypeError", "{0} has no length",
                           describe(interpreter, value));
}

Object *countUp(Interpreter &interpreter, int64_t start, int64_t stop,
                int64_t step) {
  Objects items;
  for (int64_t i = start;
       (step > 0 ? i < stop : i > stop) && interpreter.spend(4);) {
    items.push_back(interpreter.makeInt(i));
    if (llvm::AddOverflow(i, step, i) != 0)
      break;
  }
  return interpreter.makeSequence(items);
}

Object *toSet(Interpreter &interpreter, Object *items, bool isFrozen) {
  Object *set = makeSet(interpreter, getMembers(interpreter, items));
  if (set && isFrozen)
    llvm::cast<Sequence>(set)->flavor = Sequence::Flavor::FrozenSet;
  return set;
}

Object *listMembers(Interpreter &interpreter, Object *items) {
  return interpreter.makeSequence(getMembers(interpreter, items),
                                  Sequence::Flavor::List);
}

/// Replaces a range of a list or set with `items`.
void splice(Interpreter &interpreter, Object *collection, int64_t start,
            int64_t stop, const Objects &items) {
  auto *sequence = dyn_cast<Sequence>(collection);
  if (!sequence || !sequence->isMutable())
    return interpreter.reportMisuse("needs a list or a set");
  if (!beginChange(interpreter, sequence))
    return;
  Objects &target = sequence->items;
  int64_t first = std::clamp<int64_t>(start, 0, std::ssize(target));
  int64_t last = std::clamp<int64_t>(stop, first, std::ssize(target));
  interpreter.spend(((std::ssize(target) - first) / 8) + std::ssize(items));
  target.insert(target.erase(target.begin() + first, target.begin() + last),
                items.begin(), items.end());
}

Object *advanceOr(Interpreter &interpreter, Object *iterator, Object *end) {
  Object *item = advance(interpreter, iterator);
  return item ? item : end;
}

/// Whether the generator has yielded, and what it has yielded or returned.
Object *resume(Interpreter &interpreter, Object *value, Object *sent,
               Object *thrown, bool isManaged) {
  auto *generator = dyn_cast<Iterator>(value);
  if (!generator)
    return interpreter.raise("TypeError", "{0} is not a generator",
                             describe(interpreter, value));
  generator->isManaged = isManaged;
  Object *item = resumeGenerator(interpreter, *generator, sent,
                                 dyn_cast<Instance>(thrown));
  Object *result = item ? item : generator->returned;
  return interpreter.makeSequence({interpreter.getBool(item != nullptr),
                                   result ? result : interpreter.getNone()});
}

// The host.

bool isInKernel(Interpreter &interpreter) {
  return interpreter.getFrame().isInKernel;
}

void refuse(Interpreter &interpreter, StringRef reason) {
  interpreter.raiseText("RuntimeError", reason);
}

void forget(Interpreter &interpreter, Object *value, StringRef reason) {
  refuse(interpreter, reason);
  markEscaped(interpreter, *deferException(interpreter), value);
}

Object *getEnvironmentVariable(Interpreter &interpreter, StringRef name) {
  std::optional<std::string> value = llvm::sys::Process::GetEnv(name);
  return value ? interpreter.makeString(*value) : interpreter.getNone();
}

Object *getAbsolutePath(Interpreter &interpreter, StringRef given,
                        bool followsLinks) {
  llvm::SmallString<256> path(given);
  std::error_code error = followsLinks ? llvm::sys::fs::real_path(given, path)
                                       : llvm::sys::fs::make_absolute(path);
  // Python keeps two slashes at the start, and LLVM takes them for a host.
  if (error || given.starts_with("//"))
    return interpreter.raise("OSError", "cannot resolve the path '{0}'", given);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return interpreter.makeString(path.str().str());
}

std::vector<std::string> getSearchDirectories(Interpreter &interpreter) {
  return interpreter.getEnvironment().searchDirectories;
}

void failCall(Interpreter &interpreter, StringRef predicate) {
  interpreter.reportMisuse(predicate);
}

} // namespace

void addPythonNatives(NativeTable &natives) {
  natives["type_of(value)"] = adapt<typeOf>;
  natives["is_instance(value, classes)"] = adapt<isInstance>;
  natives["get_attribute(value, name, *default)"] = adapt<getAttributeOr>;
  natives["set_attribute(target, name, value)"] = adapt<setAttribute>;
  natives["has_attribute(value, name)"] = adapt<hasAttribute>;
  natives["own_attribute(owner, name, default)"] = adapt<getOwnAttribute>;
  natives["inherited(cls, value, name)"] = adapt<getInherited>;
  natives["store_attribute(target, name, value)"] = adapt<storeAttribute>;
  natives["delete_attribute(target, name)"] = adapt<deleteAttribute>;
  natives["new_class(name, bases)"] = adapt<newClass>;
  natives["new_instance(cls)"] = adapt<newInstance>;
  natives["new_value(cls, value)"] = adapt<newValue>;
  natives["wrap_constant(value)"] = adapt<wrapConstant>;
  natives["own_attributes(owner)"] = adapt<getOwnAttributes>;
  natives["import_module(name)"] = adapt<importModule>;
  natives["require_module(name)"] = adapt<requireModule>;
  natives["loaded_module(name)"] = adapt<getLoadedModule>;
  natives["callers_module()"] = adapt<getCallersModule>;
  natives["with_setter(getter, setter)"] = adapt<withSetter>;
  natives["with_binding(fn, binding)"] = adapt<withBinding>;
  natives["as_jit(fn, debug)"] = adapt<asJit>;
  natives["as_constexpr_function(fn)"] = adapt<asConstexprFunction>;
  natives["with_launch_rule(fn, rule)"] = adapt<withLaunchRule>;
  natives["signature(fn)"] = adapt<getSignature>;
  natives["length(value)"] = adapt<getLength>;
  natives["count(start, stop, step)"] = adapt<countUp>;
  natives["to_set(items, is_frozen)"] = adapt<toSet>;
  natives["splice(collection, start, stop, items)"] = adapt<splice>;
  natives["members(items)"] = adapt<listMembers>;
  natives["iterate(iterable)"] = adapt<getIterator>;
  natives["advance(iterator, end)"] = adapt<advanceOr>;
  natives["resume(generator, sent, thrown, is_managed)"] = adapt<resume>;
  natives["is_in_kernel()"] = adapt<isInKernel>;
  natives["refuse(reason)"] = adapt<refuse>;
  natives["forget(value, reason)"] = adapt<forget>;
  natives["environment_variable(name)"] = adapt<getEnvironmentVariable>;
  natives["absolute_path(path, follows_links)"] = adapt<getAbsolutePath>;
  natives["search_directories()"] = adapt<getSearchDirectories>;
  natives["fail(predicate)"] = adapt<failCall>;
  natives["describe(value)"] = adapt<describe>;
}

} // namespace tilewright::frontend
