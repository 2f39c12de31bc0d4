#include "core/frontend/eval/Bindings.h"

#include "llvm/ADT/STLExtras.h"

namespace tilewright::frontend {

using llvm::StringRef;
using python::Node;
using python::NodeKind;

StringRef getBoundName(const Node &alias) {
  return alias.optional(0) ? alias[0].text : alias.text.split('.').first;
}

static bool opensScope(const Node &node) {
  return node.isOneOf(NodeKind::Function, NodeKind::Class, NodeKind::Lambda);
}

static void addTarget(const Node *target, NameSet &names) {
  if (!target || target->isOneOf(NodeKind::Attribute, NodeKind::Subscript))
    return;
  if (target->is(NodeKind::Name))
    names.insert(target->text);
  for (const Node *item : target->children)
    addTarget(item, names);
}

static void addBindings(const Node &node, NameSet &names) {
  switch (node.kind) {
  case NodeKind::Function:
  case NodeKind::Class:
    names.insert(node.text);
    return;
  case NodeKind::Lambda:
    return;
  case NodeKind::Alias:
    if (node.text != "*")
      names.insert(getBoundName(node));
    return;
  case NodeKind::Assign:
    for (const Node *target : node.children.drop_back())
      addTarget(target, names);
    break;
  case NodeKind::WithItem:
  case NodeKind::Handler:
  case NodeKind::CapturePattern:
    addTarget(node.optional(1), names);
    break;
  case NodeKind::AugmentedAssign:
  case NodeKind::AnnotatedAssign:
  case NodeKind::NamedExpression:
  case NodeKind::For:
  case NodeKind::Delete:
    addTarget(node.optional(0), names);
    break;
  default:
    break;
  }
  for (const Node *child : node.children)
    if (child)
      addBindings(*child, names);
}

static void addDeclarations(const Node &node, ScopeFacts &facts) {
  if (node.is(NodeKind::Global))
    collectUsedNames(node, facts.globals);
  if (node.is(NodeKind::Nonlocal))
    collectUsedNames(node, facts.nonlocals);
  if (node.isOneOf(NodeKind::Yield, NodeKind::YieldFrom))
    facts.isGenerator = true;
  for (const Node *child : node.children)
    if (child && !opensScope(*child))
      addDeclarations(*child, facts);
}

ScopeFacts findScopeFacts(const Node &definition) {
  ScopeFacts facts;
  if (!opensScope(definition[1]))
    addDeclarations(definition[1], facts);
  for (StringRef name : findBoundNames(&definition[1]))
    if (!facts.globals.contains(name) && !facts.nonlocals.contains(name))
      facts.locals.insert(name);
  if (definition.is(NodeKind::Class))
    return facts;
  for (const Node *parameter : definition[0].children)
    facts.locals.insert(parameter->text);
  if (!definition[0].children.empty())
    facts.self = definition[0][0].text;
  return facts;
}

NameSet findComprehensionNames(const Node &comprehension) {
  NameSet names;
  for (const Node *clause : comprehension.children.drop_front())
    if (clause->is(NodeKind::ForClause))
      addTarget(clause->optional(0), names);
  return names;
}

static bool containsJump(const Node &node, bool isInLoop) {
  if (node.isOneOf(NodeKind::Return, NodeKind::Yield, NodeKind::YieldFrom))
    return true;
  if (node.isOneOf(NodeKind::Break, NodeKind::Continue))
    return !isInLoop;
  // The `else` of a loop is its last child, and belongs to the loop outside.
  bool isLoop = node.isOneOf(NodeKind::For, NodeKind::While);
  return !opensScope(node) &&
         llvm::any_of(node.children, [&](const Node *child) {
           bool isLoopBody = isLoop && child != node.children.back();
           return child && containsJump(*child, isInLoop || isLoopBody);
         });
}

bool mayJump(const Node &statement) { return containsJump(statement, false); }

bool hasJitDecorator(const Node &definition) {
  return llvm::any_of(
      definition.children.drop_front(2), [](const Node *decorator) {
        return decorator->source.split('(').first.contains("jit");
      });
}

void collectUsedNames(const Node &node, NameSet &names) {
  if (node.is(NodeKind::Name))
    names.insert(node.text);
  for (const Node *child : node.children)
    if (child)
      collectUsedNames(*child, names);
}

NameSet findBoundNames(llvm::ArrayRef<const Node *> statements) {
  NameSet names;
  for (const Node *statement : statements)
    addBindings(*statement, names);
  return names;
}

} // namespace tilewright::frontend
