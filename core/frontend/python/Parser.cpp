#include "core/frontend/python/Parser.h"

#include "core/frontend/Limits.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>

using llvm::StringRef;

namespace tilewright::python {

const Token &Parser::peek(size_t offset) const {
  return tokens[std::min(position + offset, tokens.size() - 1)];
}

const Token &Parser::advance() {
  const Token &token = peek();
  if (!token.text.empty())
    consumedEnd = token.text.end();
  ++position;
  return token;
}

bool Parser::at(StringRef spelling, size_t offset) const {
  const Token &token = peek(offset);
  return (token.kind == TokenKind::Punctuation ||
          token.kind == TokenKind::Keyword) &&
         token.text == spelling;
}

void Parser::expect(StringRef spelling, const llvm::Twine &context) {
  if (!accept(spelling))
    failExpected("'" + spelling + "'" + context);
}

StringRef Parser::expectName() {
  if (!at(TokenKind::Name))
    failExpected("a name");
  StringRef name = advance().text;
  if (className.empty() || !name.starts_with("__") || name.ends_with("__"))
    return name;
  return StringRef(("_" + className + name).str()).copy(allocator);
}

const Node *Parser::fail(StringRef source, const llvm::Twine &message) {
  if (!error)
    error = SyntaxError{source, message.str()};
  position = tokens.size();
  return make(NodeKind::Pass, here());
}

const Node *Parser::failExpected(const llvm::Twine &what) {
  const Token &token = peek();
  if (token.text.empty()) {
    StringRef source(consumedEnd ? consumedEnd : here(), 0);
    return fail(source, "expected " + what);
  }
  if (at(TokenKind::String) || at(TokenKind::FStringStart))
    return fail(token.text, "expected " + what + ", but found a string");
  return fail(token.text,
              "expected " + what + ", but found '" + token.text + "'");
}

size_t Parser::findOutsideBrackets(StringRef spelling, size_t offset) const {
  for (int depth = 0;; ++offset) {
    TokenKind kind = peek(offset).kind;
    if (kind == TokenKind::Newline || kind == TokenKind::End ||
        (depth == 0 && at(spelling, offset)))
      return offset;
    if (at("(", offset) || at("[", offset) || at("{", offset))
      ++depth;
    if (at(")", offset) || at("]", offset) || at("}", offset))
      --depth;
    if (depth < 0)
      return offset;
  }
}

const Node *Parser::nested(Rule rule) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > frontend::limits::kNesting)
    return fail(peek().text, llvm::formatv("the code nests more than {0} deep",
                                           frontend::limits::kNesting));
  return (this->*rule)();
}

Node *Parser::make(NodeKind kind, const char *start,
                   llvm::ArrayRef<const Node *> children, StringRef text) {
  const char *end = consumedEnd ? std::max(start, consumedEnd) : start;
  auto *node = new (allocator) Node{.kind = kind,
                                    .source = StringRef(start, end - start),
                                    .text = text,
                                    .children = children.copy(allocator)};
  for (const Node *child : children)
    if (child)
      node->height = std::max<int>(node->height, child->height + 1);
  if (node->height > frontend::limits::kTreeHeight)
    fail(node->source.take_front(),
         llvm::formatv("more than {0} operations or branches are chained here",
                       frontend::limits::kTreeHeight));
  return node;
}

const Node *Parser::makeOperation(NodeKind kind, Operator op, const char *start,
                                  llvm::ArrayRef<const Node *> children) {
  Node *node = make(kind, start, children);
  node->op = op;
  return node;
}

} // namespace tilewright::python
