#include "core/frontend/Frontend.h"

#include "core/frontend/KernelArguments.h"
#include "core/frontend/KernelLookup.h"
#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/native/Library.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

namespace tilewright {
namespace frontend {

static void attachPromises(tt::FuncOp function, unsigned index,
                           const Parameter &parameter) {
  mlir::Builder builder(function.getContext());
  auto attach = [&](StringRef name, std::optional<uint32_t> value) {
    if (value)
      function.setArgAttr(
          index, name, builder.getI32IntegerAttr(static_cast<int32_t>(*value)));
  };
  attach(tt::kDivisibilityAttr, parameter.divisibility);
  attach(tt::kPointerRangeAttr, parameter.pointerRange);
}

static void buildFunction(Interpreter &interpreter, const Function &kernel,
                          ArrayRef<KernelArgument> arguments,
                          mlir::ModuleOp module) {
  mlir::OpBuilder &ir = interpreter.getBuilder().getIr();
  auto locate = [&](const Node &node) {
    return interpreter.getLocation({kernel.module->file.get(), node.source});
  };
  ir.setInsertionPointToEnd(module.getBody());
  auto function =
      tt::FuncOp::create(ir, locate(*kernel.definition), kernel.getName(),
                         ir.getFunctionType({}, {}));
  function.setSymVisibility("public");
  mlir::Block *body = ir.createBlock(&function.getBody());
  Objects values;
  for (auto [node, argument] :
       llvm::zip(kernel.getParameters().children, arguments)) {
    values.push_back(argument.constant);
    if (!argument.runtime)
      continue;
    DType dtype = DType::parse(argument.runtime->type.str()).value_or(DType());
    mlir::BlockArgument value = body->addArgument(
        dtype.getIrType(ir.getContext()),
        mlir::NameLoc::get(ir.getStringAttr(node->text), locate(*node)));
    function.setType(ir.getFunctionType(body->getArgumentTypes(), {}));
    attachPromises(function, value.getArgNumber(), *argument.runtime);
    values.back() = interpreter.makeTensor({value, dtype});
  }
  interpreter.getFrame().isInKernel = true;
  invoke(interpreter, kernel, values);
  tt::ReturnOp::create(ir, function.getLoc());
}

static void report(Interpreter &interpreter, mlir::Location fallback) {
  const Exception &exception = interpreter.getException();
  mlir::InFlightDiagnostic diagnostic = mlir::emitError(
      exception.site.file ? interpreter.getLocation(exception.site) : fallback);
  if (!exception.lostName.empty())
    diagnostic << "'" << exception.lostName.str()
               << "' cannot be computed at compile time: ";
  diagnostic << exception.message;
  for (const Note &note : exception.notes)
    if (note.site.file)
      diagnostic.attachNote(interpreter.getLocation(note.site)) << note.message;
}

/// Makes the module `_target`, from which the library answers a kernel's
/// questions about its target.
static void addTargetModule(Interpreter &interpreter,
                            const TargetProperties &target) {
  std::string text;
  for (const auto &[name, value] : target.list())
    text += llvm::formatv("{0} = {1}\n", name, value.str());
  interpreter.getModules()["_target"] = createModule(
      interpreter, "_target", "_target.py", text, /*isLibrary=*/true);
}

/// Imports the kernel's file, after the packages that it is in, and finds the
/// kernel there.
static Function *loadKernel(Interpreter &interpreter,
                            llvm::MemoryBufferRef source, StringRef moduleName,
                            StringRef name) {
  Module *file =
      createModule(interpreter, moduleName, source.getBufferIdentifier().str(),
                   source.getBuffer().str());
  if (!file)
    return nullptr;
  file->isMain = true;
  // A built-in module keeps its name.
  StringRef package = moduleName.split('.').first;
  if (!isBuiltInModule(interpreter, package) &&
      !interpreter.getModules().contains(package) &&
      !isListed(interpreter, "standard_modules", package)) {
    interpreter.getModules()[moduleName] = file;
    importModule(interpreter, file->name);
    interpreter.catchException();
  }
  runModule(interpreter, *file);
  interpreter.budgetKernel();
  return findKernel(interpreter, *file, name);
}

} // namespace frontend

mlir::FailureOr<FrontendResult>
buildKernel(mlir::MLIRContext &context, llvm::MemoryBufferRef source,
            const Specialization &specialization,
            llvm::ArrayRef<std::string> includeDirs,
            const Constants &scalarValues, const TargetProperties &target,
            const OptionTable &options) {
  context.loadDialect<tt::TTDialect>();
  frontend::PackagePlace place =
      frontend::findPackagePlace(source.getBufferIdentifier());
  frontend::Environment environment = {frontend::findLibrarySource};
  environment.searchDirectories = {place.root};
  llvm::append_range(environment.searchDirectories, includeDirs);
  environment.searchDirectories.push_back(place.folder);

  mlir::Location start =
      mlir::FileLineColLoc::get(&context, source.getBufferIdentifier(), 1, 1);
  FrontendResult result;
  result.module = mlir::ModuleOp::create(start);
  // Declared last, since its abandoned regions use values of the module.
  frontend::Interpreter interpreter(&context, std::move(environment));
  frontend::addNativeModule(interpreter);
  frontend::addTargetModule(interpreter, target);
  if (frontend::Function *kernel = loadKernel(
          interpreter, source, place.moduleName, specialization.kernel)) {
    auto arguments = bindKernelArguments(interpreter, *kernel, specialization,
                                         scalarValues, options, result);
    if (specialization.debug || kernel->checksAssertions)
      interpreter.enableAssertions();
    if (!interpreter.hasFailed())
      buildFunction(interpreter, *kernel, arguments, *result.module);
  }
  if (interpreter.hasFailed()) {
    frontend::report(interpreter, start);
    return mlir::failure();
  }
  if (mlir::failed(mlir::verify(*result.module)))
    return mlir::failure();
  return result;
}

} // namespace tilewright
