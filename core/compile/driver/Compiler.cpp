#include "core/compile/driver/Compiler.h"

#include "core/compile/driver/IRInput.h"
#include "core/support/Error.h"
#include "core/support/Spelling.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"

#include <chrono>

using namespace mlir;

namespace tilewright {
namespace {

class Stopwatch {
public:
  double getSeconds() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

} // namespace

void registerInputDialects(DialectRegistry &registry) {
  // Upstream writes tl.debug_barrier in `gpu`, and tl.assume in `llvm`.
  // Newer versions write the barrier in `ttg`.
  registry.insert<tt::TTDialect, ttg::TritonGPUDialect, gpu::GPUDialect,
                  LLVM::LLVMDialect>();
}

std::unique_ptr<MLIRContext> createContext(const Target &target) {
  DialectRegistry registry;
  registerInputDialects(registry);
  target.registerDialects(registry);
  // A kernel is one function, so threads would only cost their start-up.
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadDialect<tt::TTDialect>();
  context->printOpOnDiagnostic(false);
  return context;
}

Stages getAllStages(const Target &target) {
  Stages stages = {makePassStage(
      "ttir", [&target](OpPassManager &passes, const CompileOptions &options) {
        tt::addTritonPasses(passes,
                            {.optimize = options.optimizeTritonIR,
                             .keepDescriptors = target.keepsDescriptors()});
        return llvm::Error::success();
      })};
  llvm::append_range(stages, target.getStages());
  return stages;
}

void CompileRequest::apply(const Constants &settings) {
  for (const auto &[name, value] : settings)
    (kernelOptions.find(name) ? optionOverrides
                              : specialization.constants)[name] = value;
}

SourceKernel SourceKernel::clone() const {
  return {
      module.get().clone(), parameters, constants, options, configs, seconds};
}

static OptionTable getKernelOptions(const Target &target,
                                    const CompileRequest &request) {
  OptionTable options = target.getOptions().selectKernelOptions();
  options.append(request.kernelOptions);
  return options;
}

static LogicalResult setOptions(MLIRContext &context, const Target &target,
                                const CompileRequest &request,
                                const Constants &settings,
                                SourceKernel &kernel) {
  OptionTable known = getKernelOptions(target, request);
  OptionTable own = target.getOptions();
  OptionValues ignored;
  for (const auto &[name, value] : settings)
    if (llvm::Error error =
            known.set(own.find(name) ? kernel.options : ignored, name, value))
      return emitError(UnknownLoc::get(&context)) << toString(std::move(error));
  return success();
}

static LogicalResult readPython(MLIRContext &context, const Target &target,
                                const CompileRequest &request,
                                SourceKernel &kernel) {
  Specialization specialization = request.specialization;
  specialization.debug = kernel.options.get(kDebug);
  FailureOr<FrontendResult> built =
      buildKernel(context, request.source, specialization, request.includeDirs,
                  request.scalarValues, target.getProperties(),
                  getKernelOptions(target, request));
  if (failed(built))
    return failure();
  kernel.module = std::move(built->module);
  kernel.configs = std::move(built->configs);

  // What the request states wins over the config.
  kernel.constants.merge(built->chosen.constants);
  Constants options = request.optionOverrides;
  options.merge(built->chosen.options);
  return setOptions(context, target, request, options, kernel);
}

static LogicalResult readIR(MLIRContext &context, const CompileRequest &request,
                            SourceKernel &kernel) {
  kernel.module =
      parseKernel(context, request.source, request.specialization.kernel);
  if (!kernel.module)
    return failure();
  tt::FuncOp function = getKernel(*kernel.module);
  if (!request.hasSignature)
    kernel.parameters = readParameters(function);
  if (!request.hasSignature && kernel.parameters.empty())
    return success();
  return bindParameters(function, kernel.parameters);
}

FailureOr<SourceKernel> readKernel(MLIRContext &context, const Target &target,
                                   const CompileRequest &request) {
  Stopwatch stopwatch;
  SourceKernel kernel{.parameters = request.specialization.parameters,
                      .constants = request.specialization.constants,
                      .options = request.baseOptions};
  bool isPython =
      request.source.getBufferIdentifier().ends_with_insensitive(".py");
  if (failed(setOptions(context, target, request, request.optionOverrides,
                        kernel)) ||
      failed(isPython ? readPython(context, target, request, kernel)
                      : readIR(context, request, kernel)))
    return failure();
  kernel.seconds = stopwatch.getSeconds();
  return kernel;
}

CacheKey getCacheKey(StringRef kind, const Target &target,
                     const SourceKernel &source) {
  // Binaries name source lines, so locations count.
  std::string text;
  llvm::raw_string_ostream os(text);
  source.module.get()->print(
      os, OpPrintingFlags().enableDebugInfo().assumeVerified());
  return CacheKey(kind)
      .add(target.getName())
      .add(target.getFingerprint())
      .add(target.getOptions()
               .select(OptionPhase::Compile)
               .print(source.options))
      .add(source.options.optimizeTritonIR)
      .add(text);
}

llvm::Expected<size_t> findLastStage(ArrayRef<Stage> stages, StringRef name) {
  SmallVector<StringRef> names;
  for (const Stage &stage : stages) {
    if (stage.name == name)
      return names.size();
    names.push_back(stage.name);
  }
  if (name.empty())
    return stages.size() - 1;
  return makeError("this target has no stage '{0}'{1}", name,
                   suggestName(name, names));
}

/// The stages that take `module` to `lastStage`.
static llvm::Expected<ArrayRef<Stage>>
selectStages(ArrayRef<Stage> stages, ModuleOp module, StringRef lastStage) {
  llvm::Expected<size_t> last = findLastStage(stages, lastStage);
  if (!last)
    return last.takeError();
  size_t begin = 0;
  for (auto [index, stage] : llvm::enumerate(stages))
    if (stage.isOutput && stage.isOutput(module))
      begin = index + 1;
  if (*last + 1 < begin)
    return makeError("the input is {0}, which comes after {1}",
                     stages[begin - 1].name, lastStage);
  return stages.slice(begin, *last + 1 - begin);
}

static void enablePrinting(PassManager &passes, const IRPrinting &printing) {
  passes.enableIRPrinting(
      /*shouldPrintBeforePass=*/nullptr,
      [&](Pass *pass, Operation *) {
        return printing.follows(pass->getArgument());
      },
      /*printModuleScope=*/false, /*printAfterOnlyOnChange=*/false,
      /*printAfterOnlyOnFailure=*/false, llvm::errs(),
      OpPrintingFlags().enableDebugInfo(printing.withLocations));
}

static LogicalResult runPasses(const Stage &stage,
                               const CompileRequest &request,
                               Compilation &compilation) {
  auto passes = PassManager::on<ModuleOp>(&compilation.context,
                                          PassManager::Nesting::Implicit);
  passes.enableVerifier(compilation.options.verifyEach);
  if (request.printing.filter)
    enablePrinting(passes, request.printing);
  if (failed(compilation.report(stage.addPasses(passes, compilation.options))))
    return failure();
  if (request.beforePasses) {
    std::string text;
    llvm::raw_string_ostream os(text);
    passes.printAsTextualPipeline(os, /*pretty=*/true);
    if (llvm::Error error = request.beforePasses(stage, compilation, text))
      return compilation.report(std::move(error));
  }
  return passes.run(compilation.getMLIR());
}

static LogicalResult runStage(const Stage &stage, const CompileRequest &request,
                              Compilation &compilation) {
  if (stage.addPasses && failed(runPasses(stage, request, compilation)))
    return failure();
  if (stage.run && failed(stage.run(compilation)))
    return failure();
  if (std::holds_alternative<MLIRModule>(compilation.artifact))
    return verify(compilation.getMLIR());
  return success();
}

static LogicalResult runStages(const Target &target,
                               const CompileRequest &request,
                               Compilation &compilation,
                               std::vector<StageTime> &times) {
  Stages allStages = getAllStages(target);
  llvm::Expected<ArrayRef<Stage>> stages =
      selectStages(allStages, compilation.getMLIR(), request.lastStage);
  if (!stages)
    return emitError(UnknownLoc::get(&compilation.context))
           << toString(stages.takeError());
  ScopedDiagnosticHandler dropRemarks(
      &compilation.context, [&](Diagnostic &diagnostic) {
        return success(!request.wantsRemarks &&
                       diagnostic.getSeverity() == DiagnosticSeverity::Remark);
      });
  for (const Stage &stage : *stages) {
    Stopwatch stopwatch;
    if (failed(runStage(stage, request, compilation)))
      return failure();
    times.push_back({stage.name, stopwatch.getSeconds()});
    if (request.afterStage &&
        failed(compilation.report(request.afterStage(stage, compilation))))
      return failure();
  }
  return success();
}

static bool needsStagesToRun(const CompileRequest &request) {
  return !request.lastStage.empty() || request.wantsRemarks ||
         request.beforePasses || request.afterStage || request.printing.filter;
}

FailureOr<CompiledKernel> compile(const Target &target,
                                  const CompileRequest &request,
                                  SourceKernel source) {
  tt::FuncOp function = getKernel(*source.module);
  for (auto [parameter, declared] :
       llvm::zip(source.parameters, readParameters(function)))
    if (parameter.name.empty())
      parameter.name = declared.name;
  CompiledKernel kernel{.name = function.getName().str(),
                        .parameters = source.parameters,
                        .times = {{"source", source.seconds}},
                        .constants = source.constants};

  std::optional<CacheKey> key;
  if (request.cache && !needsStagesToRun(request)) {
    Stopwatch stopwatch;
    key = getCacheKey("binary", target, source);
    if (std::optional<std::string> bytes = request.cache->load(*key)) {
      kernel.artifact = Binary{std::move(*bytes)};
      kernel.times.push_back({"cache", stopwatch.getSeconds()});
      return kernel;
    }
  }

  Compilation compilation{.context = *function.getContext(),
                          .options = source.options,
                          .kernelName = kernel.name,
                          .kernelLocation = function.getLoc(),
                          .artifact = std::move(source.module),
                          .printing = request.printing};
  if (failed(runStages(target, request, compilation, kernel.times)))
    return failure();
  kernel.artifact = std::move(compilation.artifact);
  if (const auto *binary = std::get_if<Binary>(&kernel.artifact); binary && key)
    request.cache->store(*key, binary->bytes);
  return kernel;
}

FailureOr<CompiledKernel> compile(MLIRContext &context, const Target &target,
                                  const CompileRequest &request) {
  FailureOr<SourceKernel> source = readKernel(context, target, request);
  if (failed(source))
    return failure();
  return compile(target, request, std::move(*source));
}

} // namespace tilewright
