#pragma once

#include "core/frontend/eval/Bindings.h"
#include "core/frontend/eval/HostState.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"

#include <limits>
#include <optional>

namespace tilewright::frontend {

/// One running function, class body or module.
struct Frame {
  Module *module = nullptr;
  std::shared_ptr<Scope> scope;
  /// The innermost node being evaluated.
  const Node *at = nullptr;
  /// Null at the top level and in a class body.
  const Function *function = nullptr;
  Frame *caller = nullptr;
  /// The chain of calls that led here, once an operation has needed it.
  std::optional<mlir::Location> callSite;
  int depth = 0;
  /// Whether a kernel is calling this, so that it may compute on tensors.
  bool isInKernel = false;
  /// Set while a `return` is known to have run only at run time: an int1.
  Tensor returnedIf;
  Object *result = nullptr;
  /// The exception that the running `except` clause has caught.
  const Exception *handled = nullptr;
  /// The calls of the running host statements that have returned.
  llvm::SmallVector<std::pair<const Node *, Object *>, 0> returnedCalls;

  /// Set in a generator function. Until `resumeAt` is reached, statements
  /// only find their way back to it.
  Iterator *generator = nullptr;
  const Node *resumeAt = nullptr;
  /// What the `yield` there gives, or else raises.
  Object *sent = nullptr;
  Instance *thrown = nullptr;

  /// Whether this is `@triton.jit` code, whose loops run at run time.
  bool isJit() const {
    return function && function->role == Function::Role::Jit;
  }
  bool isLibrary() const;
  bool isUserJit() const { return isJit() && !isLibrary(); }
  bool isClassBody() const { return scope->kind == Scope::Kind::Class; }
  /// Whether this is the user's host code, and no kernel is calling it.
  bool isHost() const { return !isInKernel && !isLibrary() && !isJit(); }
};

/// The built-in modules and where to find all others.
struct Environment {
  /// The source of a built-in module, by its path: "triton/__init__.py".
  std::optional<StringRef> (*findLibrarySource)(StringRef path) = nullptr;
  std::vector<std::string> searchDirectories;
};

/// The state of one evaluation: its objects, call stack and pending exception.
/// The language itself is in plain functions that take this: `evaluate`,
/// `execute`, `call`, `getAttribute` and so on.
class Interpreter final : public BuildContext {
public:
  Interpreter(mlir::MLIRContext *context, Environment environment)
      : environment(std::move(environment)), builder(context, *this) {}

  TensorBuilder &getBuilder() { return builder; }
  const Environment &getEnvironment() const { return environment; }
  /// The modules imported so far, by their dotted names.
  llvm::StringMap<Module *> &getModules() { return modules; }
  HostState &getHostState() { return hostState; }

  // Objects.
  /// A new object with the given fields: `make(Instance{.type = &type})`.
  template <typename T>
  T *make(T fields = {}) {
    // So that the limit on steps bounds memory too.
    steps += (sizeof(T) + sizeof(Deleter)) / 64;
    auto *object = new T(std::move(fields));
    object->serial = takeSerial();
    heap.emplace_back(object,
                      [](Object *dead) { delete static_cast<T *>(dead); });
    return object;
  }
  template <typename T>
  T *copy(const T &original) {
    return make(original);
  }
  uint32_t takeSerial() { return ++lastSerial; }
  size_t countObjects() const { return heap.size(); }
  /// Makes all but the first `count` objects, and the scopes that they keep,
  /// older than any speculation.
  void ageObjectsAfter(size_t count);
  static constexpr uint32_t kOldestSerial = 1;
  std::shared_ptr<Scope> makeScope(Scope::Kind kind,
                                   std::shared_ptr<Scope> parent = nullptr);
  /// Of a `Function`, `Lambda` or `Class`.
  const ScopeFacts &getFacts(const Node &definition);
  Object *getNone() { return &none; }
  Object *getBool(bool value) { return value ? &trueObject : &falseObject; }
  Object *makeNumber(const Number &value);
  Object *makeInt(int64_t value) { return makeNumber(Number::ofInt(value)); }
  Object *makeString(std::string value);
  /// Null if `value` is.
  Object *makeTensor(Tensor value);
  Object *makeType(DType dtype, ShapeRef shape = {}) {
    return make(TypeObject{.dtype = dtype, .shape = Shape(shape)});
  }
  Object *makeMethod(Function *function, Object *self) {
    return make(BoundMethod{.self = self, .function = function});
  }
  Sequence *makeSequence(ArrayRef<Object *> items,
                         Sequence::Flavor flavor = Sequence::Flavor::Tuple);
  /// A copy of `text` that lives as long as the objects do.
  StringRef intern(StringRef text) { return text.copy(strings); }

