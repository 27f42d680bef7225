//! What the compiler refuses and emits for explicit SIMD. The workspace's `tests/simd` runs such kernels.

mod compiler;
mod native;
mod properties;
mod refusals;
mod splitting;
