#include "core/frontend/python/Parser.h"

namespace tilewright::python {

/// `match` is a keyword only before a block of cases.
bool Parser::atMatch() const {
  if (peek().text != "match")
    return false;
  size_t end = findOutsideBrackets(";", 1);
  return at(":", end - 1) && peek(end + 1).kind == TokenKind::Indent;
}

const Node *Parser::parseMatch() {
  const char *start = advance().text.begin();
  Nodes parts = {parseExpressionList()};
  expect(":");
  accept(TokenKind::Newline);
  accept(TokenKind::Indent);
  while (!accept(TokenKind::Dedent) && !at(TokenKind::End))
    parts.push_back(parseCase());
  return make(NodeKind::Match, start, parts);
}

const Node *Parser::parseCase() {
  if (peek().text != "case")
    return failExpected("'case'");
  const char *start = advance().text.begin();
  Nodes items = {parseSequenceItem()};
  bool isSequence = at(",") || items.front()->is(NodeKind::Starred);
  while (accept(",") && !at(":") && !at("if"))
    items.push_back(parseSequenceItem());
  const Node *pattern = isSequence
                            ? make(NodeKind::SequencePattern, start, items)
                            : items.front();
  return make(NodeKind::Case, start,
              {pattern, accept("if") ? parseExpression() : nullptr,
               parseBlock("case")});
}

const Node *Parser::parsePattern() {
  const char *start = here();
  const Node *pattern =
      parseChain(NodeKind::OrPattern, "|", &Parser::parseClosedPattern);
  if (!accept("as"))
    return pattern;
  return make(NodeKind::CapturePattern, start, {pattern, parseName()});
}

const Node *Parser::parseClosedPattern() {
  const char *start = here();
  Nodes items;
  if (at(TokenKind::Name))
    return parseNamedPattern();
  if (accept("[")) {
    parseItems(&Parser::parseSequenceItem, "]", items);
    return make(NodeKind::SequencePattern, start, items);
  }
  if (accept("{")) {
    parseItems(&Parser::parseMappingItem, "}", items);
    return make(NodeKind::MappingPattern, start, items);
  }
  if (!accept("(")) {
    // A literal, with its sign, but not the `|` after it.
    return parseBinary(getInfo(Operator::BitOr).precedence + 1);
  }
  bool hasComma = at(",", findOutsideBrackets(",", 0));
  parseItems(&Parser::parseSequenceItem, ")", items);
  if (items.size() == 1 && !hasComma)
    return items.front();
  return make(NodeKind::SequencePattern, start, items);
}

/// `name`, `Mode.FAST` or `Point(x, y=0)`.
const Node *Parser::parseNamedPattern() {
  if (!at(".", 1) && !at("(", 1))
    return parseCapture();
  const char *start = here();
  const Node *value = parseName();
  while (accept("."))
    value = make(NodeKind::Attribute, start, value, expectName());
  if (!accept("("))
    return value;
  Nodes parts = {value};
  parseItems(&Parser::parseClassItem, ")", parts);
  return make(NodeKind::ClassPattern, start, parts);
}

const Node *Parser::parseCapture() {
  const char *start = here();
  const Node *name = parseName();
  return make(NodeKind::CapturePattern, start,
              {nullptr, name->text == "_" ? nullptr : name});
}

const Node *Parser::parseSequenceItem() {
  const char *start = here();
  return accept("*") ? make(NodeKind::Starred, start, parseCapture())
                     : nested(&Parser::parsePattern);
}

const Node *Parser::parseMappingItem() {
  const char *start = here();
  if (accept("**"))
    return make(NodeKind::DoubleStarred, start, parseCapture());
  const Node *key = parseExpression();
  expect(":");
  return make(NodeKind::KeyValue, start, {key, nested(&Parser::parsePattern)});
}

const Node *Parser::parseClassItem() {
  if (!at(TokenKind::Name) || !at("=", 1))
    return nested(&Parser::parsePattern);
  llvm::StringRef name = advance().text;
  advance();
  return make(NodeKind::Keyword, name.begin(), nested(&Parser::parsePattern),
              name);
}

} // namespace tilewright::python
