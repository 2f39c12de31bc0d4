#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace tilewright::python {

/// Each kind is followed by its children. A child marked `?` may be null, and
/// `text` is what `Node::text` holds.
enum class NodeKind : uint8_t {
  // Expressions.
  Name,    // text: the identifier
  Integer, // text: the literal
  Float,   // text: the literal
  String,  // text: the value, with escapes decoded
  Bytes,   // String, with one character for each byte
  FString, // (String | Field)...
  Field,   // value, format FString?; text: the conversion letter
  None,
  True,
  False,
  Ellipsis,
  Tuple,               // item...
  List,                // item...
  Set,                 // item...
  Dict,                // (KeyValue | DoubleStarred)...
  KeyValue,            // key, value
  Starred,             // value
  DoubleStarred,       // value
  Keyword,             // value; text: the parameter
  Attribute,           // value; text: the attribute
  Subscript,           // value, index
  Slice,               // start?, stop?, step?
  Call,                // callee, argument...
  Unary,               // operand; op
  Binary,              // left, right; op
  And,                 // operand...
  Or,                  // operand...
  Compare,             // left, Comparand...
  Comparand,           // right; op
  Conditional,         // condition, then, else
  Lambda,              // Parameters, value
  ListComprehension,   // item, (ForClause | IfClause)...
  GeneratorExpression, // item, (ForClause | IfClause)...
  SetComprehension,    // item, (ForClause | IfClause)...
  DictComprehension,   // KeyValue, (ForClause | IfClause)...
  ForClause,           // target, iterable
  IfClause,            // condition
  NamedExpression,     // Name, value
  Yield,               // value?
  YieldFrom,           // iterable

  // Patterns. Any other expression stands for its value.
  CapturePattern,  // pattern?, Name?; `_` has neither
  OrPattern,       // pattern...
  SequencePattern, // (pattern | Starred CapturePattern)...
  MappingPattern,  // (KeyValue | DoubleStarred CapturePattern)...
  ClassPattern,    // class, (pattern | Keyword)...

  // Statements. Any expression is one too.
  Block,           // statement...
  Assign,          // target..., value
  AugmentedAssign, // target, value; op
  AnnotatedAssign, // target, annotation, value?
  Return,          // value?
  Pass,
  Break,
  Continue,
  Raise,      // exception?
  Assert,     // condition, message?
  Delete,     // target
  Global,     // Name, or a Tuple of them
  Nonlocal,   // Name, or a Tuple of them
  Import,     // Alias...
  ImportFrom, // Alias...; text: the module, with its leading dots
  Alias,      // new Name?; text: what is imported, or "*"
  If,         // condition, Block, else Block?
  While,      // condition, Block, else Block?
  For,        // target, iterable, Block, else Block?
  Try,        // Block, else Block?, finally Block?, Handler...
  With,       // Block, WithItem...
  WithItem,   // manager, target?
  Match,      // subject, Case...
  Case,       // pattern, guard?, Block
  Handler,    // type?, Name?, Block
  Function,   // Parameters, Block, decorator...; text: the name
  Class,      // Tuple of bases, Block, decorator...; text: the name
  Parameters, // one of the four below, each: annotation?, default?; text: name
  Parameter,
  KeywordOnlyParameter,
  StarParameter,
  DoubleStarParameter,

  /// Valid Python that no kernel needs, such as `await`. The text names the
  /// construct, and the children are the code in it.
  Unsupported,
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Modulo,
  Power,
  MatrixMultiply,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
  Is,
  IsNot,
  Plus,
  Negate,
  Invert,
  Not,
};

struct OperatorInfo {
  llvm::StringRef spelling;
  /// The special methods of the left and of the right operand, if any.
  llvm::StringRef method;
  llvm::StringRef reflectedMethod;
  /// Of the operator of a `Binary`. A higher one binds more tightly.
  int precedence = 0;
};

const OperatorInfo &getInfo(Operator op);
inline llvm::StringRef getSpelling(Operator op) { return getInfo(op).spelling; }

/// The arithmetic or bitwise operator of two operands that is written so.
std::optional<Operator> findBinaryOperator(llvm::StringRef spelling);

inline bool isComparison(Operator op) {
  return op >= Operator::Equal && op <= Operator::GreaterEqual;
}

/// One node of a syntax tree. `x + 1` is a `Binary` with the operator `Add` and
/// the children `Name` and `Integer`. Nodes live as long as their `SourceFile`.
struct Node {
  NodeKind kind;
  Operator op = Operator::Add;
  /// The longest path down to a leaf. It is limited, so walks may recurse.
  uint16_t height = 1;
  /// Of a `Parameter`: whether it comes before a `/`.
  bool isPositionalOnly = false;
  /// The node's own stretch of the file.
  llvm::StringRef source;
  llvm::StringRef text;
  llvm::ArrayRef<const Node *> children;

  bool is(NodeKind other) const { return kind == other; }
  template <typename... Kinds>
  bool isOneOf(Kinds... kinds) const {
    return (is(kinds) || ...);
  }
  const Node &operator[](size_t index) const { return *children[index]; }
  /// A child that may be absent.
  const Node *optional(size_t index) const { return children[index]; }
};

} // namespace tilewright::python
