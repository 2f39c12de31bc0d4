#include "core/frontend/python/Parser.h"

using llvm::StringRef;

namespace tilewright::python {

const Node *Parser::parseAtom() {
  const char *start = here();
  if (at(TokenKind::Name))
    return parseName();
  if (at(TokenKind::Number))
    return parseNumber();
  if (at(TokenKind::String) || at(TokenKind::FStringStart))
    return parseStrings();
  if (at("("))
    return parseParentheses();
  if (at("["))
    return parseBrackets();
  if (at("{"))
    return parseBraces();
  if (accept("None"))
    return make(NodeKind::None, start);
  if (accept("True"))
    return make(NodeKind::True, start);
  if (accept("False"))
    return make(NodeKind::False, start);
  if (accept("..."))
    return make(NodeKind::Ellipsis, start);
  return failExpected("an expression");
}

const Node *Parser::parseName() {
  const char *start = here();
  return make(NodeKind::Name, start, {}, expectName());
}

const Node *Parser::parseNumber() {
  StringRef text = advance().text;
  if (text.ends_with_insensitive("j"))
    return make(NodeKind::Unsupported, text.begin(), {}, "complex");
  bool isFloat = !text.starts_with_insensitive("0x") &&
                 text.find_first_of(".eE") != StringRef::npos;
  return make(isFloat ? NodeKind::Float : NodeKind::Integer, text.begin(), {},
              text);
}

const Node *Parser::makeString(const char *start, StringRef value) {
  return make(NodeKind::String, start, {}, value.copy(allocator));
}

/// Adjacent literals, which Python joins.
const Node *Parser::parseStrings() {
  const char *start = here();
  Nodes parts;
  bool isBytes = false;
  StringRef unsupported;
  while (at(TokenKind::String) || at(TokenKind::FStringStart)) {
    const Token &token = advance();
    StringRef prefix = token.text.take_front(token.text.find_first_of("'\""));
    bool isRaw = prefix.contains_insensitive('r');
    isBytes = prefix.contains_insensitive('b');
    if (prefix.contains_insensitive('t'))
      unsupported = "t-string";
    if (token.kind == TokenKind::FStringStart) {
      parseFStringParts(isRaw, parts);
      if (!accept(TokenKind::FStringEnd))
        failExpected("the end of the string");
      continue;
    }
    StringRef quoted = token.text.drop_front(prefix.size());
    size_t quotes = quoted.size() > 2 && quoted[0] == quoted[1] ? 3 : 1;
    StringRef body = quoted.drop_front(quotes).drop_back(quotes);
    parts.push_back(makeString(start, decodeString(body, isRaw)));
  }
  for (const Node *part : parts)
    if (part->is(NodeKind::String) && part->text.contains("\\N{"))
      unsupported = "\\N{...}";
  if (!unsupported.empty())
    return make(NodeKind::Unsupported, start, parts, unsupported);
  const Node *text = parts.size() == 1 && parts.front()->is(NodeKind::String)
                         ? parts.front()
                         : make(NodeKind::FString, start, parts);
  return isBytes ? make(NodeKind::Bytes, start, text) : text;
}

void Parser::parseFStringParts(bool isRaw, Nodes &parts) {
  while (at(TokenKind::FStringText) || at("{")) {
    if (at("{")) {
      parseFStringField(isRaw, parts);
    } else if (StringRef text = advance().text; !text.empty()) {
      parts.push_back(makeString(text.begin(), decodeString(text, isRaw)));
    }
  }
}

void Parser::parseFStringField(bool isRaw, Nodes &parts) {
  StringRef brace = advance().text;
  const Node *value = parseExpressionList();
  StringRef conversion;
  if (accept("=")) {
    parts.push_back(
        makeString(brace.end(), StringRef(brace.end(), here() - brace.end())));
    conversion = at(":") ? "" : "r";
  }
  if (accept("!"))
    conversion = expectName();
  const Node *format = nullptr;
  if (accept(":")) {
    Nodes formatParts;
    parseFStringParts(isRaw, formatParts);
    format = make(NodeKind::FString, brace.begin(), formatParts);
  }
  expect("}", " to end this field");
  parts.push_back(
      make(NodeKind::Field, brace.begin(), {value, format}, conversion));
}

const Node *Parser::parseParentheses() {
  const char *start = advance().text.begin();
  if (accept(")"))
    return make(NodeKind::Tuple, start);
  const Node *first = at("yield") ? parseExpressionList() : parseItem();
  if (atComprehension())
    return parseComprehension(NodeKind::GeneratorExpression, start, first, ")");
  if (accept(")"))
    return first;
  Nodes items = {first};
  expect(",", " or ')'");
  parseItems(&Parser::parseItem, ")", items);
  return make(NodeKind::Tuple, start, items);
}

const Node *Parser::parseBrackets() {
  const char *start = advance().text.begin();
  if (accept("]"))
    return make(NodeKind::List, start);
  Nodes items = {parseItem()};
  if (atComprehension())
    return parseComprehension(NodeKind::ListComprehension, start, items.front(),
                              "]");
  if (!at("]"))
    expect(",", " or ']'");
  parseItems(&Parser::parseItem, "]", items);
  return make(NodeKind::List, start, items);
}

const Node *Parser::parseBraces() {
  const char *start = advance().text.begin();
  if (accept("}"))
    return make(NodeKind::Dict, start);
  auto isEntry = [](const Node *item) {
    return item->isOneOf(NodeKind::KeyValue, NodeKind::DoubleStarred);
  };
  Nodes items = {parseDictItem()};
  bool isDict = isEntry(items.front());
  if (atComprehension())
    return parseComprehension(isDict ? NodeKind::DictComprehension
                                     : NodeKind::SetComprehension,
                              start, items.front(), "}");
  if (!at("}"))
    expect(",", " or '}'");
  parseItems(&Parser::parseDictItem, "}", items);
  for (const Node *item : items)
    if (isEntry(item) != isDict)
      return fail(item->source,
                  "braces hold either 'key: value' pairs or plain items");
  return make(isDict ? NodeKind::Dict : NodeKind::Set, start, items);
}

const Node *Parser::parseDictItem() {
  const char *start = here();
  if (accept("**"))
    return make(NodeKind::DoubleStarred, start, parseExpression());
  const Node *key = parseItem();
  if (!accept(":"))
    return key;
  return make(NodeKind::KeyValue, start, {key, parseExpression()});
}

bool Parser::atComprehension() const { return at("for") || at("async"); }

const Node *Parser::parseComprehension(NodeKind kind, const char *start,
                                       const Node *item, StringRef closing) {
  Nodes parts = {item};
  while (atComprehension() || at("if")) {
    const char *clause = here();
    parts.push_back(
        accept("if")
            ? make(NodeKind::IfClause, clause, nested(&Parser::parseOr))
            : make(NodeKind::ForClause, clause,
                   {parseForTargets(), nested(&Parser::parseOr)}));
  }
  if (!closing.empty())
    expect(closing);
  return make(kind, start, parts);
}

const Node *Parser::parseForTargets() {
  accept("async");
  expect("for");
  const Node *targets = parseList(&Parser::parseTarget);
  checkTarget(*targets);
  expect("in");
  return targets;
}

void Parser::parseSeparated(Rule item, StringRef separator, Nodes &items) {
  items.push_back((this->*item)());
  while (accept(separator))
    items.push_back((this->*item)());
}

void Parser::parseItems(Rule item, StringRef closing, Nodes &items) {
  while (!accept(closing) && !error) {
    items.push_back((this->*item)());
    if (!at(closing))
      expect(",", " or '" + closing + "'");
  }
}

} // namespace tilewright::python
