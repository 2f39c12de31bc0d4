#include "core/frontend/python/Parser.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

using llvm::StringRef;

namespace tilewright::python {

bool Parser::atExpression() const {
  constexpr auto kStarts = std::to_array<StringRef>(
      {"(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await",
       "None", "True", "False", "yield"});
  return at(TokenKind::Name) || at(TokenKind::Number) ||
         at(TokenKind::String) || at(TokenKind::FStringStart) ||
         llvm::any_of(kStarts, [&](StringRef start) { return at(start); });
}

const Node *Parser::parseExpressionList() {
  return at("yield") ? nested(&Parser::parseYield)
                     : parseList(&Parser::parseItem);
}

/// One item, or a tuple without parentheses.
const Node *Parser::parseList(Rule item) {
  const char *start = here();
  Nodes items = {(this->*item)()};
  if (!at(","))
    return items.front();
  while (accept(",") &&
         (atExpression() || (item == &Parser::parseIndex && at(":"))))
    items.push_back((this->*item)());
  return make(NodeKind::Tuple, start, items);
}

const Node *Parser::parseItem() {
  const char *start = here();
  if (accept("*"))
    return make(NodeKind::Starred, start, parseExpression());
  return parseExpression();
}

/// A target of `for`, which must stop before the `in`.
const Node *Parser::parseTarget() {
  const char *start = here();
  if (accept("*"))
    return make(NodeKind::Starred, start, parsePostfix());
  return parsePostfix();
}

const Node *Parser::parseExpression() {
  return nested(&Parser::parseConditional);
}

const Node *Parser::parseConditional() {
  const char *start = here();
  if (at(TokenKind::Name) && at(":=", 1)) {
    const Node *name = parseName();
    advance();
    return make(NodeKind::NamedExpression, start, {name, parseExpression()});
  }
  if (accept("lambda"))
    return make(NodeKind::Lambda, start,
                {parseParameters(":"), parseExpression()}, "lambda");
  const Node *value = parseOr();
  if (!accept("if"))
    return value;
  const Node *condition = parseOr();
  expect("else", " in this conditional expression");
  return make(NodeKind::Conditional, start,
              {condition, value, parseExpression()});
}

const Node *Parser::parseYield() {
  const char *start = advance().text.begin();
  if (accept("from"))
    return make(NodeKind::YieldFrom, start, parseExpression());
  const Node *value = atExpression() ? parseExpressionList() : nullptr;
  return make(NodeKind::Yield, start, value);
}

const Node *Parser::parseOr() {
  return parseChain(NodeKind::Or, "or", &Parser::parseAnd);
}

const Node *Parser::parseAnd() {
  return parseChain(NodeKind::And, "and", &Parser::parseNot);
}

const Node *Parser::parseChain(NodeKind kind, StringRef keyword, Rule operand) {
  const char *start = here();
  Nodes operands;
  parseSeparated(operand, keyword, operands);
  return operands.size() == 1 ? operands.front() : make(kind, start, operands);
}

const Node *Parser::parseNot() {
  const char *start = here();
  if (!accept("not"))
    return parseComparison();
  return makeOperation(NodeKind::Unary, Operator::Not, start,
                       nested(&Parser::parseNot));
}

std::optional<Operator> Parser::acceptComparison() {
  if (accept("is"))
    return accept("not") ? Operator::IsNot : Operator::Is;
  if (at("not") && at("in", 1)) {
    advance();
    advance();
    return Operator::NotIn;
  }
  for (Operator op : {Operator::Equal, Operator::NotEqual, Operator::Less,
                      Operator::LessEqual, Operator::Greater,
                      Operator::GreaterEqual, Operator::In})
    if (accept(getSpelling(op)))
      return op;
  return std::nullopt;
}

const Node *Parser::parseComparison() {
  const char *start = here();
  Nodes parts = {parseBinary(0)};
  while (std::optional<Operator> op = acceptComparison())
    parts.push_back(
        makeOperation(NodeKind::Comparand, *op, start, parseBinary(0)));
  return parts.size() == 1 ? parts.front()
                           : make(NodeKind::Compare, start, parts);
}

const Node *Parser::parseBinary(int minPrecedence) {
  const char *start = here();
  const Node *left = parseUnary();
  while (at(TokenKind::Punctuation)) {
    std::optional<Operator> op = findBinaryOperator(peek().text);
    if (!op || getInfo(*op).precedence < minPrecedence)
      break;
    advance();
    left = makeOperation(NodeKind::Binary, *op, start,
                         {left, parseBinary(getInfo(*op).precedence + 1)});
  }
  return left;
}

const Node *Parser::parseUnary() {
  const char *start = here();
  for (Operator op : {Operator::Negate, Operator::Plus, Operator::Invert})
    if (accept(getSpelling(op)))
      return makeOperation(NodeKind::Unary, op, start,
                           nested(&Parser::parseUnary));
  bool isAwaited = accept("await");
  const Node *base = parsePostfix();
  if (isAwaited)
    base = make(NodeKind::Unsupported, start, base, "await");
  if (!accept("**"))
    return base;
  return makeOperation(NodeKind::Binary, Operator::Power, start,
                       {base, nested(&Parser::parseUnary)});
}

const Node *Parser::parsePostfix() {
  const char *start = here();
  const Node *value = parseAtom();
  while (true) {
    if (accept(".")) {
      value = make(NodeKind::Attribute, start, value, expectName());
    } else if (accept("(")) {
      Nodes parts = {value};
      parseItems(&Parser::parseArgument, ")", parts);
      value = make(NodeKind::Call, start, parts);
    } else if (accept("[")) {
      const Node *index = parseList(&Parser::parseIndex);
      expect("]");
      value = make(NodeKind::Subscript, start, {value, index});
    } else {
      return value;
    }
  }
}

const Node *Parser::parseArgument() {
  const char *start = here();
  if (accept("**"))
    return make(NodeKind::DoubleStarred, start, parseExpression());
  if (at(TokenKind::Name) && at("=", 1)) {
    StringRef name = advance().text;
    advance();
    return make(NodeKind::Keyword, start, parseExpression(), name);
  }
  const Node *value = parseItem();
  if (!atComprehension())
    return value;
  return parseComprehension(NodeKind::GeneratorExpression, start, value);
}

const Node *Parser::parseIndex() {
  const char *start = here();
  const Node *first = at(":") ? nullptr : parseItem();
  if (!accept(":"))
    return first;
  const Node *stop = atExpression() ? parseExpression() : nullptr;
  const Node *step =
      accept(":") && atExpression() ? parseExpression() : nullptr;
  return make(NodeKind::Slice, start, {first, stop, step});
}

/// Those of a `def`, which `closing` ends with ")", or of a lambda, with ":".
const Node *Parser::parseParameters(StringRef closing) {
  const char *listStart = here();
  llvm::SmallVector<Node *> parameters;
  NodeKind plainKind = NodeKind::Parameter;
  for (bool more = true; more && !at(closing); more = accept(",")) {
    const char *start = here();
    NodeKind kind = plainKind;
    if (accept("/")) {
      for (Node *parameter : parameters)
        parameter->isPositionalOnly = true;
      continue;
    }
    if (accept("**")) {
      kind = NodeKind::DoubleStarParameter;
    } else if (accept("*")) {
      kind = NodeKind::StarParameter;
      plainKind = NodeKind::KeywordOnlyParameter;
      if (at(","))
        continue;
    }
    StringRef name = expectName();
    const Node *annotation =
        closing != ":" && accept(":") ? parseItem() : nullptr;
    const Node *initial = accept("=") ? parseExpression() : nullptr;
    parameters.push_back(make(kind, start, {annotation, initial}, name));
  }
  expect(closing, " or ',' after this parameter");
  return make(NodeKind::Parameters, listStart,
              Nodes(parameters.begin(), parameters.end()));
}

} // namespace tilewright::python
