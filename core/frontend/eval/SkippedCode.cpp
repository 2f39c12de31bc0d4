#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/SkipAnalysis.h"
#include "core/frontend/eval/Unknown.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {

SkipAnalysis::SkipAnalysis(Interpreter &interpreter, Unavailable &cause)
    : interpreter(interpreter), cause(cause),
      place{interpreter.getFrame().module, interpreter.getFrame().scope} {}

void SkipAnalysis::finish() {
  for (const Watcher &stale :
       std::exchange(interpreter.getHostState().staleWatchers, {})) {
    place = {stale.module, stale.scope, /*isKept=*/true, stale.expression};
    visit(*stale.expression, stale.use);
  }
  while (!pending.empty()) {
    Exposure next = std::move(pending.front());
    pending.pop_front();
    place = std::move(next.place);
    apply(next.object, next.use);
  }
}

void SkipAnalysis::visitAll(ArrayRef<const Node *> nodes, Use use) {
  for (const Node *node : nodes)
    if (node)
      visit(*node, use);
}

void SkipAnalysis::visit(const Node &node, Use use) {
  interpreter.charge(1);
  if (use == Use::Store &&
      !node.isOneOf(NodeKind::Name, NodeKind::Attribute, NodeKind::Subscript))
    return visitAll(node.children, use);
  switch (node.kind) {
  case NodeKind::Name:
  case NodeKind::Attribute:
  case NodeKind::Subscript:
  case NodeKind::Call:
    return visitAccess(node, use);
  case NodeKind::Compare:
  case NodeKind::Comparand:
  case NodeKind::FString:
  case NodeKind::Field:
  case NodeKind::Slice:
  case NodeKind::IfClause:
    return visitAll(node.children, Use::Read);
  case NodeKind::Unary:
  case NodeKind::Binary:
  case NodeKind::Starred:
  case NodeKind::DoubleStarred:
    return visitAll(node.children,
                    node.op == Operator::Not ? Use::Read : Use::Contents);
  case NodeKind::Conditional:
    visit(node[0], Use::Read);
    return visitAll(node.children.drop_front(), use);
  case NodeKind::And:
  case NodeKind::Or:
  case NodeKind::Keyword:
    return visitAll(node.children, use);
  case NodeKind::Tuple:
  case NodeKind::List:
    return visitAll(node.children, use == Use::Read ? use : Use::Escape);
  case NodeKind::ListComprehension:
  case NodeKind::SetComprehension:
  case NodeKind::DictComprehension:
  case NodeKind::GeneratorExpression:
    return visitComprehension(node, use);
  case NodeKind::Lambda:
  case NodeKind::Function:
  case NodeKind::Class:
    return visitDefinition(node);
  default:
    return visitStatement(node);
  }
}

void SkipAnalysis::visitStatement(const Node &node) {
  ArrayRef<const Node *> children = node.children;
  switch (node.kind) {
  case NodeKind::Block:
  case NodeKind::If:
  case NodeKind::While:
  case NodeKind::Assert:
  case NodeKind::ClassPattern:
    return visitAll(children, Use::Read);
  case NodeKind::Global:
  case NodeKind::Nonlocal:
    return;
  case NodeKind::Import:
  case NodeKind::ImportFrom:
    return visitImport(node);
  case NodeKind::AnnotatedAssign:
    if (!children.back())
      return;
    visit(node[2], Use::Escape);
    return visit(node[0], Use::Store);
  case NodeKind::AugmentedAssign:
    visit(node[0], Use::Escape);
    [[fallthrough]];
  case NodeKind::Assign:
  case NodeKind::NamedExpression:
    visit(*children.back(), Use::Escape);
    return visitAll(children.drop_back(), Use::Store);
  case NodeKind::Delete:
    return visit(node[0], Use::Store);
  case NodeKind::For:
  case NodeKind::ForClause:
    visit(node[1], Use::Contents);
    visit(node[0], Use::Store);
    return visitAll(children.drop_front(2), Use::Read);
  case NodeKind::WithItem:
  case NodeKind::Handler:
  case NodeKind::CapturePattern:
    visitAll(children[0],
             node.is(NodeKind::WithItem) ? Use::Escape : Use::Read);
    visitAll(children[1], Use::Store);
    return visitAll(children.drop_front(2), Use::Read);
  default:
    return visitAll(children, Use::Escape);
  }
}

