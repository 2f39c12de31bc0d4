#include "core/compile/codegen/CodeGen.h"

#include "core/support/Error.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace tilewright {
namespace {

std::string describeAssemblerError(const SMDiagnostic &diagnostic) {
  return formatv("cannot assemble '{0}': {1}",
                 diagnostic.getLineContents().trim(), diagnostic.getMessage());
}

/// Keeps LLVM's first error, where the default handler would end the process.
class ErrorCollector : public DiagnosticHandler {
public:
  /// An error in the text of inline assembly comes with its `srcloc` number.
  void numberInlineAssembly(Module &module) {
    for (Function &function : module) {
      for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        if (!call || !call->isInlineAsm())
          continue;
        // Number 0 stands for none.
        uint64_t next = assemblyPositions.size() + 1;
        assemblyPositions[next] = call->getDebugLoc();
        ConstantInt *number =
            ConstantInt::get(Type::getInt64Ty(module.getContext()), next);
        call->setMetadata(
            "srcloc",
            MDNode::get(module.getContext(), ConstantAsMetadata::get(number)));
      }
    }
  }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    if (info.getSeverity() != DS_Error || !message.empty())
      return true;
    raw_string_ostream os(message);
    DiagnosticPrinterRawOStream printer(os);
    if (const auto *assembly = dyn_cast<DiagnosticInfoInlineAsm>(&info)) {
      position = assemblyPositions.lookup(assembly->getLocCookie());
      os << "this inline assembly does not suit the target: "
         << assembly->getMsgStr();
    } else if (const auto *text = dyn_cast<DiagnosticInfoSrcMgr>(&info)) {
      position = assemblyPositions.lookup(text->getLocCookie());
      os << describeAssemblerError(text->getSMDiag());
    } else {
      info.print(printer);
    }
    return true;
  }

  std::string message;
  /// Null unless one operation is to blame.
  const DILocation *position = nullptr;

private:
  DenseMap<uint64_t, const DILocation *> assemblyPositions;
};

std::string getBanner(StringRef pass) {
  return ("; *** IR Dump After " + pass + " ***").str();
}

/// LLVM's own switches for single passes are global, and lld resets them.
class EditingPassManager : public legacy::PassManager {
public:
  EditingPassManager(ArrayRef<StringRef> skipped, ArrayRef<AddedPass> added,
                     const IRPrinting &printing)
      : skipped(skipped), added(added), printing(printing), unmatched(skipped) {
    for (const AddedPass &ours : added)
      unmatched.push_back(ours.before);
  }

  /// The names that no pass has had so far.
  ArrayRef<StringRef> getUnmatchedNames() const { return unmatched; }

  void add(Pass *pass) override {
    erase(unmatched, pass->getPassName());
    for (const AddedPass &ours : added)
      if (ours.before == pass->getPassName())
        addAndPrint(ours.create());
    if (is_contained(skipped, pass->getPassName()))
      delete pass;
    else
      addAndPrint(pass);
  }

private:
  void addAndPrint(Pass *pass) {
    // Ours are not registered with LLVM, and go by their own names.
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    StringRef name = info ? info->getPassArgument() : pass->getPassName();
    bool isAnalysis =
        pass->getAsImmutablePass() || (info && info->isAnalysis());
    Pass *printer = !isAnalysis && printing.follows(name)
                        ? pass->createPrinterPass(errs(), getBanner(name))
                        : nullptr;
    PassManager::add(pass);
    if (printer)
      PassManager::add(printer);
  }

  ArrayRef<StringRef> skipped;
  ArrayRef<AddedPass> added;
  const IRPrinting &printing;
  SmallVector<StringRef> unmatched;
};

} // namespace

static LogicalResult
runCollectingErrors(Compilation &compilation,
                    function_ref<void(ErrorCollector &)> action) {
  auto owned = std::make_unique<ErrorCollector>();
  ErrorCollector &collector = *owned;
  compilation.getLLVM().getContext().setDiagnosticHandler(std::move(owned));
  action(collector);
  if (collector.message.empty())
    return success();
  if (const DILocation *position = collector.position) {
    SmallString<128> path = position->getFilename();
    if (!position->getDirectory().empty())
      sys::path::make_absolute(position->getDirectory(), path);
    return mlir::emitError(mlir::FileLineColLoc::get(&compilation.context, path,
                                                     position->getLine(),
                                                     position->getColumn()))
           << collector.message;
  }
  return compilation.report(
      createStringError(StringRef(collector.message).trim()));
}

Expected<std::unique_ptr<TargetMachine>>
createTargetMachine(const MachineDescription &description) {
  Triple triple(description.triple);
  std::string message;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return makeError("LLVM cannot compile for {0}: {1}", triple.str(), message);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, description.cpu, description.features, description.options,
      Reloc::PIC_, /*CM=*/std::nullopt, description.optLevel));
}

void registerLLVMTranslation(mlir::DialectRegistry &registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
}

void printLLVMAfter(Compilation &compilation, StringRef pass) {
  if (compilation.printing.follows(pass))
    errs() << getBanner(pass) << '\n' << compilation.getLLVM();
}

