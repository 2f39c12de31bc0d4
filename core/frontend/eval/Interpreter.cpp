#include "core/frontend/eval/Interpreter.h"

#include "core/frontend/Limits.h"
#include "core/frontend/eval/Attribute.h"
#include "core/frontend/eval/Module.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

bool Frame::isLibrary() const { return !module || module->isLibrary; }

std::shared_ptr<Scope> Interpreter::makeScope(Scope::Kind kind,
                                              std::shared_ptr<Scope> parent) {
  return std::make_shared<Scope>(
      Scope{.kind = kind, .serial = takeSerial(), .parent = std::move(parent)});
}

void Interpreter::ageObjectsAfter(size_t count) {
  for (const auto &object : llvm::drop_begin(heap, count)) {
    object->serial = kOldestSerial;
    Scope *scope = nullptr;
    if (auto *function = dyn_cast<Function>(object.get()))
      scope = function->closure.get();
    else if (auto *generator = dyn_cast<Iterator>(object.get()))
      scope = generator->scope.get();
    for (; scope; scope = scope->parent.get())
      scope->serial = kOldestSerial;
  }
}

const ScopeFacts &Interpreter::getFacts(const Node &definition) {
  std::unique_ptr<ScopeFacts> &known = facts[&definition];
  if (!known)
    known = std::make_unique<ScopeFacts>(findScopeFacts(definition));
  return *known;
}

Object *Interpreter::makeNumber(const Number &value) {
  if (value.isBool())
    return getBool(value.isTrue());
  steps += value.getInt().getNumWords() - 1;
  return make(NumberObject{.value = value});
}

Object *Interpreter::makeString(std::string value) {
  steps += std::ssize(value) / kCharactersPerStep;
  return make(StringObject{.value = std::move(value)});
}

Object *Interpreter::makeTensor(Tensor value) {
  return value && !hasFailed() ? make(TensorObject{.value = value}) : nullptr;
}

Sequence *Interpreter::makeSequence(ArrayRef<Object *> items,
                                    Sequence::Flavor flavor) {
  steps += std::ssize(items);
  return make(Sequence{.flavor = flavor, .items = Objects(items)});
}

llvm::SaveAndRestore<Frame *> Interpreter::enter(Frame &callee) {
  callee.caller = frame;
  callee.depth = frame->depth + 1;
  return {frame, &callee};
}

llvm::SmallVector<const Frame *> Interpreter::getUserFrames() const {
  llvm::SmallVector<const Frame *> frames;
  for (const Frame *next = frame; next; next = next->caller) {
    if (next->isLibrary() || !next->at)
      continue;
    frames.push_back(next);
    // Nobody has called a module or a class body.
    if (!next->function)
      break;
  }
  return frames;
}

static Site getSiteOf(const Frame &frame) {
  const Node &node = *frame.at;
  // Of `a.b.c`, only the last name can be at fault.
  return {frame.module->file.get(),
          node.is(NodeKind::Attribute) ? node.text : node.source};
}

Site Interpreter::getSite() const {
  llvm::SmallVector<const Frame *> frames = getUserFrames();
  return frames.empty() ? Site() : getSiteOf(*frames.front());
}

static std::string describeCallee(const Node &callee) {
  const Node *root = &callee;
  while (root->is(NodeKind::Attribute))
    root = root->optional(0);
  if (root->is(NodeKind::Name) && !callee.source.contains('\n'))
    return callee.source.str();
  return callee.is(NodeKind::Attribute) ? "." + callee.text.str() : "this call";
}

std::string Interpreter::describeOperation() const {
  llvm::SmallVector<const Frame *> frames = getUserFrames();
  if (frames.empty())
    return "the kernel";
  const Node &node = *frames.front()->at;
  switch (node.kind) {
  case NodeKind::Call:
    return describeCallee(node[0]);
  case NodeKind::Unary:
  case NodeKind::Binary:
  case NodeKind::Comparand:
  case NodeKind::AugmentedAssign:
    return llvm::formatv("'{0}'", getSpelling(node.op));
  case NodeKind::And:
    return "'and'";
  case NodeKind::Or:
    return "'or'";
  case NodeKind::Attribute:
    return "." + node.text.str();
  case NodeKind::Subscript:
    return "indexing";
  case NodeKind::For:
  case NodeKind::While:
    return "this loop";
  case NodeKind::If:
  case NodeKind::Conditional:
    return "'if'";
  case NodeKind::Name:
    return "'" + node.text.str() + "'";
  case NodeKind::Assert:
    return "'assert'";
  default:
    return "this code";
  }
}

