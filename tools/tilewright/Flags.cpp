#include "tools/tilewright/Flags.h"

#include "core/Version.h"
#include "core/compile/Plugin.h"
#include "core/execute/launchfile/CommandLineValues.h"
#include "core/support/Error.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"
#include "tools/tilewright/OptionFlags.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace tilewright {
namespace {

using Text = cl::opt<std::string>;
using Texts = cl::list<std::string>;
using Switch = cl::opt<bool>;

/// LLVM's own options live at the top level, so ours live in subcommands.
struct Parser {
  cl::SubCommand compile{"compile", "Compile a kernel"};
  cl::SubCommand run{"run", "Compile a launch, run it and check its results"};
  cl::SubCommand compare{"compare",
                         "Show a launch on several targets, side by side"};
  cl::SubCommand tune{"tune", "Find a launch's best constants and options"};
  cl::SubCommand targets{"targets",
                         "List the targets, their stages and options"};
  cl::SubCommandGroup compilers{&compile, &run, &compare, &tune};
  cl::SubCommandGroup runners{&run, &compare, &tune};
  cl::SubCommandGroup cachers{&compile, &run, &tune};
  cl::SubCommandGroup writers{&compile, &compare, &tune};
  cl::SubCommandGroup watchers{&compile, &run};
  cl::OptionCategory category{"Tilewright options"};

  cl::cat ours{category};
  cl::sub compiling{compilers};
  cl::sub caching{cachers};
  cl::sub watching{watchers};
  cl::sub inCompile{compile};
  cl::sub inRun{run};
  cl::sub inCompare{compare};
  cl::sub inTune{tune};

  Text input{
      cl::Positional, cl::Required, compiling, ours,
      cl::desc("<kernel.py | kernel.ttir | launch.json | launch.bundle>")};
  Texts target{"target", compiling, ours,
               cl::desc("One of those that `tilewright targets` lists")};
  Texts backends{"load-backend",
                 compiling,
                 cl::sub(targets),
                 ours,
                 cl::value_desc("library"),
                 cl::desc("Add the targets of a backend that is not built in")};
  Text kernel{"kernel", inCompile, ours, cl::value_desc("name"),
              cl::desc("The kernel, if the file has several")};
  Text signature{"signature", inCompile, ours, cl::value_desc("types"),
                 cl::desc("The run-time parameters, as in '*fp32:16:r32,i32'")};
  Texts defines{"D",
                cl::Prefix,
                compiling,
                ours,
                cl::value_desc("name=value"),
                cl::desc("Fix a parameter at compile time")};
  Texts includeDirs{"I",
                    cl::Prefix,
                    compiling,
                    ours,
                    cl::value_desc("dir"),
                    cl::desc("Look for imported Python modules here too")};

  Switch verifyEach{"verify-each", compiling, ours,
                    cl::desc("Verify the IR after every pass")};
  Switch unoptimizedTtir{"unoptimized-ttir", compiling, ours,
                         cl::desc("Skip the ttir stage's optimizations")};

  Text cacheDir{"cache-dir", caching, ours, cl::value_desc("dir"),
                cl::desc("Keep binaries and tuning results here")};
  cl::opt<unsigned> cacheSize{"cache-size",
                              caching,
                              ours,
                              cl::init(Cache::kDefaultMaxBytes >> 20),
                              cl::value_desc("MiB"),
                              cl::desc("The cache's limit (default 1024)")};

  Text output{"o", cl::sub(writers), ours, cl::value_desc("file"),
              cl::desc("The output file; '-' is standard output")};
  Text header{
      "header", inCompile, ours, cl::value_desc("file"),
      cl::desc("Also write a C header with a launcher, on a CPU target")};
  Text bundle{"bundle", inCompile, ours, cl::value_desc("file"),
              cl::desc("Write the whole launch, for `run` or tilewright-run")};
  Text emit{"emit", inCompile, ours, cl::value_desc("stage"),
            cl::desc("Stop after this stage")};
  Text dumpDir{"dump-dir", watching, ours, cl::value_desc("dir"),
               cl::desc("Write every stage's pipeline and output here")};
  Switch printPipelines{"print-pipelines", watching, ours,
                        cl::desc("Print each stage's MLIR passes")};
  Texts printAfter{"print-ir-after",
                   cl::CommaSeparated,
                   watching,
                   ours,
                   cl::value_desc("pass,..."),
                   cl::desc("Print the IR after these passes")};
  Switch printAfterAll{"print-ir-after-all", watching, ours,
                       cl::desc("Print the IR after every pass")};
  Switch locations{"locations", watching, ours,
                   cl::desc("Show source locations in MLIR output")};
  Switch remarks{"remarks", watching, ours,
                 cl::desc("Report what could not be compiled well, and why")};
  Switch timing{"timing", watching, ours, cl::desc("Print each stage's time")};
  Switch verifyDiagnostics{
      "verify-diagnostics", inCompile, ours,
      cl::desc("Check messages against the source's expected-error comments")};