LogicalResult translateToLLVM(Compilation &compilation,
                              const TargetMachine &machine) {
  LLVMModule result;
  result.context = std::make_unique<LLVMContext>();
  result.module = mlir::translateModuleToLLVMIR(
      compilation.getMLIR(), *result.context, compilation.kernelName,
      /*disableVerification=*/!compilation.options.verifyEach);
  if (!result.module)
    return failure();
  result.module->setTargetTriple(machine.getTargetTriple());
  result.module->setDataLayout(machine.createDataLayout());
  compilation.artifact = std::move(result);
  printLLVMAfter(compilation, "translate-to-llvm");
  return success();
}

LogicalResult optimizeLLVM(Compilation &compilation, TargetMachine &machine,
                           StringRef pipeline) {
  PassInstrumentationCallbacks callbacks;
  callbacks.registerAfterPassCallback([&](StringRef className, auto &&...) {
    if (!isSpecialPass(className, {"PassManager", "PassAdaptor"}))
      printLLVMAfter(compilation, callbacks.getPassNameForClassName(className));
  });

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, PipelineTuningOptions(), std::nullopt,
                      compilation.printing.filter ? &callbacks : nullptr);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return compilation.report(std::move(error));
  return runCollectingErrors(compilation, [&](ErrorCollector &) {
    passes.run(compilation.getLLVM(), modules);
  });
}

void runKernelPasses(Compilation &compilation, ArrayRef<KernelPass> passes) {
  for (const KernelPass &pass : passes) {
    pass.run(*compilation.getLLVM().begin());
    printLLVMAfter(compilation, pass.name);
  }
}

LogicalResult emitAssembly(Compilation &compilation, TargetMachine &machine,
                           ArrayRef<StringRef> skippedPasses,
                           ArrayRef<AddedPass> addedPasses) {
  SmallString<0> text;
  {
    // The text is complete only once the passes have been destroyed.
    raw_svector_ostream os(text);
    EditingPassManager passes(skippedPasses, addedPasses, compilation.printing);
    if (machine.addPassesToEmitFile(passes, os, nullptr,
                                    CodeGenFileType::AssemblyFile,
                                    !compilation.options.verifyEach))
      return compilation.report(makeError("LLVM cannot write assembly for {0}",
                                          machine.getTargetTriple().str()));
    if (!passes.getUnmatchedNames().empty())
      return compilation.report(
          makeError("LLVM's code generator has no pass named '{0}', so a "
                    "workaround for LLVM would not apply",
                    passes.getUnmatchedNames().front()));
    auto generate = [&](ErrorCollector &collector) {
      collector.numberInlineAssembly(compilation.getLLVM());
      passes.run(compilation.getLLVM());
    };
    if (failed(runCollectingErrors(compilation, generate)))
      return failure();
  }
  compilation.artifact = Assembly{std::string(text)};
  return success();
}

static void keepFirstError(const SMDiagnostic &diagnostic,
                           std::string &message) {
  if (diagnostic.getKind() == SourceMgr::DK_Error && message.empty())
    message = describeAssemblerError(diagnostic);
}

LogicalResult assemble(Compilation &compilation, TargetMachine &machine) {
  const llvm::Target &target = machine.getTarget();
  const MCSubtargetInfo &subtarget = *machine.getMCSubtargetInfo();
  const MCTargetOptions &options = machine.Options.MCOptions;

  std::string message;
  SourceMgr sources;
  sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(std::get<Assembly>(compilation.artifact).text),
      SMLoc());
  sources.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *kept) {
        keepFirstError(diagnostic, *static_cast<std::string *>(kept));
      },
      &message);

  MCContext context(machine.getTargetTriple(), machine.getMCAsmInfo(),
                    machine.getMCRegisterInfo(), &subtarget, &sources,
                    &options);
  context.setDiagnosticHandler([&](const SMDiagnostic &diagnostic, auto &&...) {
    keepFirstError(diagnostic, message);
  });
  std::unique_ptr<MCObjectFileInfo> fileInfo(
      target.createMCObjectFileInfo(context, machine.isPositionIndependent()));
  context.setObjectFileInfo(fileInfo.get());

  SmallString<0> object;
  raw_svector_ostream os(object);
  std::unique_ptr<MCStreamer> streamer;
  if (Error error = machine
                        .createMCStreamer(os, nullptr,
                                          CodeGenFileType::ObjectFile, context)
                        .moveInto(streamer))
    return compilation.report(std::move(error));
  std::unique_ptr<MCAsmParser> parser(
      createMCAsmParser(sources, context, *streamer, *machine.getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> targetParser(target.createMCAsmParser(
      subtarget, *parser, *machine.getMCInstrInfo(), options));
  parser->setTargetParser(*targetParser);

  if (parser->Run(/*NoInitialTextSection=*/false) || !message.empty())
    return compilation.report(createStringError(message));
  compilation.artifact = Binary{std::string(object)};
  return success();
}

} // namespace tilewright
