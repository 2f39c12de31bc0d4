#include "core/compile/driver/Nesting.h"

#include <algorithm>

using llvm::StringRef;

namespace tilewright {

static size_t findClosingQuote(StringRef text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at)
    if (text[at] == '\\')
      ++at;
  return at;
}

std::optional<size_t> findExcessiveNesting(StringRef text) {
  int depth = 0;
  // MLIR parses each operator of an affine expression by recursion, so there
  // they count as brackets that close with the attribute.
  std::optional<int> affineDepth;
  int operators = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.starts_with("->")) {
      ++at;
    } else if (rest.front() == '"') {
      at = findClosingQuote(text, at);
    } else if (rest.starts_with("affine_map") ||
               rest.starts_with("affine_set")) {
      affineDepth = depth;
    } else if (affineDepth && StringRef("+-*").contains(rest.front())) {
      ++operators;
    } else if (StringRef("([{<").contains(rest.front())) {
      ++depth;
    } else if (StringRef(")]}>").contains(rest.front()) &&
               !rest.starts_with(">=")) {
      depth = std::max(depth - 1, 0);
      if (affineDepth >= depth) {
        affineDepth.reset();
        operators = 0;
      }
    }
    if (depth + operators > kMaxIRNesting)
      return at;
  }
  return std::nullopt;
}

} // namespace tilewright
