"""Differential fuzzing of the compiler. docs/design/testing.md describes the method."""
