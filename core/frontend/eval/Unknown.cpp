#include "core/frontend/eval/Unknown.h"

#include "core/frontend/eval/Import.h"

namespace tilewright::frontend {

Unavailable *deferException(Interpreter &interpreter) {
  auto *failure = interpreter.make<Unavailable>();
  failure->reason = interpreter.takeException();
  failure->reason.isExact = false;
  failure->reason.instance = nullptr;
  if (failure->reason.type.empty())
    failure->reason.type = "RuntimeError";
  failure->isUnknown = true;
  interpreter.getHostState().lastFailure = failure;
  return failure;
}

std::nullptr_t resumeFailure(Interpreter &interpreter,
                             const Unavailable &failure) {
  return interpreter.rethrow(failure.reason);
}

Unavailable *makeUnknown(Interpreter &interpreter, const Unavailable &cause,
                         ArrayRef<Object *> candidates) {
  llvm::SmallSetVector<Object *, 4> known;
  for (Object *candidate : candidates) {
    if (auto *other = dyn_cast_if_present<Unavailable>(candidate))
      known.insert_range(other->candidates);
    else if (candidate && !isPlainScalar(candidate))
      known.insert(candidate);
  }
  interpreter.charge(std::ssize(known));
  return interpreter.make(Unavailable{.reason = cause.reason,
                                      .isUnknown = true,
                                      .skipped = interpreter.getSite(),
                                      .candidates = known.takeVector()});
}

bool hasHitUnknown(Interpreter &interpreter) {
  return interpreter.hasFailed() && !interpreter.getException().isExact &&
         !interpreter.getException().type.empty();
}

bool canSkip(Interpreter &interpreter) {
  return interpreter.getFrame().isHost() &&
         interpreter.getHostState().handlers == 0;
}

static bool areOnOneLine(Site left, Site right) {
  return left.file && left.file == right.file &&
         left.file->getPosition(left.source.begin()).line ==
             left.file->getPosition(right.source.begin()).line;
}

static std::nullptr_t raiseUnavailable(Interpreter &interpreter, StringRef name,
                                       const Unavailable &value) {
  if (interpreter.hasFailed())
    return nullptr;
  const Exception &reason = value.reason;
  interpreter.raiseText(reason.type, reason.message);
  Exception &raised = interpreter.getException();
  // Point to the root cause, and skip the values between it and here.
  std::vector<Note> notes;
  if (value.isUnknown && reason.lostName.empty())
    notes.push_back({reason.site, "it depends on this"});
  else if (!reason.notes.empty())
    notes.push_back(reason.notes.front());
  if (value.isUnknown) {
    raised.lostName = interpreter.intern(name.empty() ? "this value" : name);
    if (!notes.empty() && !areOnOneLine(notes.front().site, value.skipped))
      notes.push_back({value.skipped, "it became unknown here"});
  }
  raised.notes.insert(raised.notes.begin(), notes.begin(), notes.end());
  return nullptr;
}

Object *resolveBinding(Interpreter &interpreter, StringRef name,
                       Object *bound) {
  if (auto *import = dyn_cast_if_present<PendingImport>(bound))
    bound = performImport(interpreter, *import);
  auto *unavailable = dyn_cast_if_present<Unavailable>(bound);
  if (!unavailable)
    return bound;
  // If the name is not bound and nothing handles that, the program ends here.
  const HostState &state = interpreter.getHostState();
  if (unavailable->ifBound && state.handlers == 0) {
    interpreter.getHostState().lastFailure = unavailable;
    return resolveBinding(interpreter, name, unavailable->ifBound);
  }
  return raiseUnavailable(interpreter, name, *unavailable);
}

bool requireKnown(Interpreter &interpreter, Object *object, StringRef name) {
  if (object->lostBy)
    raiseUnavailable(interpreter, name, *object->lostBy);
  return !object->lostBy;
}

void notifyWatchers(Interpreter &interpreter, const void *owner,
                    StringRef name) {
  HostState &state = interpreter.getHostState();
  auto found = state.watchers.find({owner, name});
  if (found == state.watchers.end())
    return;
  llvm::append_range(state.staleWatchers, found->second);
  state.watchers.erase(found);
}

bool beginChange(Interpreter &interpreter, Object *object) {
  const HostState::Speculation &speculation =
      interpreter.getHostState().speculation;
  if (!object->lostBy && object->serial < speculation.since)
    object->lostBy = makeUnknown(interpreter, *speculation.cause);
  notifyWatchers(interpreter, object, "");
  return requireKnown(interpreter, object);
}

void storeVariable(Interpreter &interpreter, const void *owner, uint32_t serial,
                   Variables &variables, StringRef name, Object *value) {
  const HostState::Speculation &speculation =
      interpreter.getHostState().speculation;
  Object *old = variables.lookup(name);
  if (serial < speculation.since && owner != speculation.merged &&
      old != value) {
    value = makeUnknown(interpreter, *speculation.cause, {old, value});
    interpreter.getHostState().doubtfulStores.push_back(
        {&variables, name, serial, speculation.cause});
  }
  variables[name] = value;
  notifyWatchers(interpreter, owner, name);
  notifyWatchers(interpreter, owner, "");
}

} // namespace tilewright::frontend
