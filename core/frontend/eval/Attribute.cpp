#include "core/frontend/eval/Attribute.h"

#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"

#include <array>

namespace tilewright::frontend {

static StringRef getBuiltinClassName(Object *object) {
  if (auto *number = dyn_cast<NumberObject>(object)) {
    if (number->value.isFloat())
      return "float";
    return number->value.isBool() ? "bool" : "int";
  }
  if (auto *sequence = dyn_cast<Sequence>(object)) {
    constexpr auto kNames =
        std::to_array<StringRef>({"tuple", "list", "set", "frozenset"});
    return kNames[static_cast<size_t>(sequence->flavor)];
  }
  switch (object->kind) {
  case ObjectKind::None:
    return "NoneType";
  case ObjectKind::String:
    return "str";
  case ObjectKind::Dict:
    return "dict";
  case ObjectKind::Function:
  case ObjectKind::BoundMethod:
    return "function";
  case ObjectKind::Class:
    return "type";
  case ObjectKind::Iterator:
    return "_Iterator";
  default:
    return "_Opaque";
  }
}

static StringRef getTypeClassName(const TypeObject &type) {
  if (!type.shape.empty())
    return "block_type";
  return type.dtype.isPointer() ? "pointer_type" : "dtype";
}

Class *getClass(Interpreter &interpreter, Object *object) {
  if (Instance *instance = getInstance(object))
    return instance->type;
  Object *found = nullptr;
  if (isa<TensorObject>(object))
    found = getLibraryName(interpreter, "triton.language._types", "tensor");
  else if (auto *type = dyn_cast<TypeObject>(object))
    found = getLibraryName(interpreter, "triton.language._types",
                           getTypeClassName(*type));
  else
    found =
        getLibraryName(interpreter, "builtins", getBuiltinClassName(object));
  return dyn_cast_if_present<Class>(found);
}

Object *findClassAttribute(const Class &type, StringRef name) {
  for (const Class *ancestor : type.lineage)
    if (Object *attribute = ancestor->attributes.lookup(name))
      return attribute;
  return nullptr;
}

Object *getClassAttribute(Interpreter &interpreter, Class &type,
                          StringRef name) {
  for (Class *ancestor : type.lineage) {
    if (!requireKnown(interpreter, ancestor, ancestor->name))
      return nullptr;
    if (Object *attribute = ancestor->attributes.lookup(name))
      return resolveBinding(interpreter, name, attribute);
  }
  return nullptr;
}

bool hasLibraryBase(const Class &type, StringRef name) {
  return llvm::any_of(type.lineage, [&](const Class *ancestor) {
    return ancestor->isLibrary && ancestor->name == name;
  });
}

bool isLibraryInstance(Object *object, StringRef className) {
  auto *instance = dyn_cast_if_present<Instance>(object);
  return instance && hasLibraryBase(*instance->type, className);
}

Object *bindMember(Interpreter &interpreter, Object *member, Class &type,
                   Object *self) {
  auto *function = dyn_cast_if_present<Function>(member);
  if (!function || function->binding == Function::Binding::Static)
    return member;
  if (function->binding == Function::Binding::Class)
    self = &type;
  if (!self)
    return function;
  if (function->binding == Function::Binding::Property)
    return call(interpreter, function, {self});
  return interpreter.makeMethod(function, self);
}

static Object *findMember(Interpreter &interpreter, Class &type, Object *self,
                          StringRef name) {
  return bindMember(interpreter, getClassAttribute(interpreter, type, name),
                    type, self);
}

static Object *makeShapeTuple(Interpreter &interpreter, ShapeRef shape) {
  Objects sizes;
  for (int64_t size : shape)
    sizes.push_back(interpreter.makeInt(size));
  return interpreter.makeSequence(sizes);
}

static Object *findTypeField(Interpreter &interpreter, const TypeObject &type,
                             StringRef name) {
  bool isBlock = !type.shape.empty();
  if (name == "scalar" || (name == "element_ty" && isBlock))
    return interpreter.makeType(type.dtype);
  if (name == "element_ty" && type.dtype.isPointer())
    return interpreter.makeType(type.dtype.getPointee());
  if (name == "shape" && isBlock)
    return makeShapeTuple(interpreter, type.shape);
  if (name == "primitive_bitwidth" && !isBlock)
    return interpreter.makeInt(type.dtype.getBitWidth());
  bool isFloat = type.dtype.isFloat() && !isBlock;
  if (name == "fp_mantissa_width" && isFloat)
    return interpreter.makeInt(type.dtype.getMantissaBits());
  if (name == "exponent_bias" && isFloat)
    return interpreter.makeInt(type.dtype.getExponentBias());
  return nullptr;
}

static Object *findClassField(Interpreter &interpreter, Class &type,
                              StringRef name) {
  // These stand for classes that Python names otherwise.
  bool isMadeUp =
      type.isLibrary && (type.name.starts_with("_") || type.name == "function");
  if (name == "__name__")
    return isMadeUp ? nullptr : interpreter.makeString(type.name.str());
  if (name == "__mro__") {
    Objects lineage(type.lineage.begin(), type.lineage.end());
    if (!hasLibraryBase(type, "object"))
      lineage.push_back(getLibraryName(interpreter, "builtins", "object"));
    return interpreter.makeSequence(lineage);
  }
  return findMember(interpreter, type, nullptr, name);
}

/// The attributes that an object holds itself, rather than its class.
static Object *findField(Interpreter &interpreter, Object *object,
                         StringRef name) {
  if (Instance *instance = getInstance(object))
    return resolveBinding(interpreter, name, instance->fields.lookup(name));
  if (auto *function = dyn_cast<Function>(object))
    return resolveBinding(interpreter, name, function->attributes.lookup(name));
  if (auto *type = dyn_cast<Class>(object))
    return findClassField(interpreter, *type, name);
  if (auto *type = dyn_cast<TypeObject>(object))
    return findTypeField(interpreter, *type, name);
  if (auto *tensor = dyn_cast<TensorObject>(object)) {
    if (name == "dtype")
      return interpreter.makeType(tensor->value.dtype);
    if (name == "shape")
      return makeShapeTuple(interpreter, tensor->value.getShape());
    if (name == "type")
      return interpreter.makeType(tensor->value.dtype,
                                  tensor->value.getShape());
  }
  return nullptr;
}

/// Any constant is its own `value`, as if it were a `tl.constexpr`. Only a
/// handler could tell that it is not.
static Object *findWrappedValue(Interpreter &interpreter, Object *object) {
  if (interpreter.getFrame().isInKernel ||
      interpreter.getHostState().handlers == 0)
    return object;
  return interpreter.raise("AttributeError",
                           "it is not known whether {0} is a tl.constexpr",
                           describe(interpreter, object));
}

Object *findAttribute(Interpreter &interpreter, Object *object,
                      StringRef name) {
  if (auto *module = dyn_cast<Module>(object))
    return findModuleMember(interpreter, *module, name);
  if (!requireKnown(interpreter, object))
    return nullptr;
  if (mayBeWrapped(interpreter, object) && interpreter.getFrame().isHost()) {
    Object *held = unwrapConstant(interpreter, object);
    if (name == "value" && held != object)
      return held;
    bool mayTell = interpreter.getHostState().handlers > 0 ||
                   name == "__class__" ||
                   (name == "value" && isa<Instance>(object) &&
                    findField(interpreter, object, name));
    if (mayTell && !requireUnwrapped(interpreter, object, "an attribute"))
      return nullptr;
  }
  if (Object *field = findField(interpreter, object, name))
    return field;
  Class *type = getClass(interpreter, object);
  if (!type || interpreter.hasFailed())
    return nullptr;
  if (name == "__class__")
    return type;
  // The methods of `type` stand for those of several metaclasses.
  if (!isa<Class>(object))
    if (Object *member = findMember(interpreter, *type, object, name))
      return member;
  bool computes = findClassAttribute(*type, "__getattr__") != nullptr;
  if (computes && isa<Instance>(object))
    interpreter.catchException("AttributeError");
  if (interpreter.hasFailed())
    return nullptr;
  if (name == "value" && !isa<TensorObject>(object) &&
      !(computes && isa<Instance>(object)))
    return findWrappedValue(interpreter, object);
  // Every real object has some of these, so `__getattr__` is never asked.
  if (name.starts_with("__") && !type->isLibrary)
    return nullptr;
  Object *computed = callSpecialMethod(interpreter, object, "__getattr__",
                                       interpreter.makeString(name.str()));
  // The library declines a name with None, and leaves the message to the
  // caller.
  bool isDeclined =
      isa_and_present<NoneObject>(computed) && !isa<Instance>(object);
  return isDeclined ? nullptr : computed;
}

/// Whether the object that CPython would have here lacks `name` too.
static bool certainlyLacks(Interpreter &interpreter, Object *object,
                           StringRef name) {
  if (interpreter.getFrame().isInKernel)
    return true;
  if (name.starts_with("__") || name == "mro")
    return false;
  if (auto *function = dyn_cast<Function>(object))
    return !function->module->isLibrary &&
           !interpreter.getHostState().keptFunctions.contains(
               {function, nullptr}) &&
           function->role == Function::Role::Plain &&
           function->binding == Function::Binding::Method;
  auto *instance = dyn_cast<Instance>(object);
  auto *type = instance ? instance->type : dyn_cast<Class>(object);
  if (!type)
    return isa<NoneObject>(object);
  return llvm::all_of(type->lineage, [](const Class *ancestor) {
    return !ancestor->isLibrary || ancestor->attributes.lookup("_is_complete");
  });
}

static std::vector<StringRef> getAttributeNames(Interpreter &interpreter,
                                                Object *object) {
  std::vector<StringRef> names;
  if (auto *instance = dyn_cast<Instance>(object))
    llvm::append_range(names, instance->fields.keys());
  Class *type = isa<Class>(object) ? llvm::cast<Class>(object)
                                   : getClass(interpreter, object);
  if (!type)
    return names;
  for (const Class *ancestor : type->lineage)
    llvm::append_range(names, ancestor->attributes.keys());
  if (auto *listed = dyn_cast_if_present<Sequence>(
          type->isLibrary ? callSpecialMethod(interpreter, object, "__dir__")
                          : nullptr))
    for (Object *item : listed->items)
      if (auto *name = dyn_cast<StringObject>(item))
        names.emplace_back(name->value);
  return names;
}

Object *getAttribute(Interpreter &interpreter, Object *object, StringRef name) {
  Object *attribute = findAttribute(interpreter, object, name);
  if (attribute || interpreter.hasFailed())
    return attribute;
  if (auto *module = dyn_cast<Module>(object))
    return raiseMissingMember(interpreter, *module, name, "AttributeError");
  std::string message = llvm::formatv(
      "{0} has no attribute '{1}'{2}", describe(interpreter, object), name,
      suggest(name, getAttributeNames(interpreter, object)));
  return interpreter.raiseText("AttributeError", message,
                               certainlyLacks(interpreter, object, name));
}

static Function *findProperty(const Class &type, StringRef name) {
  auto *function =
      dyn_cast_if_present<Function>(findClassAttribute(type, name));
  return function && function->binding == Function::Binding::Property ? function
                                                                      : nullptr;
}

bool hasCustomStore(const Class &type, StringRef name) {
  return findClassAttribute(type, "__setattr__") || findProperty(type, name) ||
         isa_and_present<Unavailable>(findClassAttribute(type, name));
}

bool isCodeAttribute(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"__code__", "__defaults__", "__kwdefaults__", "src", "fn"}, name);
}

