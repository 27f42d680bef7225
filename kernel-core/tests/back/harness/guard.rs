//! Evaluates a version's guard, as the runtime does before a launch.

use kernel_core::GuardStep;

use super::Shape;

/// Whether the launch with this parameter block may run the version that has `guard`.
pub fn passes(guard: &[GuardStep], shape: Shape, params: &[u8]) -> bool {
    let read = |offset: u16, bytes: u8| {
        let field = params[offset.into()..][..bytes.into()].iter();
        field.rfold(0, |high, &byte| high << 8 | i128::from(byte))
    };
    let mut values = Vec::<i128>::new();
    guard.iter().all(|&step| {
        let of = |step: u8| values[usize::from(step)];
        let value = match step {
            GuardStep::Constant(value) => value.into(),
            GuardStep::Unsigned { offset, bytes } => read(offset, bytes),
            GuardStep::Signed { offset, bytes } => {
                read(offset, bytes) << (128 - 8 * bytes) >> (128 - 8 * bytes)
            }
            GuardStep::BlockDim(axis) => shape.block[usize::from(axis)].into(),
            GuardStep::GridDim(axis) => shape.grid()[usize::from(axis)].into(),
            GuardStep::Add(a, b) => of(a) + of(b),
            GuardStep::Sub(a, b) => of(a) - of(b),
            GuardStep::Mul(a, b) => of(a) * of(b),
            GuardStep::Div(a, b) if of(b) > 0 => of(a).div_euclid(of(b)),
            GuardStep::Min(a, b) => of(a).min(of(b)),
            GuardStep::Max(a, b) => of(a).max(of(b)),
            GuardStep::Require(a) if of(a) < 0 => return false,
            GuardStep::Div(..) | GuardStep::Require(_) => 0,
            _ => panic!("no kernel here needs {step:?}"),
        };
        values.push(value);
        i64::try_from(value).is_ok()
    })
}
