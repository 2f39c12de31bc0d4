#include "core/frontend/eval/Collection.h"

#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Iterator.h"
#include "core/frontend/eval/Module.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Unknown.h"
#include "core/frontend/eval/Wrapper.h"
#include "core/frontend/tensor/Broadcast.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <algorithm>

namespace tilewright::frontend {

Objects iterate(Interpreter &interpreter, Object *iterable) {
  auto *sequence = dyn_cast<Sequence>(iterable);
  if (sequence && !sequence->isSet())
    return getMembers(interpreter, sequence);
  Objects items;
  Object *iterator = getIterator(interpreter, iterable);
  while (Object *item = advance(interpreter, iterator))
    items.push_back(item);
  return interpreter.hasFailed() ? Objects() : items;
}

Objects getMembers(Interpreter &interpreter, Object *iterable) {
  auto *sequence = dyn_cast<Sequence>(iterable);
  if (!sequence)
    return iterate(interpreter, iterable);
  return requireKnown(interpreter, sequence) &&
                 interpreter.spend(std::ssize(sequence->items))
             ? sequence->items
             : Objects();
}

Objects getKeys(Interpreter &interpreter, Object *mapping) {
  Object *keys =
      isa<Dict>(mapping)
          ? mapping
          : call(interpreter, getAttribute(interpreter, mapping, "keys"), {});
  return keys ? iterate(interpreter, keys) : Objects();
}

Variables getNamedItems(Object *dict) {
  Variables items;
  if (auto *entries = dyn_cast_if_present<Dict>(dict))
    for (auto [key, value] : llvm::zip(entries->keys, entries->values))
      if (auto *name = dyn_cast<StringObject>(key))
        items[name->value] = value;
  return items;
}

Objects getCharacters(Interpreter &interpreter, const StringObject &string) {
  Objects characters;
  for (StringRef rest = string.value; !rest.empty() && interpreter.spend(1);) {
    StringRef first = rest.take_front(llvm::getNumBytesForUTF8(rest.front()));
    characters.push_back(interpreter.makeString(first.str()));
    rest = rest.drop_front(first.size());
  }
  return characters;
}

int64_t countCharacters(StringRef text) {
  auto startsCharacter = [](char byte) { return (byte & 0xC0) != 0x80; };
  return llvm::count_if(text, startsCharacter);
}

static std::optional<size_t> findEqual(Interpreter &interpreter,
                                       const Objects &items, Object *item) {
  auto *text = dyn_cast<StringObject>(item);
  interpreter.spend(std::ssize(items) / 16);
  // By index, since a user's `__eq__` could change the container.
  for (size_t i = 0; i < items.size() && !interpreter.hasFailed(); ++i) {
    auto *other = dyn_cast<StringObject>(items[i]);
    if (text && other ? text->value == other->value
                      : areEqual(interpreter, items[i], item))
      return i < items.size() ? std::optional(i) : std::nullopt;
  }
  return std::nullopt;
}

/// Keys are found by `==` alone, which is right if equal keys have one hash.
static bool isHashable(Interpreter &interpreter, Object *key) {
  Interpreter::Descent descent(interpreter);
  if (auto *sequence = dyn_cast<Sequence>(key); sequence && descent)
    return !sequence->isMutable() &&
           llvm::all_of(sequence->items, [&](Object *item) {
             return isHashable(interpreter, item);
           });
  auto *instance = dyn_cast<Instance>(key);
  if (!instance)
    return !isa<Dict>(key);
  Object *hash = findClassAttribute(*instance->type, "__hash__");
  if (hash)
    return !isa<NoneObject>(hash);
  auto *equal = dyn_cast_if_present<Function>(
      findClassAttribute(*instance->type, "__eq__"));
  return !equal || equal->module->isLibrary;
}

/// A `tl.constexpr` equals what it holds, but has another hash.
static void requireOwnHash(Interpreter &interpreter, Object *key) {
  Interpreter::Descent descent(interpreter);
  auto *sequence = dyn_cast<Sequence>(key);
  if (descent && requireUnwrapped(interpreter, key, "the hash") && sequence)
    for (Object *item : sequence->items)
      requireOwnHash(interpreter, item);
}

/// The place of `key` among those of a dict or the items of a set.
static std::optional<size_t> findKey(Interpreter &interpreter,
                                     const Objects &keys, Object *key) {
  if (!isHashable(interpreter, key))
    interpreter.raise("TypeError", "{0} cannot be a key or a member of a set",
                      describe(interpreter, key));
  std::optional<size_t> place = findEqual(interpreter, keys, key);
  if (place && keys[*place] != key) {
    requireOwnHash(interpreter, key);
    requireOwnHash(interpreter, keys[*place]);
  }
  return place;
}

/// Gives 0 after raising.
static int64_t getIndex(Interpreter &interpreter, Object *index) {
  std::optional<int64_t> value = asInt64(index);
  if (!value)
    interpreter.raise(
        "TypeError", "an index must be a compile-time integer, but this is {0}",
        describe(interpreter, index));
  return value.value_or(0);
}

/// The positions that a slice selects of `size` items.
static llvm::SmallVector<int64_t>
selectSlice(Interpreter &interpreter, const Slice &slice, int64_t size) {
  int64_t step =
      isa<NoneObject>(slice.step) ? 1 : getIndex(interpreter, slice.step);
  if (step == 0) {
    interpreter.raise("ValueError", "the step of a slice cannot be zero");
    return {};
  }
  step = std::clamp(step, -size - 1, size + 1);
  int64_t low = step > 0 ? 0 : -1;
  int64_t high = low + size;
  auto getBound = [&](Object *bound, int64_t absent) {
    if (isa<NoneObject>(bound))
      return absent;
    int64_t index = getIndex(interpreter, bound);
    return std::clamp(index < 0 ? index + size : index, low, high);
  };
  int64_t stop = getBound(slice.stop, step > 0 ? high : low);
  llvm::SmallVector<int64_t> positions;
  for (int64_t i = getBound(slice.start, step > 0 ? low : high);
       step > 0 ? i < stop : i > stop; i += step)
    positions.push_back(i);
  return positions;
}

/// The positions that an index or slice selects; none after raising.
static llvm::SmallVector<int64_t> selectPositions(Interpreter &interpreter,
                                                  Object *index, int64_t size) {
  if (auto *slice = dyn_cast<Slice>(index))
    return selectSlice(interpreter, *slice, size);
  int64_t position = getIndex(interpreter, index);
  if (position < -size || position >= size)
    interpreter.raiseExact("IndexError",
                           "the index {0} is out of range for a length of {1}",
                           position, size);
  if (interpreter.hasFailed())
    return {};
  return {position < 0 ? position + size : position};
}

static bool isWholeSlice(Object *index) {
  auto *slice = dyn_cast<Slice>(index);
  return slice && isa<NoneObject>(slice->start) &&
         isa<NoneObject>(slice->stop) && isa<NoneObject>(slice->step);
}

static Object *indexTensor(Interpreter &interpreter, Tensor tensor,
                           Object *index) {
  auto *tuple = dyn_cast<Sequence>(index);
  ArrayRef<Object *> indices = tuple ? ArrayRef(tuple->items) : ArrayRef(index);
  TensorBuilder &builder = interpreter.getBuilder();
  Tensor result = tensor;
  for (auto [axis, item] : llvm::enumerate(indices)) {
    if (isWholeSlice(item))
      continue;
    if (!isa<NoneObject>(item))
      return builder.fail("a tensor takes only ':' and None; pick elements "
                          "with tl.where, tl.gather or tl.split");
    // As upstream does, tolerate a ':' too many, as in `scalar[:, None]`.
    result =
        expandDims(builder, result, std::min<int64_t>(axis, result.getRank()));
  }
  return interpreter.makeTensor(result);
}

static std::nullptr_t raiseMissingKey(Interpreter &interpreter, Object *key) {
  return interpreter.raiseExact("KeyError", "the dict has no key {0}",
                                toMessage(interpreter, key, /*isQuoted=*/true));
}

Object *getItem(Interpreter &interpreter, Object *container, Object *index) {
  if (auto *tensor = dyn_cast<TensorObject>(container))
    return indexTensor(interpreter, tensor->value, index);
  if (!requireKnown(interpreter, container))
    return nullptr;
  if (auto *sequence = dyn_cast<Sequence>(container);
      sequence && !sequence->isSet()) {
    Objects items;
    for (int64_t i :
         selectPositions(interpreter, index, std::ssize(sequence->items)))
      items.push_back(sequence->items[i]);
    if (interpreter.hasFailed())
      return nullptr;
    return isa<Slice>(index) ? interpreter.makeSequence(items, sequence->flavor)
                             : items.front();
  }
  if (auto *string = dyn_cast<StringObject>(container)) {
    bool isAscii = llvm::isASCII(string->value);
    Objects characters =
        isAscii ? Objects() : getCharacters(interpreter, *string);
    std::string text;
    interpreter.spend(std::ssize(string->value) / 64);
    for (int64_t i : selectPositions(interpreter, index,
                                     isAscii ? std::ssize(string->value)
                                             : std::ssize(characters)))
      text += isAscii ? std::string(1, string->value[i])
                      : llvm::cast<StringObject>(characters[i])->value;
    return interpreter.hasFailed() ? nullptr : interpreter.makeString(text);
  }
  if (auto *dict = dyn_cast<Dict>(container)) {
    if (std::optional<size_t> found = findKey(interpreter, dict->keys, index))
      return dict->values[*found];
    return raiseMissingKey(interpreter, index);
  }
  if (Object *item =
          callSpecialMethod(interpreter, container, "__getitem__", index))
    return item;
  return interpreter.raise("TypeError", "{0} cannot be indexed",
                           describe(interpreter, container));
}

static void setSlice(Interpreter &interpreter, Sequence &list,
                     const Slice &slice, Object *value) {
  Objects items = iterate(interpreter, value);
  int64_t size = std::ssize(list.items);
  llvm::SmallVector<int64_t> positions = selectSlice(interpreter, slice, size);
  if (interpreter.hasFailed())
    return;
  if (positions.size() == items.size()) {
    for (auto [position, item] : llvm::zip(positions, items))
      list.items[position] = item;
  } else if (isa<NoneObject>(slice.step)) {
    int64_t start =
        isa<NoneObject>(slice.start) ? 0 : getIndex(interpreter, slice.start);
    auto *first =
        list.items.begin() +
        std::clamp<int64_t>(start < 0 ? start + size : start, 0, size);
    interpreter.spend(size);
    list.items.insert(list.items.erase(first, first + positions.size()),
                      items.begin(), items.end());
  } else {
    interpreter.raise("ValueError", "the slice has {0} items, but got {1}",
                      positions.size(), items.size());
  }
}

static Sequence *asList(Object *object) {
  auto *list = dyn_cast<Sequence>(object);
  return list && list->flavor == Sequence::Flavor::List ? list : nullptr;
}

void setItem(Interpreter &interpreter, Object *container, Object *index,
             Object *value) {
  Sequence *list = asList(container);
  auto *dict = dyn_cast<Dict>(container);
  if (!list && !dict) {
    if (!callSpecialMethod(interpreter, container, "__setitem__",
                           {index, value}))
      interpreter.raise("TypeError", "cannot assign to a part of {0}",
                        describe(interpreter, container));
  } else if (!beginChange(interpreter, container)) {
    return;
  } else if (auto *slice = dyn_cast<Slice>(index); slice && list) {
    setSlice(interpreter, *list, *slice, value);
  } else if (list) {
    for (int64_t i :
         selectPositions(interpreter, index, std::ssize(list->items)))
      list->items[i] = value;
  } else if (std::optional<size_t> found =
                 findKey(interpreter, dict->keys, index)) {
    dict->values[*found] = value;
  } else if (!interpreter.hasFailed()) {
    dict->keys.push_back(index);
    dict->values.push_back(value);
  }
}

void deleteItem(Interpreter &interpreter, Object *container, Object *index) {
  Sequence *list = asList(container);
  auto *dict = dyn_cast<Dict>(container);
  if (!list && !dict) {
    if (!callSpecialMethod(interpreter, container, "__delitem__", index))
      interpreter.raise("TypeError", "cannot delete a part of {0}",
                        describe(interpreter, container));
  } else if (!beginChange(interpreter, container)) {
    return;
  } else if (list) {
    for (int64_t i :
         selectPositions(interpreter, index, std::ssize(list->items)))
      list->items[i] = nullptr;
    interpreter.spend(std::ssize(list->items));
    llvm::erase(list->items, nullptr);
  } else if (std::optional<size_t> found =
                 findKey(interpreter, dict->keys, index)) {
    dict->keys.erase(dict->keys.begin() + *found);
    dict->values.erase(dict->values.begin() + *found);
  } else {
    raiseMissingKey(interpreter, index);
  }
}

bool containsItem(Interpreter &interpreter, Object *container, Object *item) {
  auto *text = dyn_cast<StringObject>(container);
  auto *part = dyn_cast<StringObject>(item);
  if (text && part)
    return interpreter.spendOnText(text->value.size()) &&
           StringRef(text->value).contains(part->value);
  if (isa<TensorObject>(item)) {
    interpreter.reportMisuse("needs compile-time operands; compare a tensor "
                             "with each value instead");
    return false;
  }
  if (text) {
    interpreter.raise("TypeError",
                      "'in' needs a string on its left, but got {0}",
                      describe(interpreter, item));
    return false;
  }
  if (auto *dict = dyn_cast<Dict>(container))
    return findKey(interpreter, dict->keys, item).has_value();
  if (auto *sequence = dyn_cast<Sequence>(container))
    return (sequence->isSet() ? findKey : findEqual)(interpreter,
                                                     sequence->items, item)
        .has_value();
  if (Object *answer =
          callSpecialMethod(interpreter, container, "__contains__", item))
    return isTruthy(interpreter, answer);
  Object *iterator = getIterator(interpreter, container);
  while (Object *next = advance(interpreter, iterator))
    if (areEqual(interpreter, next, item))
      return true;
  return false;
}

Object *makeSet(Interpreter &interpreter, ArrayRef<Object *> items) {
  Sequence *set = interpreter.makeSequence({}, Sequence::Flavor::Set);
  for (Object *item : items)
    if (!findKey(interpreter, set->items, item))
      set->items.push_back(item);
  return interpreter.hasFailed() ? nullptr : set;
}

} // namespace tilewright::frontend
