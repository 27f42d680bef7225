//! Kernels that call `num_rational`.

use num_rational::Ratio;

fn fractions(x: u64) -> u64 {
    let a = Ratio::new(i64::from(x as i16), 360);
    let b = (a + Ratio::new(1, 7)) * a / Ratio::from_integer(3) - 2;
    (b.numer() ^ b.denom() ^ b.floor().to_integer()) as u64 + u64::from(a < b)
}

kernel_crates::agree!(fractions);
