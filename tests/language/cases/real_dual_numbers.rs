//! Forward differentiation with a generic dual number, nested for a second derivative.

use core::ops::{Add, Mul};

#[derive(Clone, Copy)]
struct Dual<T>(T, T);

trait Ring: Copy + Add<Output = Self> + Mul<Output = Self> + From<u8> {}
impl<T: Copy + Add<Output = T> + Mul<Output = T> + From<u8>> Ring for T {}

impl<T: Ring> From<u8> for Dual<T> {
    fn from(n: u8) -> Self {
        Dual(n.into(), 0.into())
    }
}

impl<T: Ring> Add for Dual<T> {
    type Output = Self;
    fn add(self, Dual(v, d): Self) -> Self {
        Dual(self.0 + v, self.1 + d)
    }
}

impl<T: Ring> Mul for Dual<T> {
    type Output = Self;
    fn mul(self, Dual(v, d): Self) -> Self::Output {
        Self(self.0 * v, self.0 * d + self.1 * v)
    }
}

fn horner<T: Ring>(coefficients: &[u8], at: T) -> T {
    coefficients
        .iter()
        .map(|&c| c.into())
        .reduce(|sum, c| sum * at + c)
        .unwrap_or(at)
}

pub fn case(x: u64) -> u64 {
    let at = (x % 1001) as f64 / 300.;
    let Dual(Dual(value, slope), Dual(_, bend)) =
        horner(&x.to_le_bytes()[..5], Dual(Dual(at, 1.), 1.into()));
    value.to_bits() ^ slope.to_bits() >> 1 ^ bend.to_bits() >> 2
}
