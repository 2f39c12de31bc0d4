#include "core/frontend/python/Parser.h"

#include <string>

using llvm::StringRef;

namespace tilewright::python {

/// The operator of `+=` and its kind.
static std::optional<Operator> getAugmentedOperator(const Token &token) {
  StringRef spelling = token.text;
  if (token.kind != TokenKind::Punctuation || !spelling.consume_back("="))
    return std::nullopt;
  return findBinaryOperator(spelling);
}

void Parser::parseLine(Nodes &statements) {
  statements.push_back(parseSimpleStatement());
  while (accept(";") && !at(TokenKind::Newline))
    statements.push_back(parseSimpleStatement());
  if (!accept(TokenKind::Newline))
    failExpected("the end of the line");
}

const Node *Parser::parseSimpleStatement() {
  const char *start = here();
  if (accept("pass"))
    return make(NodeKind::Pass, start);
  if (accept("break"))
    return make(NodeKind::Break, start);
  if (accept("continue"))
    return make(NodeKind::Continue, start);
  if (accept("return"))
    return make(NodeKind::Return, start,
                {atExpression() ? parseExpressionList() : nullptr});
  if (accept("raise")) {
    const Node *exception = atExpression() ? parseExpression() : nullptr;
    if (accept("from"))
      parseExpression();
    return make(NodeKind::Raise, start, exception);
  }
  if (accept("assert"))
    return make(NodeKind::Assert, start,
                {parseExpression(), accept(",") ? parseExpression() : nullptr});
  if (accept("del"))
    return make(NodeKind::Delete, start, parseExpressionList());
  if (accept("global"))
    return make(NodeKind::Global, start, parseList(&Parser::parseName));
  if (accept("nonlocal"))
    return make(NodeKind::Nonlocal, start, parseList(&Parser::parseName));
  if (at("import"))
    return parseImport();
  if (at("from"))
    return parseImportFrom();
  if (peek().text == "type" && peek(1).kind == TokenKind::Name) {
    advance();
    const Node *name = parseName();
    skipTypeParameters();
    expect("=");
    parseExpression();
    return make(NodeKind::Assign, start,
                {name, make(NodeKind::Unsupported, start, {}, "type")});
  }
  return parseAssignment();
}

/// An assignment of any kind, or a bare expression.
const Node *Parser::parseAssignment() {
  const char *start = here();
  Nodes parts = {parseExpressionList()};
  if (accept(":")) {
    checkTarget(*parts.front());
    parts.push_back(parseExpression());
    parts.push_back(accept("=") ? parseExpressionList() : nullptr);
    return make(NodeKind::AnnotatedAssign, start, parts);
  }
  if (std::optional<Operator> op = getAugmentedOperator(peek())) {
    advance();
    checkTarget(*parts.front());
    parts.push_back(parseExpressionList());
    return makeOperation(NodeKind::AugmentedAssign, *op, start, parts);
  }
  while (accept("=")) {
    checkTarget(*parts.back());
    parts.push_back(parseExpressionList());
  }
  return parts.size() == 1 ? parts.front()
                           : make(NodeKind::Assign, start, parts);
}

void Parser::checkTarget(const Node &target) {
  if (target.isOneOf(NodeKind::Tuple, NodeKind::List, NodeKind::Starred)) {
    for (const Node *item : target.children)
      checkTarget(*item);
  } else if (!target.isOneOf(NodeKind::Name, NodeKind::Attribute,
                             NodeKind::Subscript)) {
    fail(target.source, "this expression cannot be assigned to");
  }
}

const Node *Parser::parseImport() {
  const char *start = advance().text.begin();
  Nodes aliases;
  parseSeparated(&Parser::parseAlias, ",", aliases);
  return make(NodeKind::Import, start, aliases);
}

const Node *Parser::parseImportFrom() {
  const char *start = advance().text.begin();
  std::string module;
  while (at(".") || at("..."))
    module += advance().text;
  if (module.empty() || !at("import"))
    module += parseDottedName();
  expect("import");
  Nodes aliases;
  if (at("*")) {
    StringRef star = advance().text;
    const Node *noName = nullptr;
    aliases.push_back(make(NodeKind::Alias, star.begin(), noName, star));
  } else if (accept("(")) {
    parseItems(&Parser::parseAlias, ")", aliases);
  } else {
    parseSeparated(&Parser::parseAlias, ",", aliases);
  }
  return make(NodeKind::ImportFrom, start, aliases,
              StringRef(module).copy(allocator));
}

const Node *Parser::parseAlias() {
  const char *start = here();
  StringRef name = parseDottedName();
  const Node *newName = accept("as") ? parseName() : nullptr;
  return make(NodeKind::Alias, start, newName, name);
}

StringRef Parser::parseDottedName() {
  std::string name = expectName().str();
  while (accept("."))
    name += "." + expectName().str();
  return StringRef(name).copy(allocator);
}

} // namespace tilewright::python