  Text outDir{"out", inRun, ours, cl::value_desc("dir"),
              cl::desc("Write every buffer to DIR/NAME.npy")};
  Text counts{"counts", inRun, ours, cl::value_desc("file"),
              cl::desc("Write each mnemonic's execution count, as JSON")};
  Switch statistics{"statistics", inRun, ours,
                    cl::desc("Print what the target counted or modelled")};
  Text binary{"binary",
              inRun,
              inCompare,
              ours,
              cl::value_desc("file"),
              cl::desc("Run this binary instead of compiling one")};

  Switch sampleOnly{"sample-only", inCompare, inTune, ours,
                    cl::desc("Give a large launch's figures, but no verdict")};
  Texts variants{"variant", inCompare, ours, cl::value_desc("name=value,..."),
                 cl::desc("Add a column with these constants and options")};
  cl::opt<ReportFormat> format{
      "format", inCompare, ours, cl::desc("The report's form"),
      cl::values(
          clEnumValN(ReportFormat::Text, "text", "A table"),
          clEnumValN(ReportFormat::Json, "json", "Versioned data"),
          clEnumValN(ReportFormat::Html, "html", "One page, with the code"))};
  Text baseline{"baseline", inCompare, ours, cl::value_desc("file"),
                cl::desc("Fail if a figure is worse than in this JSON report")};
  cl::opt<double> threshold{
      "threshold",
      inCompare,
      ours,
      cl::init(5),
      cl::value_desc("percent"),
      cl::desc("How much worse a figure may be (default 5)")};

  Texts axes{"vary", inTune, ours, cl::value_desc("name=value,..."),
             cl::desc("Try these values of a constant or an option")};
  Switch exhaustive{"exhaustive", inTune, ours, cl::desc("Prune no config")};
};

} // namespace

static Error readAssignment(StringRef flag, StringRef text, Constants &values) {
  auto [name, value] = text.split('=');
  if (name.empty() || !text.contains('='))
    return makeError("{0} needs NAME=VALUE, but has '{1}'", flag, text);
  values[name.trim().str()] = parseConstant(value);
  return Error::success();
}

static Error readSpecialization(const Parser &parser, Flags &flags) {
  flags.kernel = parser.kernel;
  flags.includeDirs.assign(parser.includeDirs.begin(),
                           parser.includeDirs.end());
  for (StringRef define : parser.defines)
    if (Error error = readAssignment("-D", define, flags.constants))
      return error;
  if (parser.signature.getNumOccurrences() == 0)
    return Error::success();
  return parseSignature(parser.signature).moveInto(flags.signature);
}

static Error readSearch(const Parser &parser, Flags &flags) {
  flags.format = parser.format;
  flags.baselineFile = parser.baseline;
  flags.thresholdPercent = parser.threshold;
  flags.isExhaustive = parser.exhaustive;
  flags.checksSampleOnly = parser.sampleOnly;
  if (!(flags.thresholdPercent >= 0))
    return makeError("--threshold cannot be negative");

  for (StringRef text : parser.variants) {
    Constants &settings = flags.variants.emplace_back();
    for (StringRef item : splitList(text))
      if (Error error = readAssignment("--variant", item, settings))
        return error;
  }
  for (StringRef text : parser.axes) {
    auto [name, values] = text.split('=');
    TuningAxis &axis = flags.axes.emplace_back(TuningAxis{name.trim().str()});
    for (StringRef value : splitList(values))
      axis.values.push_back(parseConstant(value));
  }
  return Error::success();
}