std::nullptr_t Interpreter::raiseText(StringRef type,
                                      const llvm::Twine &message,
                                      bool isExact) {
  if (exception)
    return nullptr;
  exception = {.type = type,
               .message = message.str(),
               .site = getSite(),
               .isExact = isExact};
  llvm::SmallVector<const Frame *> frames = getUserFrames();
  for (size_t i = 1; i < frames.size(); ++i) {
    // A recursive call is shown once.
    auto isSameCall = [&](const Frame *inner) {
      return inner->at == frames[i]->at;
    };
    if (llvm::none_of(ArrayRef(frames).take_front(i), isSameCall))
      exception->notes.push_back(
          {getSiteOf(*frames[i]),
           llvm::formatv("in '{0}', called from here",
                         frames[i - 1]->function->getName())});
  }
  return nullptr;
}

std::nullptr_t Interpreter::rethrow(Exception caught) {
  if (!exception)
    exception = std::move(caught);
  return nullptr;
}

std::optional<Exception> Interpreter::catchException() {
  if (!exception || exception->type.empty())
    return std::nullopt;
  return std::exchange(exception, std::nullopt);
}

bool Interpreter::catchException(StringRef type) {
  if (!exception || !exception->isExact)
    return false;
  const Instance *raised = exception->instance;
  bool isOfType =
      raised ? hasLibraryBase(*raised->type, type) : exception->type == type;
  return isOfType && catchException();
}

void Interpreter::budgetStatement() {
  lastStep =
      steps + std::max(limits::kSteps - (steps / 2), limits::kLeastSteps);
}

void Interpreter::budgetKernel() { lastStep = steps + limits::kSteps; }

void Interpreter::runUnbudgeted(llvm::function_ref<void()> work) {
  llvm::SaveAndRestore spent(steps, int64_t{0});
  llvm::SaveAndRestore limit(lastStep, limits::kSteps);
  work();
}

bool Interpreter::spend(int64_t amount) {
  steps += std::min(amount, limits::kSteps + 1);
  if (steps > lastStep)
    raise("",
          "compile-time evaluation takes more than {0} steps; is a loop "
          "endless, or a tl.static_range too long?",
          limits::kSteps);
  return !hasFailed();
}

Interpreter::Descent::Descent(Interpreter &interpreter, int levels)
    : interpreter(interpreter), levels(levels) {
  interpreter.depth += levels;
  if (interpreter.depth > limits::kEvaluationDepth)
    interpreter.raise("", "compile-time evaluation nests more than {0} deep",
                      limits::kEvaluationDepth);
  interpreter.spend(1);
}

mlir::Location Interpreter::getLocation(Site site) {
  mlir::MLIRContext *context = builder.getIr().getContext();
  if (!site.file)
    return mlir::UnknownLoc::get(context);
  python::Position start = site.file->getPosition(site.source.begin());
  return mlir::FileLineColLoc::get(context, site.file->getPath(), start.line,
                                   start.column);
}

std::optional<mlir::Location> Interpreter::locateOperation() {
  if (!frame->isInKernel)
    reportMisuse("works on tensors, which exist only inside a kernel");
  if (++operations > limits::kOperations)
    raise("",
          "the kernel has more than {0} operations once its calls are "
          "inlined and its static loops unrolled",
          limits::kOperations);
  if (hasFailed())
    return std::nullopt;
  return locate(*frame);
}

mlir::Location Interpreter::locate(Frame &innermost) {
  Frame *user = &innermost;
  while (user && user->isLibrary())
    user = user->caller;
  if (!user)
    return builder.getIr().getUnknownLoc();
  if (!user->callSite)
    user->callSite = locate(*user->caller);
  mlir::Location here = getLocation(getSiteOf(*user));
  if (isa<mlir::UnknownLoc>(*user->callSite))
    return here;
  return mlir::CallSiteLoc::get(here, *user->callSite);
}

void Interpreter::reportMisuse(const llvm::Twine &predicate) {
  if (!exception)
    raiseText("TypeError", describeOperation() + " " + predicate);
}

} // namespace tilewright::frontend