std::shared_ptr<Scope>
SkipAnalysis::makeOverlay(const Node &definition,
                          std::shared_ptr<Scope> parent) {
  bool isClass = definition.is(NodeKind::Class);
  return std::make_shared<Scope>(
      Scope{.kind = isClass ? Scope::Kind::Class : Scope::Kind::Function,
            .parent = std::move(parent),
            .facts = &interpreter.getFacts(definition)});
}

void SkipAnalysis::visitComprehension(const Node &node, Use use) {
  auto scope = std::make_shared<Scope>(
      Scope{.kind = Scope::Kind::Comprehension, .parent = place.scope});
  for (StringRef name : findComprehensionNames(node))
    scope->variables[name] = interpreter.getNone();
  // The first iterable is evaluated outside.
  visit(node[1][1], Use::Contents);
  llvm::SaveAndRestore inner(place);
  place.scope = scope;
  place.isKept |= node.is(NodeKind::GeneratorExpression) && use == Use::Escape;
  visit(node[1][0], Use::Store);
  visitAll(node.children.drop_front(2), Use::Read);
  visit(node[0], Use::Escape);
}

void SkipAnalysis::visitBody(const Node &definition, Place inner) {
  inner.body = &definition[1];
  llvm::SaveAndRestore body(place, std::move(inner));
  visit(definition[1], Use::Escape);
}

void SkipAnalysis::visitDefinition(const Node &node) {
  bool isClass = node.is(NodeKind::Class);
  visitAll(node.children.drop_front(2), Use::Call);
  for (const Node *item : node[0].children)
    visitAll(isClass ? item : item->optional(1),
             isClass ? Use::Call : Use::Escape);
  // A kernel changes nothing on the host.
  if (isClass || !hasJitDecorator(node))
    visitBody(node, {place.module, makeOverlay(node, getClosure(place.scope)),
                     place.isKept || !isClass});
  if (!node.is(NodeKind::Lambda))
    loseName(node.text);
}

Objects SkipAnalysis::followImport(StringRef name) {
  // Reading all that any callback might import would take too long.
  watch(&interpreter.getModules(), interpreter.intern(name));
  Module *module = interpreter.getModules().lookup(name);
  if (!place.isKept) {
    HostState &state = interpreter.getHostState();
    llvm::SaveAndRestore handlers(state.handlers, 0);
    llvm::SaveAndRestore speculation(state.speculation,
                                     {&cause, interpreter.takeSerial()});
    module = importModule(interpreter, name);
    if (interpreter.hasFailed())
      interpreter.takeException();
  }
  return module ? Objects{module} : Objects();
}

void SkipAnalysis::visitImport(const Node &statement) {
  llvm::SaveAndRestore watcher(
      place.watcher, {place.body, Use::Read, place.module, place.scope});
  for (const Node *alias : statement.children) {
    PendingImport *import =
        makeImport(interpreter, *place.module, statement, *alias);
    Objects found;
    if (!isLazyImport(interpreter, *import))
      found = followImport(import->module);
    if (interpreter.hasFailed())
      interpreter.takeException();
    if (alias->text == "*") {
      importUnknownNames(interpreter, *place.module, cause);
      continue;
    }
    if (import->givesPackage && !found.empty())
      found = followImport(import->module.split('.').first);
    if (!import->member.empty() && !found.empty()) {
      bool isPackage = !llvm::cast<Module>(found.front())->directory.empty();
      found = followAttribute(found, import->member);
      if (found.empty() && isPackage)
        found = followImport((import->module + "." + import->member).str());
    }
    loseName(getBoundName(*alias), found);
  }
}

void skipCode(Interpreter &interpreter, Unavailable &cause,
              ArrayRef<const Node *> code, Use use) {
  SkipAnalysis analysis(interpreter, cause);
  for (const Node *node : code)
    analysis.visit(*node, use);
  analysis.finish();
}

void markEscaped(Interpreter &interpreter, Unavailable &cause, Object *value) {
  SkipAnalysis analysis(interpreter, cause);
  analysis.expose(value, Use::Escape);
  analysis.finish();
}

} // namespace tilewright::frontend
