//! Kernels that call `micromath`.

use kernel_crates::unit;
use micromath::F32;

fn approximations(x: u64) -> u64 {
    let a = F32(unit(x) + 0.1);
    u64::from(
        (a.sin() + a.sqrt() * a.ln() + a.atan2(F32(0.5)) + a.powf(F32(1.5)))
            .0
            .to_bits(),
    )
}

kernel_crates::agree!(approximations);
