#include "tools/tilewright/Flags.h"

#include "core/Version.h"
#include "core/execute/launchfile/CommandLineValues.h"
#include "core/support/Error.h"
#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"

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
  cl::SubCommand targets{"targets", "List the targets and their stages"};
  cl::SubCommandGroup compilers{&compile, &run, &compare, &tune};
  cl::SubCommandGroup runners{&run, &compare, &tune};
  cl::OptionCategory category{"Tilewright options"};

  cl::cat ours{category};
  cl::sub compiling{compilers};
  cl::sub running{runners};
  cl::sub inCompile{compile};
  cl::sub inRun{run};
  cl::sub inCompare{compare};
  cl::sub inTune{tune};

  Text input{cl::Positional, cl::Required, compiling, ours,
             cl::desc("<kernel.py | kernel.ttir | launch.json>")};
  Texts target{"target", cl::OneOrMore, compiling, ours,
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

  // Each of these sets the Triton option of its name.
  Text numWarps{"num-warps", compiling, ours, cl::value_desc("n"),
                cl::desc("Waves in a GPU program (default 4)")};
  Text numStages{"num-stages", compiling, ours, cl::value_desc("n"),
                 cl::desc("Tiles in flight in a pipelined loop (default 2)")};
  Text wavesPerEu{"waves-per-eu", compiling, ours, cl::value_desc("n"),
                  cl::desc("Waves to keep resident on each execution unit")};
  Text nonKDim{"matrix-instr-nonkdim", compiling, ours, cl::value_desc("n"),
               cl::desc("M and N of the matrix instruction")};
  Text kpack{"kpack", compiling, ours, cl::value_desc("n"),
             cl::desc("Matrix instructions fed by one read along K")};
  Text fpFusion{
      "enable-fp-fusion", compiling, ours, cl::value_desc("bool"),
      cl::desc("Let a multiply and an add round once (default true)")};
  Text flushDenorm{"allow-flush-denorm", compiling, ours,
                   cl::value_desc("bool"),
                   cl::desc("Let fp32 denormals become zero (default false)")};

  Switch debug{"debug", compiling, ours,
               cl::desc("Compile the kernel's assertions")};

  Text cpu{"cpu", compiling, ours, cl::value_desc("name"),
           cl::desc("The processor to compile for, on a CPU target")};
  Text features{"features", compiling, ours, cl::value_desc("list"),
                cl::desc("Extensions to use on a CPU target, as in '+zvfh'")};
  Switch verifyEach{"verify-each", compiling, ours,
                    cl::desc("Verify the IR after every pass")};
  Switch unoptimizedTtir{"unoptimized-ttir", compiling, ours,
                         cl::desc("Skip the ttir stage's optimizations")};

  Text cacheDir{"cache-dir",
                inCompile,
                inRun,
                inTune,
                ours,
                cl::value_desc("dir"),
                cl::desc("Keep binaries and tuning results here")};
  cl::opt<unsigned> cacheSize{"cache-size",
                              inCompile,
                              inRun,
                              inTune,
                              ours,
                              cl::init(Cache::kDefaultMaxBytes >> 20),
                              cl::value_desc("MiB"),
                              cl::desc("The cache's limit (default 1024)")};

  Text output{"o",
              inCompile,
              inCompare,
              inTune,
              ours,
              cl::value_desc("file"),
              cl::desc("The output file; '-' is standard output")};
  Text header{
      "header", inCompile, ours, cl::value_desc("file"),
      cl::desc("Also write a C header with a launcher, on a CPU target")};
  Text bundle{"bundle", inCompile, ours, cl::value_desc("file"),
              cl::desc("Write the whole launch, for tilewright-run")};
  Text emit{"emit", inCompile, ours, cl::value_desc("stage"),
            cl::desc("Stop after this stage")};
  Text dumpDir{"dump-dir",
               inCompile,
               inRun,
               ours,
               cl::value_desc("dir"),
               cl::desc("Write every stage's output here")};
  Switch locations{"locations", inCompile, inRun, ours,
                   cl::desc("Show source locations in MLIR output")};
  Switch remarks{"remarks", inCompile, inRun, ours,
                 cl::desc("Report what could not be compiled well, and why")};
  Switch timing{"timing", inCompile, inRun, ours,
                cl::desc("Print each stage's time")};
  Switch verifyDiagnostics{
      "verify-diagnostics", inCompile, ours,
      cl::desc("Check messages against the source's expected-error comments")};

  Text outDir{"out", inRun, ours, cl::value_desc("dir"),
              cl::desc("Write every buffer to DIR/NAME.npy")};
  cl::opt<unsigned> vlen{"vlen", running, ours, cl::init(RunOptions().vlen),
                         cl::desc("An emulated CPU's vector length in bits")};
  cl::opt<unsigned> threads{"threads", running, ours,
                            cl::desc("CPU threads (default: one per core)")};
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
  cl::opt<uint64_t> dynamicLds{
      "dynamic-lds",
      inRun,
      inCompare,
      ours,
      cl::value_desc("bytes"),
      cl::desc("On-chip memory to add to what the binary states")};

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

static Error readCompileOptions(const Parser &parser, Flags &flags) {
  flags.baseOptions.cpu = parser.cpu;
  flags.baseOptions.features = parser.features;
  flags.baseOptions.verifyEach = parser.verifyEach;
  flags.baseOptions.optimizeTritonIR = !parser.unoptimizedTtir;
  for (const Text *option : {&parser.numWarps, &parser.numStages,
                             &parser.wavesPerEu, &parser.nonKDim, &parser.kpack,
                             &parser.fpFusion, &parser.flushDenorm}) {
    if (option->getNumOccurrences() == 0)
      continue;
    std::string name = join(split(option->ArgStr, '-'), "_");
    flags.optionOverrides[name] = parseConstant(*option);
  }
  if (parser.debug)
    flags.optionOverrides["debug"] = {true};
  return CompileOptions().set(flags.optionOverrides);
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
    if (CompileOptions::isOption(axis.name))
      for (const Constant &value : axis.values)
        if (Error error = CompileOptions().set(axis.name, value))
          return error;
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
  flags.targets.assign(parser.target.begin(), parser.target.end());
  if (!parser.compare && flags.targets.size() > 1)
    return makeError("only compare takes more than one --target");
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

static Expected<Flags> readFlags(const Parser &parser) {
  Flags flags;
  flags.backendLibraries.assign(parser.backends.begin(), parser.backends.end());
  if (parser.targets)
    return flags;

  flags.output = parser.output;
  flags.headerFile = parser.header;
  flags.bundleFile = parser.bundle;
  flags.emit = parser.emit;
  flags.dumpDir = parser.dumpDir;
  flags.showLocations = parser.locations;
  flags.showRemarks = parser.remarks;
  flags.showTiming = parser.timing;
  flags.verifyDiagnostics = parser.verifyDiagnostics;

  flags.runOptions.vlen = parser.vlen;
  flags.runOptions.threads = parser.threads;
  flags.runOptions.dynamicLdsBytes = parser.dynamicLds;
  flags.outDir = parser.outDir;
  flags.countsFile = parser.counts;
  flags.binaryFile = parser.binary;
  if (!flags.binaryFile.empty())
    flags.runOptions.warnOfBrokenRule = printWarning;
  flags.showStatistics = parser.statistics;

  for (auto read : {readCommand, readSpecialization, readCompileOptions,
                    readSearch, openCache})
    if (Error error = read(parser, flags))
      return error;
  return flags;
}

std::optional<Flags> parseFlags(int argc, char **argv) {
  // LLVM's registry of options points into the parser for good.
  static Parser parser;
  cl::HideUnrelatedOptions(parser.category);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "Tilewright " << kVersion << " (LLVM " LLVM_VERSION_STRING ")\n";
  });
  if (!cl::ParseCommandLineOptions(
          argc, argv, "A compiler for the Triton kernel language\n", &errs()))
    return std::nullopt;

  Expected<Flags> flags = readFlags(parser);
  if (flags)
    return std::move(*flags);
  printError(flags.takeError());
  return std::nullopt;
}

} // namespace tilewright
