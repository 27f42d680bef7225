//! Kernels that call `approx`.

use approx::{abs_diff_eq, relative_eq, ulps_eq};
use kernel_crates::unit;

fn closeness(x: u64) -> u64 {
    let (a, b) = (unit(x), unit(x) + unit(x >> 16) * 1e-6);
    u64::from(abs_diff_eq!(a, b, epsilon = 5e-7))
        + 2 * u64::from(relative_eq!(a, b))
        + 4 * u64::from(ulps_eq!(a, b, max_ulps = 8))
}

kernel_crates::agree!(closeness);
