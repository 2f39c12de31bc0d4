#include "core/frontend/python/Parser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::StringRef;

namespace tilewright::python {

void Parser::parseStatement(Nodes &statements) {
  if (at(TokenKind::Indent)) {
    fail(peek().text, "this line is indented, but no block starts here");
    return;
  }
  size_t keyword = at("async") ? 1 : 0;
  if (at("if"))
    statements.push_back(parseIf());
  else if (at("while"))
    statements.push_back(parseWhile());
  else if (at("for", keyword))
    statements.push_back(parseFor());
  else if (at("try"))
    statements.push_back(parseTry());
  else if (at("with", keyword))
    statements.push_back(parseWith());
  else if (at("def", keyword) || at("class") || at("@"))
    statements.push_back(parseDefinition());
  else if (atMatch())
    statements.push_back(parseMatch());
  else
    parseLine(statements);
}

/// The colon and the block that end the header of the statement `owner`.
const Node *Parser::parseBlock(StringRef owner) {
  expect(":", " at the end of this '" + owner + "' line");
  if (accept(TokenKind::Newline)) {
    if (!accept(TokenKind::Indent))
      return failExpected("an indented block after '" + owner + "'");
    return nested(&Parser::parseStatements);
  }
  const char *start = here();
  Nodes statements;
  parseLine(statements);
  return make(NodeKind::Block, start, statements);
}

const Node *Parser::parseStatements() {
  const char *start = here();
  Nodes statements;
  while (!accept(TokenKind::Dedent) && !at(TokenKind::End))
    parseStatement(statements);
  return make(NodeKind::Block, start, statements);
}

const Node *Parser::parseOptionalBlock(StringRef keyword) {
  return accept(keyword) ? parseBlock(keyword) : nullptr;
}

/// Each `elif` becomes an `If` inside the `else` block of the one before it.
const Node *Parser::parseIf() {
  struct Branch {
    const char *start;
    const Node *condition;
    const Node *body;
  };
  llvm::SmallVector<Branch> branches;
  while (branches.empty() || at("elif")) {
    StringRef keyword = advance().text;
    branches.push_back(
        {keyword.begin(), parseExpression(), parseBlock(keyword)});
  }
  const Node *otherwise = parseOptionalBlock("else");
  const Node *statement = nullptr;
  for (const Branch &branch : llvm::reverse(branches)) {
    if (statement)
      otherwise = make(NodeKind::Block, statement->source.begin(), statement);
    statement = make(NodeKind::If, branch.start,
                     {branch.condition, branch.body, otherwise});
  }
  return statement;
}

const Node *Parser::parseWhile() {
  const char *start = advance().text.begin();
  return make(
      NodeKind::While, start,
      {parseExpression(), parseBlock("while"), parseOptionalBlock("else")});
}

const Node *Parser::parseFor() {
  const char *start = here();
  return make(NodeKind::For, start,
              {parseForTargets(), parseExpressionList(), parseBlock("for"),
               parseOptionalBlock("else")});
}

const Node *Parser::parseTry() {
  const char *start = advance().text.begin();
  Nodes parts = {parseBlock("try"), nullptr, nullptr};
  if (!at("except") && !at("finally"))
    return failExpected("'except' or 'finally' after the 'try' block");
  while (at("except"))
    parts.push_back(parseHandler());
  parts[1] = parseOptionalBlock("else");
  parts[2] = parseOptionalBlock("finally");
  return make(NodeKind::Try, start, parts);
}

const Node *Parser::parseHandler() {
  const char *start = advance().text.begin();
  bool isGroup = accept("*");
  const Node *type = at(":") ? nullptr : parseExpressionList();
  if (isGroup)
    type = make(NodeKind::Unsupported, start, type, "except*");
  return make(
      NodeKind::Handler, start,
      {type, accept("as") ? parseName() : nullptr, parseBlock("except")});
}

const Node *Parser::parseWith() {
  const char *start = here();
  accept("async");
  advance();
  Nodes parts = {nullptr};
  // Parentheses that reach up to the colon hold the items.
  if (at("(") && !at(")", 1) && at(":", findOutsideBrackets(")", 1) + 1) &&
      !at("for", findOutsideBrackets("for", 1)) && !at("yield", 1)) {
    advance();
    parseItems(&Parser::parseWithItem, ")", parts);
  } else {
    parseSeparated(&Parser::parseWithItem, ",", parts);
  }
  parts[0] = parseBlock("with");
  return make(NodeKind::With, start, parts);
}

const Node *Parser::parseWithItem() {
  const char *start = here();
  const Node *manager = parseExpression();
  const Node *target = accept("as") ? parseTarget() : nullptr;
  if (target)
    checkTarget(*target);
  return make(NodeKind::WithItem, start, {manager, target});
}

const Node *Parser::parseDefinition() {
  Nodes parts = {nullptr, nullptr};
  while (accept("@")) {
    parts.push_back(parseExpression());
    if (!accept(TokenKind::Newline))
      return failExpected("the end of the line");
  }
  const char *start = here();
  bool isAsync = accept("async");
  bool isClass = accept("class");
  if (!isClass)
    expect("def", " or 'class' after a decorator");
  StringRef name = expectName();
  skipTypeParameters();
  if (isClass) {
    Nodes bases;
    if (accept("("))
      parseItems(&Parser::parseArgument, ")", bases);
    parts[0] = make(NodeKind::Tuple, start, bases);
  } else {
    expect("(");
    parts[0] = parseParameters(")");
    if (accept("->"))
      parseExpression();
  }
  llvm::SaveAndRestore owner(className, isClass ? name.ltrim('_') : className);
  parts[1] = parseBlock(isClass ? "class" : "def");
  if (isAsync)
    parts[1] = make(NodeKind::Block, start,
                    make(NodeKind::Unsupported, start, parts[1], "async"));
  return make(isClass ? NodeKind::Class : NodeKind::Function, start, parts,
              name);
}

void Parser::skipTypeParameters() {
  if (!accept("["))
    return;
  position += findOutsideBrackets("]", 0);
  expect("]");
}

} // namespace tilewright::python
