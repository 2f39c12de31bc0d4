#include "tools/tilewright/Flags.h"

#include "core/Version.h"
#include "core/compile/Plugin.h"
#include "core/execute/launchfile/CommandLineValues.h"
#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"
#include "tools/tilewright/OptionFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace tilewright {
namespace {

/// LLVM's own options live at the top level, so ours live in subcommands.
struct Parser {
  Parser();

  cl::SubCommand compile{"compile", "Compile a kernel"};
  cl::SubCommand run{"run", "Compile a launch, run it and check its results"};
  cl::SubCommand compare{"compare",
                         "Show a launch on several targets, side by side"};
  cl::SubCommand tune{"tune", "Find a launch's best constants and options"};
  cl::SubCommand targets{"targets",
                         "List the targets, their stages and options"};
  cl::SubCommandGroup compilers{&compile, &run, &compare, &tune};
  cl::SubCommandGroup runners{&run, &compare, &tune};
  cl::OptionCategory category{"Tilewright options"};

  /// Most values go straight into this. The others need more reading.
  Flags flags;
  std::vector<std::string> targetNames;
  std::vector<std::string> backends;
  std::vector<std::string> signatures;
  std::vector<std::string> symbols;
  std::vector<std::string> defines;
  std::vector<std::string> variants;
  std::vector<std::string> axes;
  bool skipsOptimizations = false;
  std::string cacheDir;
  unsigned cacheMebibytes = Cache::kDefaultMaxBytes >> 20;

private:
  /// `usage` is the flag's name, and after any "=" what --help calls its value.
  /// A flag whose `field` is a list may be given many times.
  template <typename T, typename... Modifiers>
  void add(cl::SubCommandGroup commands, StringRef usage, T &field,
           StringRef help, const Modifiers &...modifiers) {
    using Flag = std::conditional_t<std::same_as<T, std::vector<std::string>>,
                                    cl::list<std::string, T>, cl::opt<T, true>>;
    auto [name, valueName] = usage.split('=');
    declared.push_back(std::make_unique<Flag>(
        strings.save(name), cl::sub(commands), cl::cat(category),
        cl::location(field), cl::value_desc(valueName), cl::desc(help),
        modifiers...));
  }

  /// LLVM reads a flag's name up to its NUL, so each needs a copy that has one.
  BumpPtrAllocator allocator;
  StringSaver strings{allocator};
  std::vector<std::unique_ptr<cl::Option>> declared;
};

} // namespace

Parser::Parser() {
  CompileRequest &request = flags.request;
  add(compilers, "", flags.input,
      "<kernel.py | kernel.ttir | launch.json | launch.bundle>", cl::Positional,
      cl::Required);
  add(compilers, "target", targetNames,
      "One of those that `tilewright targets` lists");
  add(compilers, "load-backend=library", backends,
      "Add the targets of a backend that is not built in", cl::sub(targets));
  add({&compile}, "kernel=name", request.specialization.kernel,
      "The kernel, if the file has several");
  add({&compile}, "signature=types", signatures,
      "The run-time parameters, as in '*fp32:16:r32,i32'");
  add({&compile}, "symbol=name", symbols,
      "The kernel's name in the binary and the header");
  add(compilers, "D=name=value", defines, "Fix a parameter at compile time",
      cl::Prefix);
  add(compilers, "I=dir", request.includeDirs,
      "Look for imported Python modules here too", cl::Prefix);

  add(compilers, "verify-each", request.baseOptions.verifyEach,
      "Verify the IR after every pass");
  add(compilers, "unoptimized-ttir", skipsOptimizations,
      "Skip the ttir stage's optimizations");

  add({&compile, &run, &tune}, "cache-dir=dir", cacheDir,
      "Keep binaries and tuning results here");
  add({&compile, &run, &tune}, "cache-size=MiB", cacheMebibytes,
      "The cache's limit (default 1024)");

  add({&compile, &compare, &tune}, "o=file", flags.output,
      "The output file; '-' is standard output");
  add({&compile}, "header=file", flags.headerFile,
      "Also write a C header with a launcher, on a CPU target");
  add({&compile}, "bundle=file", flags.bundleFile,
      "Write the whole launch, for `run` or tilewright-run");
  add({&compile}, "emit=stage", request.lastStage, "Stop after this stage");
  add({&compile, &run}, "dump-dir=dir", flags.dumpDir,
      "Write every stage's pipeline and output here");
  add({&compile, &run}, "print-pipelines", flags.showPipelines,
      "Print each stage's MLIR passes");
  add({&compile, &run}, "print-ir-after=pass,...", flags.printedPasses,
      "Print the IR after these passes", cl::CommaSeparated);
  add({&compile, &run}, "print-ir-after-all", flags.printsEveryPass,
      "Print the IR after every pass");
  add({&compile, &run}, "locations", flags.showLocations,
      "Show source locations in MLIR output");
  add({&compile, &run}, "remarks", request.wantsRemarks,
      "Report what could not be compiled well, and why");
  add({&compile, &run}, "timing", flags.showTiming, "Print each stage's time");
  add({&compile}, "verify-diagnostics", flags.verifyDiagnostics,
      "Check messages against the source's expected-error comments");

  add({&run}, "out=dir", flags.outDir, "Write every buffer to DIR/NAME.npy");
  add({&run}, "counts=file", flags.countsFile,
      "Write each mnemonic's execution count, as JSON");
  add({&run}, "statistics", flags.showStatistics,
      "Print what the target counted or modelled");
  add({&run, &compare}, "binary=file", flags.binaryFile,
      "Run this binary instead of compiling one");

  add({&compare, &tune}, "sample-only", flags.checksSampleOnly,
      "Give a large launch's figures, but no verdict");
  add({&compare}, "variant=name=value,...", variants,
      "Add a column with these constants and options");
  add({&compare}, "upstream", flags.wantsUpstream,
      "Add a column for Triton's own build, on each GPU target");
  add({&compare}, "format", flags.format, "The report's form",
      cl::values(
          clEnumValN(ReportFormat::Text, "text", "A table"),
          clEnumValN(ReportFormat::Json, "json", "Versioned data"),
          clEnumValN(ReportFormat::Html, "html", "One page, with the code")));
  add({&compare}, "baseline=file", flags.baselineFile,
      "Fail if a figure is worse than in this JSON report");
  add({&compare}, "threshold=percent", flags.thresholdPercent,
      "How much worse a figure may be (default 5)");

  add({&tune}, "vary=name=value,...", axes,
      "Try these values of a constant or an option");
  add({&tune}, "exhaustive", flags.isExhaustive, "Prune no config");
}

