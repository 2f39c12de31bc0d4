#include "backends/nvptx/Ptx.h"

#include "conversion/GPUToLLVM/Builder.h"
#include "conversion/GPUToLLVM/MessageSites.h"
#include "core/support/Error.h"

#include "llvm/ADT/StringExtras.h"

namespace tilewright::nvptx {

using llvm::StringRef;

constexpr llvm::StringLiteral kSharedComment = "// tilewright.shared ";
/// In hexadecimal, because even comments must be ASCII.
constexpr llvm::StringLiteral kMessagesComment = "// tilewright.messages ";

static void makeDynamic(llvm::GlobalVariable &shared) {
  llvm::Module &module = *shared.getParent();
  uint64_t bytes = shared.getValueType()->getArrayNumElements();
  module.appendModuleInlineAsm((kSharedComment + llvm::Twine(bytes)).str());
  auto *type =
      llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0);
  auto *dynamic = new llvm::GlobalVariable(
      module, type, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
      nullptr, "__tilewright_shared", nullptr,
      llvm::GlobalValue::NotThreadLocal, simt::kSharedAddressSpace);
  dynamic->setAlignment(shared.getAlign());
  shared.replaceAllUsesWith(dynamic);
  shared.eraseFromParent();
}

void stateLaunchNeeds(llvm::Module &module) {
  auto shared =
      llvm::find_if(module.globals(), [](llvm::GlobalVariable &global) {
        return global.getAddressSpace() == simt::kSharedAddressSpace;
      });
  if (shared != module.global_end())
    makeDynamic(*shared);
  if (auto *sites = module.getGlobalVariable(simt::kMessageSitesName)) {
    auto *text = llvm::cast<llvm::ConstantDataArray>(sites->getInitializer());
    module.appendModuleInlineAsm(kMessagesComment.str() +
                                 llvm::toHex(text->getAsString()));
    sites->eraseFromParent();
  }
}

static bool isPtxInstruction(StringRef line) {
  return !line.empty() &&
         (llvm::isAlpha(line.front()) || line.front() == '@') &&
         line.contains(';');
}

llvm::Expected<PtxKernel> describePtx(StringRef text) {
  // No lanes, until the text states them.
  PtxKernel kernel{.image = {.workgroup = {0, 1, 1}}};
  KernelImage &image = kernel.image;
  unsigned entries = 0;
  bool isInSignature = false;
  std::string sites = "[]";
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (line.consume_front(".visible .entry ")) {
      image.entry = line.split('(').first.trim();
      isInSignature = true;
      ++entries;
    } else if (line.starts_with("{")) {
      isInSignature = false;
    } else if (isInSignature && line.starts_with(".param ")) {
      ++image.parameterCount;
    } else if (line.consume_front(".reqntid ")) {
      line.consumeInteger(10, image.workgroup[0]);
    } else if (line.consume_front(kSharedComment)) {
      line.consumeInteger(10, image.sharedBytes);
    } else if (line.consume_front(kMessagesComment)) {
      if (!llvm::tryGetFromHex(line, sites))
        return makeError("the PTX's list of messages is damaged");
    } else if (isPtxInstruction(line)) {
      ++kernel.instructions;
    }
  }
  if (entries != 1 || image.workgroup[0] == 0)
    return makeError(
        "the binary must be PTX with one kernel, and its .reqntid");
  if (llvm::Error error = simt::parseMessageSites(sites).moveInto(image.sites))
    return error;
  return kernel;
}

} // namespace tilewright::nvptx