static Error readCommand(const Parser &parser, Flags &flags) {
  if (parser.compile)
    flags.command = Command::Compile;
  else if (parser.run)
    flags.command = Command::Run;
  else if (parser.compare)
    flags.command = Command::Compare;
  else if (parser.tune)
    flags.command = Command::Tune;
  else
    return makeError(
        "a command is needed: compile, run, compare, tune or targets");

  flags.input = parser.input;
  if (!parser.compare && parser.target.size() > 1)
    return makeError("only compare takes more than one --target");
  if (parser.run && isBundle(flags.input)) {
    flags.command = Command::RunBundle;
    if (!parser.defines.empty() || !parser.binary.empty())
      return makeError(
          "cannot use -D or --binary: a bundle is already compiled");
    return Error::success();
  }
  if (parser.target.empty())
    return makeError(
        "this command needs --target; `tilewright targets` lists them");
  if (!parser.compile && !isLaunchFile(flags.input))
    return makeError("this command needs a launch file, which ends in .json, "
                     "but was given {0}",
                     flags.input);
  return Error::success();
}

static Error openCache(const Parser &parser, Flags &flags) {
  if (parser.cacheDir.empty())
    return Error::success();
  if (parser.cacheSize == 0)
    return makeError("--cache-size must be at least 1");
  return Cache::open(parser.cacheDir, uint64_t{parser.cacheSize} << 20)
      .moveInto(flags.cache);
}

static Expected<Flags> readFlags(const Parser &parser,
                                 const OptionFlags &optionFlags,
                                 const TargetRegistry &registry) {
  Flags flags;
  if (parser.targets)
    return flags;

  flags.baseOptions.verifyEach = parser.verifyEach;
  flags.baseOptions.optimizeTritonIR = !parser.unoptimizedTtir;
  flags.output = parser.output;
  flags.headerFile = parser.header;
  flags.bundleFile = parser.bundle;
  flags.emit = parser.emit;
  flags.dumpDir = parser.dumpDir;
  flags.printedPasses.assign(parser.printAfter.begin(),
                             parser.printAfter.end());
  flags.printsEveryPass = parser.printAfterAll;
  flags.showPipelines = parser.printPipelines;
  flags.showLocations = parser.locations;
  flags.showRemarks = parser.remarks;
  flags.showTiming = parser.timing;
  flags.verifyDiagnostics = parser.verifyDiagnostics;

  flags.outDir = parser.outDir;
  flags.countsFile = parser.counts;
  flags.binaryFile = parser.binary;
  if (!flags.binaryFile.empty())
    flags.runOptions.warnOfBrokenRule = printWarning;
  flags.showStatistics = parser.statistics;

  for (auto read : {readCommand, readSpecialization, readSearch, openCache})
    if (Error error = read(parser, flags))
      return error;
  for (const std::string &name : parser.target) {
    Expected<const Target &> target = registry.lookup(name);
    if (!target)
      return target.takeError();
    flags.targets.push_back(&*target);
  }
  if (Error error = optionFlags.read(flags))
    return error;
  return flags;
}

static Error addOptionFlags(Parser &parser, OptionFlags &optionFlags) {
  if (Error error = optionFlags.add(OptionPhase::Compile, parser.compilers))
    return error;
  return optionFlags.add(OptionPhase::Run, parser.runners);
}

std::optional<Flags> parseFlags(int argc, char **argv,
                                TargetRegistry &registry) {
  // LLVM's registry of options points into these two for good.
  static Parser parser;
  static OptionFlags optionFlags(registry);
  Error error = loadBackends(argc, argv, registry);
  if (!error)
    error = addOptionFlags(parser, optionFlags);
  if (error) {
    printError(std::move(error));
    return std::nullopt;
  }
  cl::HideUnrelatedOptions(parser.category);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "Tilewright " << kVersion << " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "A compiler for the Triton kernel language\n", &errs()))
    return std::nullopt;

  Expected<Flags> flags = readFlags(parser, optionFlags, registry);
  if (flags)
    return std::move(*flags);
  printError(flags.takeError());
  return std::nullopt;
}

} // namespace tilewright
