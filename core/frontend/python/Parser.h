#pragma once

#include "core/frontend/python/Ast.h"
#include "core/frontend/python/Lexer.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Allocator.h"

namespace tilewright::python {

/// A recursive-descent parser. Users of the syntax tree want `SourceFile`.
///
/// The first error moves the parser to the end of the input. So no rule returns
/// null or checks for failure, and one mistake gives one message.
class Parser {
public:
  Parser(llvm::ArrayRef<Token> tokens, llvm::BumpPtrAllocator &allocator)
      : tokens(tokens), allocator(allocator) {}

  const Node *parseFile() { return parseStatements(); }
  const std::optional<SyntaxError> &getError() const { return error; }

private:
  using Nodes = llvm::SmallVector<const Node *>;
  using Rule = const Node *(Parser::*)();

  // Parser.cpp: tokens and nodes.
  const Token &peek(size_t offset = 0) const;
  const Token &advance();
  bool at(TokenKind kind) const { return peek().kind == kind; }
  /// Tests for a keyword or for punctuation.
  bool at(llvm::StringRef spelling, size_t offset = 0) const;
  /// Consumes the next token if `at(what)`.
  template <typename What>
  bool accept(const What &what) {
    if (!at(what))
      return false;
    advance();
    return true;
  }
  void expect(llvm::StringRef spelling, const llvm::Twine &context = "");
  llvm::StringRef expectName();
  const Node *fail(llvm::StringRef source, const llvm::Twine &message);
  const Node *failExpected(const llvm::Twine &what);
  /// The offset of the first `spelling` outside brackets, or else of the end of
  /// the line or of the enclosing brackets, searching from `offset`.
  size_t findOutsideBrackets(llvm::StringRef spelling, size_t offset) const;
  /// Applies a rule that may recurse, within the limit on nesting.
  const Node *nested(Rule rule);
  const char *here() const { return peek().text.data(); }
  /// A node that reaches from `start` to the last token consumed.
  Node *make(NodeKind kind, const char *start,
             llvm::ArrayRef<const Node *> children = {},
             llvm::StringRef text = {});
  const Node *makeOperation(NodeKind kind, Operator op, const char *start,
                            llvm::ArrayRef<const Node *> children);

  // ParseExpression.cpp: operators.
  bool atExpression() const;
  const Node *parseExpressionList();
  const Node *parseList(Rule item);
  const Node *parseItem();
  const Node *parseTarget();
  const Node *parseExpression();
  const Node *parseConditional();
  const Node *parseYield();
  const Node *parseOr();
  const Node *parseAnd();
  const Node *parseChain(NodeKind kind, llvm::StringRef keyword, Rule operand);
  const Node *parseNot();
  std::optional<Operator> acceptComparison();
  const Node *parseComparison();
  const Node *parseBinary(int minPrecedence);
  const Node *parseUnary();
  const Node *parsePostfix();
  const Node *parseArgument();
  const Node *parseIndex();
  const Node *parseParameters(llvm::StringRef closing);

  // ParseAtom.cpp: literals and brackets.
  const Node *parseAtom();
  const Node *parseName();
  const Node *parseNumber();
  const Node *parseStrings();
  void parseFStringParts(bool isRaw, Nodes &parts);
  void parseFStringField(bool isRaw, Nodes &parts);
  const Node *makeString(const char *start, llvm::StringRef value);
  const Node *parseParentheses();
  const Node *parseBrackets();
  const Node *parseBraces();
  const Node *parseDictItem();
  bool atComprehension() const;
  /// The clauses after `item`, and the `closing` bracket if there is one.
  const Node *parseComprehension(NodeKind kind, const char *start,
                                 const Node *item,
                                 llvm::StringRef closing = "");
  /// `for TARGETS in`, of a loop or of a clause. Returns the targets.
  const Node *parseForTargets();
  /// Appends comma-separated items to `items`, up to and including `closing`.
  void parseItems(Rule item, llvm::StringRef closing, Nodes &items);
  /// Appends one or more items that have `separator` between them.
  void parseSeparated(Rule item, llvm::StringRef separator, Nodes &items);

  // ParseSimpleStatement.cpp: statements of one line.
  void parseLine(Nodes &statements);
  const Node *parseSimpleStatement();
  const Node *parseAssignment();
  void checkTarget(const Node &target);
  const Node *parseImport();
  const Node *parseImportFrom();
  const Node *parseAlias();
  llvm::StringRef parseDottedName();

  // ParseCompoundStatement.cpp: statements with blocks.
  void parseStatement(Nodes &statements);
  const Node *parseBlock(llvm::StringRef owner);
  /// A `Block` that reaches to the end of its indentation, or of the file.
  const Node *parseStatements();
  const Node *parseOptionalBlock(llvm::StringRef keyword);
  const Node *parseIf();
  const Node *parseWhile();
  const Node *parseFor();
  const Node *parseTry();
  const Node *parseHandler();
  const Node *parseWith();
  const Node *parseWithItem();
  const Node *parseDefinition();
  void skipTypeParameters();

  // ParsePattern.cpp: the `match` statement.
  bool atMatch() const;
  const Node *parseMatch();
  const Node *parseCase();
  const Node *parsePattern();
  const Node *parseClosedPattern();
  const Node *parseNamedPattern();
  const Node *parseCapture();
  const Node *parseSequenceItem();
  const Node *parseMappingItem();
  const Node *parseClassItem();

  llvm::ArrayRef<Token> tokens;
  llvm::BumpPtrAllocator &allocator;
  size_t position = 0;
  /// The end of the last token that has text.
  const char *consumedEnd = nullptr;
  int nesting = 0;
  /// The enclosing class, whose name Python puts in front of `__private` ones.
  llvm::StringRef className;
  std::optional<SyntaxError> error;
};

} // namespace tilewright::python
