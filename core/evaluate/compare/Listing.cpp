#include "core/evaluate/compare/Listing.h"

#include "core/support/JsonText.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tilewright {
namespace {

struct ListingLine {
  std::string text;
  /// The line of the kernel's file that this came from; 0 if none.
  unsigned sourceLine = 0;
};

json::Value toJSON(const ListingLine &line) {
  return json::Array{line.sourceLine, toJsonText(line.text)};
}

} // namespace

/// Debug information splits a path in its own way, so only names are compared.
static bool hasSameFileName(StringRef a, StringRef b) {
  return sys::path::filename(a) == sys::path::filename(b);
}

/// The innermost line of `file` in a chain of calls; 0 if there is none.
static unsigned findLineIn(mlir::Location location, StringRef file) {
  unsigned line = 0;
  location->walk([&](mlir::Location frame) {
    auto place = dyn_cast<mlir::FileLineColRange>(frame);
    if (!place || !hasSameFileName(place.getFilename(), file))
      return mlir::WalkResult::advance();
    line = place.getStartLine();
    return mlir::WalkResult::interrupt();
  });
  return line;
}

static std::vector<ListingLine> splitLines(StringRef text) {
  std::vector<ListingLine> lines;
  for (StringRef line : split(text.rtrim(), '\n'))
    lines.push_back({line.str()});
  return lines;
}

static std::vector<ListingLine> listMLIR(mlir::ModuleOp module,
                                         StringRef file) {
  mlir::AsmState::LocationMap printedAt;
  mlir::AsmState state(module, mlir::OpPrintingFlags(), &printedAt);
  std::string text;
  raw_string_ostream os(text);
  module->print(os, state);

  std::vector<ListingLine> lines = splitLines(text);
  for (auto [op, place] : printedAt)
    if (place.first >= 1 && place.first <= lines.size())
      lines[place.first - 1].sourceLine = findLineIn(op->getLoc(), file);
  return lines;
}

namespace {

/// Notes the source line of each instruction as it is printed.
struct LineRecorder : AssemblyAnnotationWriter {
  explicit LineRecorder(StringRef file) : file(file) {}

  void emitInstructionAnnot(const Instruction *instruction,
                            formatted_raw_ostream &os) override {
    const DILocation *frame = instruction->getDebugLoc();
    while (frame && !hasSameFileName(frame->getFilename(), file))
      frame = frame->getInlinedAt();
    if (frame)
      sourceLines[os.getLine()] = frame->getLine();
  }

  StringRef file;
  DenseMap<unsigned, unsigned> sourceLines;
};

} // namespace

static std::vector<ListingLine> listLLVM(const Module &module, StringRef file) {
  LineRecorder recorder(file);
  std::string text;
  raw_string_ostream os(text);
  module.print(os, &recorder);

  std::vector<ListingLine> lines = splitLines(text);
  for (auto [index, line] : enumerate(lines)) {
    line.sourceLine = recorder.sourceLines.lookup(index);
    line.text = StringRef(line.text).split(", !dbg ").first.str();
  }
  erase_if(lines, [](ListingLine &line) { return line.text.starts_with('!'); });
  return lines;
}

/// Follows the .file and .loc directives, and leaves out debug information.
static std::vector<ListingLine> listAssembly(StringRef text, StringRef file) {
  std::vector<ListingLine> lines;
  StringSet<> numbersOfFile;
  unsigned sourceLine = 0;
  bool isDebugSection = false;
  for (StringRef line : split(text.rtrim(), '\n')) {
    auto [word, operands] = getToken(line);
    auto [first, rest] = getToken(operands);
    if (word == ".section" || word == ".text")
      isDebugSection = first.starts_with(".debug");

    if (word == ".file") {
      if (hasSameFileName(rest.rsplit('"').first.rsplit('"').second, file))
        numbersOfFile.insert(first);
    } else if (word == ".loc") {
      if (!numbersOfFile.contains(first) ||
          getToken(rest).first.getAsInteger(10, sourceLine))
        sourceLine = 0;
    } else if (!isDebugSection && !word.starts_with(".Ltmp")) {
      bool isInstruction = !word.empty() && isAlpha(word.front());
      lines.push_back({line.str(), isInstruction ? sourceLine : 0});
    }
  }
  return lines;
}

/// Which lane holds which element: for each layout, the row-major element at
/// each single bit of a register, lane or warp.
static json::Array findLayouts(mlir::ModuleOp module, StringRef file) {
  // Of the tensors that share a layout, the largest shows the most.
  MapVector<mlir::Attribute, mlir::Value> examples;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    for (mlir::Value value : op->getResults()) {
      auto type = dyn_cast<mlir::RankedTensorType>(value.getType());
      if (!type || !isa_and_present<ttg::LayoutAttr>(type.getEncoding()))
        continue;
      mlir::Value &example = examples[type.getEncoding()];
      if (!example ||
          cast<mlir::ShapedType>(example.getType()).getNumElements() <
              type.getNumElements())
        example = value;
    }
  });

  json::Array pictures;
  for (auto [encoding, value] : examples) {
    ttg::LinearLayout layout = ttg::getLinearLayout(value);
    pictures.push_back(
        json::Object{{"name", formatv("{0}", encoding)},
                     {"shape", layout.getShape().vec()},
                     {"line", findLineIn(value.getLoc(), file)},
                     {"register", layout.getBases(ttg::Input::Register).vec()},
                     {"lane", layout.getBases(ttg::Input::Lane).vec()},
                     {"warp", layout.getBases(ttg::Input::Warp).vec()}});
  }
  return pictures;
}

json::Value makeListing(StringRef stage, const Artifact &artifact,
                        StringRef sourceFile) {
  std::vector<ListingLine> lines;
  json::Array layouts;
  if (const auto *module = std::get_if<MLIRModule>(&artifact)) {
    lines = listMLIR(module->get(), sourceFile);
    layouts = findLayouts(module->get(), sourceFile);
  } else if (const auto *ir = std::get_if<LLVMModule>(&artifact)) {
    lines = listLLVM(*ir->module, sourceFile);
  } else if (const auto *assembly = std::get_if<Assembly>(&artifact)) {
    lines = listAssembly(assembly->text, sourceFile);
  }
  return json::Object{{"stage", stage.str()},
                      {"lines", lines},
                      {"layouts", std::move(layouts)}};
}

} // namespace tilewright