static void readAssignment(StringRef flag, StringRef text, Constants &values) {
  auto [name, value] = text.split('=');
  if (name.empty() || !text.contains('='))
    failUsage("{0} needs NAME=VALUE, but has '{1}'", flag, text);
  values[name.trim().str()] = parseConstant(value);
}

static void readRequest(const Parser &parser, CompileRequest &request) {
  request.baseOptions.optimizeTritonIR = !parser.skipsOptimizations;
  for (StringRef define : parser.defines)
    readAssignment("-D", define, request.specialization.constants);
  request.hasSignature = !parser.signatures.empty();
  if (request.hasSignature)
    request.specialization.parameters =
        orExit(parseSignature(parser.signatures.back()), BadUsage);
}

/// Only names that C, every assembler and every file system take as they are.
static std::string readSymbol(StringRef name) {
  auto isPlain = [](char letter) { return isAlnum(letter) || letter == '_'; };
  if (name.empty() || !isAlpha(name.front()) || !all_of(name, isPlain))
    failUsage("--symbol needs a letter and then only letters, digits and "
              "underscores, but has '{0}'",
              name);
  return name.str();
}

static void readSearch(const Parser &parser, Flags &flags) {
  if (!(flags.thresholdPercent >= 0))
    failUsage("--threshold cannot be negative");
  for (StringRef text : parser.variants) {
    Constants &settings = flags.variants.emplace_back();
    for (StringRef item : splitList(text))
      readAssignment("--variant", item, settings);
  }
  for (StringRef text : parser.axes) {
    auto [name, values] = text.split('=');
    TuningAxis &axis = flags.axes.emplace_back(TuningAxis{name.trim().str()});
    for (StringRef value : splitList(values))
      axis.values.push_back(parseConstant(value));
  }
}

static Command readCommand(const Parser &parser) {
  if (parser.compile)
    return Command::Compile;
  if (parser.run)
    return isBundle(parser.flags.input) ? Command::RunBundle : Command::Run;
  if (parser.compare)
    return Command::Compare;
  if (parser.tune)
    return Command::Tune;
  failUsage("a command is needed: compile, run, compare, tune or targets");
}

static void checkOperands(const Parser &parser, const Flags &flags) {
  if (!parser.compare && parser.targetNames.size() > 1)
    failUsage("only compare takes more than one --target");
  if (flags.command == Command::RunBundle) {
    if (!parser.defines.empty() || !flags.binaryFile.empty())
      failUsage("cannot use -D or --binary: a bundle is already compiled");
    return;
  }
  if (parser.targetNames.empty())
    failUsage("this command needs --target; `tilewright targets` lists them");
  if (!parser.compile && !isLaunchFile(flags.input))
    failUsage("this command needs a launch file, which ends in .json, "
              "but was given {0}",
              flags.input);
}

static Cache openCache(const Parser &parser) {
  if (parser.cacheMebibytes == 0)
    failUsage("--cache-size must be at least 1");
  uint64_t bytes = uint64_t{parser.cacheMebibytes} << 20;
  return orExit(Cache::open(parser.cacheDir, bytes), BadUsage);
}

Flags parseFlags(int argc, char **argv, TargetRegistry &registry) {
  // LLVM's registry of options points into these two for good.
  static Parser parser;
  static OptionFlags optionFlags(registry);
  orExit(loadBackends(argc, argv, registry), BadUsage);
  optionFlags.add(OptionPhase::Compile, parser.compilers);
  optionFlags.add(OptionPhase::Run, parser.runners);
  cl::HideUnrelatedOptions(parser.category);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "Tilewright " << kVersion << " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "A compiler for the Triton kernel language\n", &errs()))
    exitTool(BadUsage);
  if (parser.targets)
    return {.command = Command::Targets};

  Flags flags = parser.flags;
  flags.command = readCommand(parser);
  checkOperands(parser, flags);
  readRequest(parser, flags.request);
  readSearch(parser, flags);
  if (!parser.symbols.empty())
    flags.symbol = readSymbol(parser.symbols.back());
  if (!parser.cacheDir.empty())
    flags.cache = openCache(parser);
  if (!flags.binaryFile.empty())
    flags.runOptions.warnOfBrokenRule = printWarning;
  for (const std::string &name : parser.targetNames)
    flags.targets.push_back(&orExit(registry.lookup(name), BadUsage));
  optionFlags.read(flags);
  return flags;
}

} // namespace tilewright
