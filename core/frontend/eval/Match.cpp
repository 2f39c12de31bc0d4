#include "core/frontend/eval/Call.h"
#include "core/frontend/eval/Expression.h"
#include "core/frontend/eval/Import.h"
#include "core/frontend/eval/Names.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/eval/Statement.h"
#include "core/frontend/eval/Wrapper.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::frontend {
namespace {

/// Tests one case. library/_patterns.py takes the subject apart.
class PatternMatcher {
public:
  explicit PatternMatcher(Interpreter &interpreter)
      : interpreter(interpreter) {}

  /// Whether the `Case` applies. Its captures are bound before its guard runs.
  bool selects(const Node &choice, Object *subject) {
    if (!matches(choice[0], subject))
      return false;
    for (auto [name, value] : captures)
      storeName(interpreter, name, value);
    return !choice.optional(1) ||
           isTruthy(interpreter, evaluate(interpreter, choice[1]));
  }

private:
  bool matches(const Node &pattern, Object *subject) {
    llvm::SaveAndRestore at(interpreter.getFrame().at, &pattern);
    if (interpreter.hasFailed())
      return false;
    bool readsType =
        pattern.isOneOf(NodeKind::SequencePattern, NodeKind::MappingPattern,
                        NodeKind::ClassPattern);
    if (readsType && !requireUnwrapped(interpreter, subject, "the type"))
      return false;
    switch (pattern.kind) {
    case NodeKind::CapturePattern:
      if (pattern.optional(0) && !matches(pattern[0], subject))
        return false;
      if (pattern.optional(1))
        captures[pattern[1].text] = subject;
      return true;
    case NodeKind::OrPattern:
      return llvm::any_of(pattern.children, [&](const Node *choice) {
        return matches(*choice, subject);
      });
    case NodeKind::SequencePattern:
      return matchesSequence(pattern, subject);
    case NodeKind::MappingPattern:
      return matchesMapping(pattern, subject);
    case NodeKind::ClassPattern:
      return matchesClass(pattern, subject);
    case NodeKind::None:
    case NodeKind::True:
    case NodeKind::False:
      return matchesValue(pattern, subject, Operator::Is);
    default:
      return matchesValue(pattern, subject, Operator::Equal);
    }
  }

  bool matchesValue(const Node &pattern, Object *subject, Operator op) {
    Object *value = evaluate(interpreter, pattern);
    return value && isTruthy(interpreter,
                             applyOperator(interpreter, op, subject, value));
  }

  /// `split` gives one part for each of the `items`, or None.
  bool matchesParts(ArrayRef<const Node *> items, StringRef split,
                    ArrayRef<Object *> arguments) {
    auto *parts = dyn_cast_if_present<Sequence>(
        call(interpreter, getLibraryName(interpreter, "_patterns", split),
             arguments));
    return parts &&
           llvm::all_of_zip(
               items, parts->items, [&](const Node *item, Object *part) {
                 bool isWrapped =
                     item->isOneOf(NodeKind::Starred, NodeKind::Keyword,
                                   NodeKind::DoubleStarred, NodeKind::KeyValue);
                 return matches(isWrapped ? *item->children.back() : *item,
                                part);
               });
  }

  bool matchesSequence(const Node &pattern, Object *subject) {
    Objects stars;
    for (const Node *item : pattern.children)
      stars.push_back(interpreter.getBool(item->is(NodeKind::Starred)));
    return matchesParts(pattern.children, "split_sequence",
                        {subject, interpreter.makeSequence(stars)});
  }

  bool matchesMapping(const Node &pattern, Object *subject) {
    Objects keys;
    for (const Node *item : pattern.children)
      if (item->is(NodeKind::KeyValue))
        keys.push_back(evaluate(interpreter, (*item)[0]));
    return matchesParts(
        pattern.children, "split_mapping",
        {subject, interpreter.makeSequence(keys),
         interpreter.getBool(keys.size() < pattern.children.size())});
  }

  bool matchesClass(const Node &pattern, Object *subject) {
    Objects names;
    for (const Node *item : pattern.children.drop_front())
      names.push_back(item->is(NodeKind::Keyword)
                          ? interpreter.makeString(item->text.str())
                          : interpreter.getNone());
    return matchesParts(pattern.children.drop_front(), "split_instance",
                        {subject, evaluate(interpreter, pattern[0]),
                         interpreter.makeSequence(names)});
  }

  Interpreter &interpreter;
  Variables captures;
};

} // namespace

Flow executeMatch(Interpreter &interpreter, const Node &node) {
  const Frame &frame = interpreter.getFrame();
  Object *subject = frame.resumeAt ? nullptr : evaluate(interpreter, node[0]);
  for (const Node *choice : node.children.drop_front())
    if (frame.resumeAt ? isResumedIn(frame, choice)
                       : PatternMatcher(interpreter).selects(*choice, subject))
      return executeBlock(interpreter, (*choice)[2].children);
  return Flow::Next;
}

} // namespace tilewright::frontend