/// A null `value` deletes the attribute.
void storeAttribute(Interpreter &interpreter, Object *object, StringRef name,
                    Object *value) {
  auto storeIn = [&](Variables &variables) {
    storeVariable(interpreter, object, object->serial, variables, name, value);
  };
  Instance *instance = getInstance(object);
  auto *function = dyn_cast<Function>(object);
  if (instance && name != "__class__" && name != "__dict__") {
    // An unknown attribute of the class may be a property.
    getClassAttribute(interpreter, *instance->type, name);
    Function *property = findProperty(*instance->type, name);
    if (property && property->setter && value)
      call(interpreter, property->setter, {object, value});
    else if (property)
      interpreter.raise("AttributeError", "cannot change the property '{0}'",
                        name);
    else if (interpreter.getHostState().handlers > 0 &&
             findClassAttribute(*instance->type, "__slots__"))
      interpreter.raise(
          "AttributeError",
          "'__slots__' is not checked, so it cannot be used under 'try'");
    else if (!interpreter.hasFailed())
      storeIn(instance->fields);
  } else if (auto *type = dyn_cast<Class>(object)) {
    storeIn(type->attributes);
  } else if (function && !isCodeAttribute(name)) {
    storeIn(function->attributes);
  } else if (auto *module = dyn_cast<Module>(object)) {
    findGlobal(interpreter, *module, name);
    Scope &globals = *module->globals;
    storeVariable(interpreter, &globals, module->isLibrary ? 0 : globals.serial,
                  globals.variables, name, value);
  } else {
    interpreter.raise("AttributeError", "cannot set an attribute of {0}",
                      describe(interpreter, object));
  }
}

void setAttribute(Interpreter &interpreter, Object *object, StringRef name,
                  Object *value) {
  if (!isa<Instance>(object) ||
      !callSpecialMethod(interpreter, object, "__setattr__",
                         {interpreter.makeString(name.str()), value}))
    if (!interpreter.hasFailed())
      storeAttribute(interpreter, object, name, value);
}

void deleteAttribute(Interpreter &interpreter, Object *object, StringRef name) {
  if (interpreter.getHostState().handlers > 0)
    interpreter.raise("AttributeError",
                      "deleting an attribute under 'try' is not supported");
  else
    storeAttribute(interpreter, object, name, nullptr);
}

Object *findSpecialMethod(Interpreter &interpreter, Object *object,
                          StringRef name) {
  Class *type = requireKnown(interpreter, object)
                    ? getClass(interpreter, object)
                    : nullptr;
  return type ? findMember(interpreter, *type, object, name) : nullptr;
}

Object *callSpecialMethod(Interpreter &interpreter, Object *object,
                          StringRef name, ArrayRef<Object *> arguments) {
  Object *method = findSpecialMethod(interpreter, object, name);
  return method ? call(interpreter, method, arguments) : nullptr;
}

} // namespace tilewright::frontend
