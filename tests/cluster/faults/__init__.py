"""The fault test on real processes. docs/fault-tests.md describes it."""
