//! Support shared by the end-to-end tests, examples and benchmarks.
