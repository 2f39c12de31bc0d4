#include "core/execute/launchfile/GridExpression.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {
namespace {

/// A recursive-descent evaluator. After a mistake it goes on with 1, so that
/// callers need not check each step, and it keeps the first message.
class GridEvaluator {
public:
  GridEvaluator(StringRef text, const Constants &names)
      : rest(text), names(names) {}

  Expected<int64_t> evaluate() {
    int64_t value = readSum();
    if (!rest.trim().empty())
      fail("unexpected '" + rest.trim() + "'");
    if (!mistake.empty())
      return createStringError(mistake);
    return value;
  }

private:
  int64_t readSum() {
    int64_t value = readProduct();
    while (true) {
      if (consume("+"))
        value = narrow(__int128_t{value} + readProduct());
      else if (consume("-"))
        value = narrow(__int128_t{value} - readProduct());
      else
        return value;
    }
  }

  int64_t readProduct() {
    int64_t value = readAtom();
    while (true) {
      if (consume("*")) {
        value = narrow(__int128_t{value} * readAtom());
      } else if (consume("//")) {
        value = divideFloorSigned(value, checkDivisor(readAtom()));
      } else if (consume("%")) {
        value = mod(value, checkDivisor(readAtom()));
      } else {
        return value;
      }
    }
  }

  int64_t readAtom() {
    if (consume("(")) {
      int64_t value = readSum();
      expect(")");
      return value;
    }
    StringRef word = rest.take_while(
        [](char c) { return isAlnum(c) || c == '_' || c == '.'; });
    rest = rest.drop_front(word.size());
    if (word.empty())
      return fail("a number or a name is missing");
    if (int64_t number = 0; !word.getAsInteger(10, number))
      return number;
    return consume("(") ? readCall(word) : lookUp(word);
  }

  int64_t readCall(StringRef function) {
    int64_t a = readSum();
    expect(",");
    int64_t b = readSum();
    expect(")");
    if (function == "cdiv" || function == "triton.cdiv")
      return divideCeilSigned(a, checkDivisor(b));
    if (function == "min" || function == "max")
      return function == "min" ? std::min(a, b) : std::max(a, b);
    return fail("unknown function '" + function + "'" +
                suggestName(function, {"cdiv", "min", "max"}));
  }

  int64_t lookUp(StringRef name) {
    auto found = names.find(name.str());
    if (found == names.end())
      return fail(
          "'" + name + "' is no constant or integer argument" +
          suggestName(name, to_vector_of<StringRef>(make_first_range(names))));
    if (std::optional<int64_t> number = found->second.getWholeNumber())
      return *number;
    return fail("'" + name + "' is " + found->second.str() +
                ", not an integer");
  }

  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  void expect(StringRef token) {
    if (!consume(token))
      fail("'" + token + "' is missing");
  }

  int64_t checkDivisor(int64_t value) {
    return value > 0 ? value : fail("a divisor must be positive");
  }

  int64_t narrow(__int128_t value) {
    if (value < INT64_MIN || value > INT64_MAX)
      return fail("it overflows");
    return static_cast<int64_t>(value);
  }

  int64_t fail(const Twine &message) {
    if (mistake.empty())
      mistake = message.str();
    return 1;
  }

  StringRef rest;
  const Constants &names;
  std::string mistake;
};

} // namespace

Expected<int64_t> evaluateGridExpression(StringRef text,
                                         const Constants &names) {
  // This also bounds the recursion.
  constexpr size_t kMaxLength = 1000;
  if (text.size() > kMaxLength)
    return makeError("it is longer than {0} characters", kMaxLength);
  return GridEvaluator(text, names).evaluate();
}

} // namespace tilewright
