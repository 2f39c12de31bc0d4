#include "core/frontend/python/SourceFile.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <string>

namespace tilewright::python {
namespace {

using testing::HasSubstr;

/// The tree with a pair of parentheses around each node that has children.
std::string bracket(const Node &node) {
  if (node.children.empty())
    return node.is(NodeKind::String) ? node.text.str() : node.source.str();
  bool hasOperator = node.is(NodeKind::Binary) || node.is(NodeKind::Unary) ||
                     node.is(NodeKind::Comparand);
  std::string text = hasOperator ? getSpelling(node.op).str() : node.text.str();
  for (const Node *child : node.children)
    text += (text.empty() ? "" : " ") + (child ? bracket(*child) : "_");
  return "(" + text + ")";
}

/// The first statement's tree, or "line:column: message".
std::string parse(const std::string &text) {
  SourceFile file("test.py", text);
  if (!file.getError())
    return bracket(file.getBody()[0]);
  Position where = file.getPosition(file.getError()->source.begin());
  return std::to_string(where.line) + ":" + std::to_string(where.column) +
         ": " + file.getError()->message;
}

std::string repeated(const std::string &text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i)
    result += text;
  return result;
}

TEST(PythonParser, FollowsPrecedenceAndAssociativity) {
  EXPECT_EQ(parse("a - b - c * d"), "(- (- a b) (* c d))");
  EXPECT_EQ(parse("-a ** -b ** c"), "(- (** a (- (** b c))))");
  EXPECT_EQ(parse("a | b ^ c & d << 1"), "(| a (^ b (& c (<< d 1))))");
  EXPECT_EQ(parse("not a < b & c"), "(not (a (< (& b c))))");
  EXPECT_EQ(parse("a is not b not in c"), "(a (is not b) (not in c))");
  EXPECT_EQ(parse("a if b else c if d else e"), "(b a (d c e))");
  EXPECT_EQ(parse("x.y[:, None, 1::2]"), "((y x) ((_ _ _) None (1 _ 2)))");
}

TEST(PythonParser, DecodesStrings) {
  EXPECT_EQ(parse(R"('a\tb\x41\101\u00e9\q')"), "a\tbAA\xC3\xA9\\q");
  EXPECT_EQ(parse(R"(r'a\'b')"), R"(a\'b)");
  EXPECT_EQ(parse("'''a\r\nb\\\r\nc'''"), "a\nbc");
  EXPECT_EQ(parse("''"), "");
}

TEST(PythonParser, ReadsNestedFStrings) {
  EXPECT_EQ(parse(R"(f"a{{{x["k"]!r:>{w}}")"), "(a{ (r (x k) (> (w _))))");
  EXPECT_EQ(parse("f'{x=}'"), "(x= (r x _))");
  EXPECT_EQ(parse("f'{a != b}'"), "(((a (!= b)) _))");
}

TEST(PythonParser, ReadsFilesAsPeopleSaveThem) {
  std::string clean = parse("if a:\n    b = 1 + 2\n");
  EXPECT_EQ(clean, "(a ((b (+ 1 2))) _)");
  for (const char *text :
       {"if a:\r\n    b = 1 + 2\r\n", "if a:\r    b = 1 + 2\r",
        "\xEF\xBB\xBFif a:\n\tb = 1 + 2",
        "if a: # caf\xE9\n\n  # note\n\f    b = 1 \\\n+ 2;\n  ",
        "if a:\n    b = (1 # one\n+ 2)\n"})
    EXPECT_EQ(parse(text), clean) << text;
  EXPECT_EQ(parse("gr\xC3\xB6\xC3\x9F + 1"), "(+ gr\xC3\xB6\xC3\x9F 1)");
}

TEST(PythonParser, AcceptsHostCodeOfEveryKind) {
  SourceFile file("test.py", R"(
from ... import (a as b, c,)
type Pair[T] = tuple[T, T]
@cache[0]
async def f[T: int, *Ts](a, /, b=1, *c: *Ts, d, **e) -> None:
    global g
    async with (open(a) as x, open(b) as (y, z),): await x
    with (a, b), c as d: yield from (i async for i in e if i)
    match = [*a, *b]; print(match, 1if a else 0x_ff, 1_0.e-3j, **e)
    match a, b:
        case [1, *rest] | {"k": _} if (n := len(rest)) > 1: del a[0], b.c
        case Point(x=0): raise E from None
    try: pass
    except* (A, B) as error: assert a, lambda *x, y=2: x
    else: return
    finally: a @= t"{b}"
class C(B, metaclass=M): x: int
)");
  ASSERT_FALSE(file.getError()) << file.getError()->message;
  EXPECT_EQ(file.getBody().children.size(), 4U);
}

TEST(PythonParser, NamesTheFirstMistake) {
  EXPECT_EQ(parse("for i in x\n  pass"),
            "1:11: expected ':' at the end of this 'for' line");
  EXPECT_EQ(parse("a = 1\r\nf(a b)"),
            "2:5: expected ',' or ')', but found 'b'");
  EXPECT_EQ(parse("f(a 'b')"), "1:5: expected ',' or ')', but found a string");
  EXPECT_EQ(parse("f(a,\nb = 1"), "1:2: this '(' is never closed");
  EXPECT_EQ(parse("f(a]"), "1:4: this ']' has no matching '['");
  EXPECT_EQ(parse("a = 'b\n'"), "1:5: this string is never closed");
  EXPECT_EQ(parse("a = 12px"), "1:5: '12px' is not a valid number");
  EXPECT_EQ(parse("a = $"), "1:5: this character is not allowed here");
  EXPECT_EQ(parse("f() = 1"), "1:1: this expression cannot be assigned to");
  EXPECT_THAT(parse("{a: 1, b}"), HasSubstr("1:8: braces hold either"));
  EXPECT_THAT(parse("a\n b"), HasSubstr("2:2: this line is indented"));
  EXPECT_THAT(parse("if a:\nb"), HasSubstr("expected an indented block"));
  EXPECT_THAT(parse("if a:\n    b\n  c"),
              HasSubstr("3:1: this line's indentation"));
  EXPECT_THAT(parse("if a:\n\tb\n        c"),
              HasSubstr("mixes tabs and spaces"));
  EXPECT_THAT(parse("try: a\nb"), HasSubstr("expected 'except' or 'finally'"));
  EXPECT_THAT(parse("a =\xC2\xA0 1"), HasSubstr("1:4: the character U+00A0"));
  EXPECT_THAT(parse(std::string("\xFF\xFE"
                                "a\0",
                                4)),
              HasSubstr("UTF-16; save it"));
  EXPECT_THAT(parse(std::string("a\0", 2)), HasSubstr("null byte"));
}

TEST(PythonParser, RefusesWhatWouldExhaustTheStackOrMemory) {
  constexpr int kMany = 100'000;
  EXPECT_THAT(parse(repeated("(", kMany)), HasSubstr("nest more than 200"));
  EXPECT_THAT(parse(repeated("f'{", kMany)), HasSubstr("nest more than 200"));
  for (const char *prefix :
       {"-", "not ", "lambda: ", "a ** ", "a if b else ", "yield "})
    EXPECT_THAT(parse(repeated(prefix, kMany) + "a"),
                HasSubstr("nests more than 200"));
  EXPECT_THAT(parse("match a:\n case " + repeated("[0 | ", 200) + "1" +
                    repeated("]", 200) + ": b"),
              HasSubstr("nests more than 200"));
  for (const char *suffix : {" + a", ".a", "()"})
    EXPECT_THAT(parse("a" + repeated(suffix, kMany)),
                HasSubstr("more than 1000"));
  EXPECT_THAT(parse("if a: b\n" + repeated("elif a: b\n", kMany)),
              HasSubstr("more than 1000"));
  EXPECT_THAT(parse(std::string(5 << 20, ',')), HasSubstr("tokens"));
  EXPECT_THAT(parse(std::string(17 << 20, ' ')),
              HasSubstr("larger than 16 MiB"));
}

} // namespace
} // namespace tilewright::python
