#pragma once

#include <cstdint>

/// What the frontend refuses, so that no input can exhaust the stack, the
/// memory or the user's patience. docs/reference/language.md lists these for
/// users.
namespace tilewright::frontend::limits {

constexpr int64_t kFileBytes = int64_t{16} << 20;
/// Tokens in one file. Bounds the memory of its syntax tree.
constexpr int64_t kTokens = 4'000'000;
/// Brackets, operators and blocks that are open at once while parsing.
constexpr int kNesting = 200;
/// Height of a syntax tree, which long `a + b + ...` and `elif` chains raise.
constexpr int kTreeHeight = 1000;
constexpr int kCallDepth = 200;
/// Expressions and statements in progress, over all active calls.
constexpr int kEvaluationDepth = 3000;
/// Expressions evaluated, plus the items and characters that they create.
constexpr int64_t kSteps = 8'000'000;
/// What a top-level statement may still take once those before it took all.
constexpr int64_t kLeastSteps = 5'000;
constexpr unsigned kIntegerBits = 4096;
/// Operations in the kernel after inlining and `tl.static_range`.
constexpr int64_t kOperations = 500'000;
constexpr unsigned kTensorRank = 32;

} // namespace tilewright::frontend::limits
