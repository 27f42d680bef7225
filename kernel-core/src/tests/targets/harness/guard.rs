//! Evaluates a version's guard, as the runtime does before a launch.

use crate::abi::{GuardInputs, GuardStep};

use super::Shape;

/// Whether the launch with this parameter block may run the version that has `guard`.
pub fn passes(guard: &[GuardStep], shape: Shape, params: &[u8]) -> bool {
    let inputs = GuardInputs {
        params,
        grid_dim: shape.grid(),
        block_dim: shape.block,
        dynamic_shared_bytes: shape.dynamic_shared_bytes,
    };
    inputs.first_failure(guard).is_none()
}