  // The call stack.
  Frame &getFrame() { return *frame; }
  /// Makes `callee` the running frame while the result lives.
  [[nodiscard]] llvm::SaveAndRestore<Frame *> enter(Frame &callee);
  /// What the innermost code of the user's is evaluating.
  Site getSite() const;
  /// How to name that in a message: "tl.load" or "'+'".
  std::string describeOperation() const;

  // Exceptions. Only the first is kept.
  /// Stops evaluation. The user's `except` does not see this.
  template <typename... Args>
  std::nullptr_t raise(StringRef type, const char *format, Args &&...args) {
    return raiseText(type, llvm::formatv(format, std::forward<Args>(args)...));
  }
  /// Raises what CPython is certain to raise here.
  template <typename... Args>
  std::nullptr_t raiseExact(StringRef type, const char *format,
                            Args &&...args) {
    return raiseText(type, llvm::formatv(format, std::forward<Args>(args)...),
                     /*isExact=*/true);
  }
  std::nullptr_t raiseText(StringRef type, const llvm::Twine &message,
                           bool isExact = false);
  std::nullptr_t rethrow(Exception exception);
  /// The pending exception, which must exist.
  Exception &getException() { return *exception; }
  /// Clears and returns the pending exception, unless it is a broken limit.
  std::optional<Exception> catchException();
  /// Clears and returns the pending exception, which must exist.
  Exception takeException() { return *std::exchange(exception, std::nullopt); }
  /// Clears the pending exception if it is exact, and of the given type.
  bool catchException(StringRef type);

  // Limits.
  /// Counts work against the limit on steps. False once anything has failed.
  bool spend(int64_t amount);
  static constexpr int64_t kCharactersPerStep = 8;
  bool spendOnText(size_t length) {
    return spend(static_cast<int64_t>(length) / kCharactersPerStep);
  }
  /// Counts work that must be finished even beyond the limit.
  void charge(int64_t amount) { steps += amount; }
  /// Gives the next top-level statement half of what host code has left, so
  /// that an endless one does not starve the others.
  void budgetStatement();
  /// Gives the kernel the whole limit, whatever host code has taken.
  void budgetKernel();
  /// Runs `work`, which is the library's own, outside of any budget.
  void runUnbudgeted(llvm::function_ref<void()> work);
  /// Takes one step, and some levels of the limit on recursion while it lives.
  class Descent {
  public:
    /// For a recursion that takes several times the usual stack.
    static constexpr int kHeavy = 4;

    explicit Descent(Interpreter &interpreter, int levels = 1);
    Descent(const Descent &) = delete;
    Descent &operator=(const Descent &) = delete;
    ~Descent() { interpreter.depth -= levels; }
    explicit operator bool() const { return !interpreter.hasFailed(); }

  private:
    Interpreter &interpreter;
    int levels;
  };

  /// Whether `tl.device_assert` and `assert` are compiled in.
  bool checksAssertions() const { return assertionsEnabled; }
  void enableAssertions() { assertionsEnabled = true; }

  mlir::Location getLocation(Site site);
  std::optional<mlir::Location> locateOperation() override;
  void reportMisuse(const llvm::Twine &predicate) override;
  bool hasFailed() const override { return exception.has_value(); }

private:
  using Deleter = void (*)(Object *);

  /// The user's frames that led here, innermost first.
  llvm::SmallVector<const Frame *> getUserFrames() const;
  mlir::Location locate(Frame &innermost);

  Environment environment;
  std::vector<std::unique_ptr<Object, Deleter>> heap;
  llvm::BumpPtrAllocator strings;
  NoneObject none;
  NumberObject trueObject{.value = Number::ofBool(true)};
  NumberObject falseObject{.value = Number::ofBool(false)};
  llvm::StringMap<Module *> modules;
  Frame rootFrame;
  Frame *frame = &rootFrame;
  std::optional<Exception> exception;
  llvm::DenseMap<const Node *, std::unique_ptr<ScopeFacts>> facts;
  HostState hostState;
  uint32_t lastSerial = 0;
  int64_t steps = 0;
  int64_t lastStep = std::numeric_limits<int64_t>::max();
  int64_t operations = 0;
  int depth = 0;
  bool assertionsEnabled = false;
  TensorBuilder builder;
};

} // namespace tilewright::frontend
