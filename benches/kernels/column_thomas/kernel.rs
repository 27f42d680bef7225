//! One tridiagonal solve for each thread, by the Thomas algorithm. Columns are the fastest index,
//! so neighbouring threads touch neighbouring memory.

use kernel_rt::prelude::*;

/// This thread's column of a read-only field.
fn column(field: &[f32]) -> impl Fn(usize) -> f32 + '_ {
    |level| field[level * thread_count() + index()]
}

/// `x` comes in as the right-hand side and leaves as the solution. `ratio` holds intermediate values.
#[kernel(always_inline, fma)]
pub fn column_thomas(
    lower: &[f32],
    diagonal: &[f32],
    upper: &[f32],
    mut ratio: Strided<f32>,
    mut x: Strided<f32>,
) {
    let (lower, diagonal, upper) = (column(lower), column(diagonal), column(upper));
    let levels = x.len();

    let (mut r, mut value) = (0.0, 0.0);
    for k in 0..levels {
        let l = lower(k);
        let inverse = (diagonal(k) - l * r).recip();
        r = upper(k) * inverse;
        value = (x[k] - l * value) * inverse;
        ratio[k] = r;
        x[k] = value;
    }
    for k in (1..levels).rev() {
        value = x[k - 1] - ratio[k - 1] * value;
        x[k - 1] = value;
    }
}
