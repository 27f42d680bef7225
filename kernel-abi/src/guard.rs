//! Guards: the tests that the host runs at launch time to select a guarded version of a kernel.

/// The most steps that a guard has.
pub const MAX_GUARD_STEPS: usize = 256;

/// One step of a guard, which is a straight-line program over a launch's sizes and arguments.
///
/// Each step computes an `i64`, and later steps refer to it by its position. A step fails if its
/// result does not fit, and the guard holds if no step fails. For example, the condition
/// `threads.x <= len`, for a length at offset 48, is:
///
/// ```text
/// 0: Unsigned { offset: 48, bytes: 8 }
/// 1: Unsigned { offset: THREAD_COUNTS_OFFSET, bytes: 8 }
/// 2: Sub(0, 1)
/// 3: Require(2)
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum GuardStep {
    Constant(i64),
    /// The unsigned integer of `bytes` bytes at `offset` in the parameter block, header included.
    Unsigned {
        offset: u16,
        bytes: u8,
    },
    /// The same for a signed integer.
    Signed {
        offset: u16,
        bytes: u8,
    },
    /// The threads of a block along an axis, where 0 is x.
    BlockDim(u8),
    /// The blocks along an axis.
    GridDim(u8),
    DynamicSharedBytes,
    Add(u8, u8),
    Sub(u8, u8),
    Mul(u8, u8),
    /// Rounds down, and gives 0 unless the divisor is positive.
    Div(u8, u8),
    Min(u8, u8),
    Max(u8, u8),
    /// Fails if the value is negative.
    Require(u8),
    /// Fails unless the integer or address at `offset` is a multiple of `factor`, which is a power
    /// of two of at most 256.
    RequireMultiple {
        offset: u16,
        factor: u16,
    },
}

/// What a guard can see of a launch.
#[derive(Clone, Copy, Debug)]
pub struct GuardInputs<'a> {
    /// The parameter block.
    pub params: &'a [u8],
    /// The blocks along x, y and z.
    pub grid_dim: [u64; 3],
    /// The threads of a block along x, y and z.
    pub block_dim: [u64; 3],
    /// The launch's dynamic shared memory.
    pub dynamic_shared_bytes: u64,
}

impl GuardInputs<'_> {
    /// The first condition of the guard that this launch fails, counting from zero, if there is one.
    pub fn first_failure(&self, guard: &[GuardStep]) -> Option<usize> {
        let mut values = [0; MAX_GUARD_STEPS];
        let failed = guard.iter().enumerate().position(|(position, &step)| {
            let value = self.evaluate(step, &values);
            value.map(|value| values[position] = value).is_none()
        })?;
        let is_condition = |step: &&GuardStep| {
            matches!(
                step,
                GuardStep::Require(_) | GuardStep::RequireMultiple { .. }
            )
        };
        Some(guard[..failed].iter().filter(is_condition).count())
    }

    /// The value of a step, given the values of those before it, or `None` if it fails.
    fn evaluate(&self, step: GuardStep, values: &[i64; MAX_GUARD_STEPS]) -> Option<i64> {
        let of = |step: u8| values[usize::from(step)];
        let read = |offset: u16, bytes: u8| {
            let field = self.params[offset.into()..][..bytes.into()].iter();
            field.rfold(0u64, |high, &byte| high << 8 | u64::from(byte))
        };
        match step {
            GuardStep::Constant(value) => Some(value),
            GuardStep::Unsigned { offset, bytes } => read(offset, bytes).try_into().ok(),
            GuardStep::Signed { offset, bytes } => {
                let unused = 64 - 8 * bytes;
                Some((read(offset, bytes) << unused) as i64 >> unused)
            }
            GuardStep::BlockDim(axis) => self.block_dim[usize::from(axis)].try_into().ok(),
            GuardStep::GridDim(axis) => self.grid_dim[usize::from(axis)].try_into().ok(),
            GuardStep::DynamicSharedBytes => self.dynamic_shared_bytes.try_into().ok(),
            GuardStep::Add(a, b) => of(a).checked_add(of(b)),
            GuardStep::Sub(a, b) => of(a).checked_sub(of(b)),
            GuardStep::Mul(a, b) => of(a).checked_mul(of(b)),
            GuardStep::Div(a, b) if of(b) > 0 => Some(of(a).div_euclid(of(b))),
            GuardStep::Div(..) => Some(0),
            GuardStep::Min(a, b) => Some(of(a).min(of(b))),
            GuardStep::Max(a, b) => Some(of(a).max(of(b))),
            GuardStep::Require(a) => (of(a) >= 0).then_some(0),
            GuardStep::RequireMultiple { offset, factor } => {
                (read(offset, 1) % u64::from(factor) == 0).then_some(0)
            }
        }
    }
}
