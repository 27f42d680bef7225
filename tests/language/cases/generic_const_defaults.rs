//! Const parameters with defaults, and constants that depend on others.
#![allow(unused)]
struct M<const R: usize = 2, const C: usize = R, const NEG: i32 = { -3 }, const B: bool = true>(
    [[u64; C]; R],
);
impl<const R: usize, const C: usize, const N: i32, const B: bool> M<R, C, N, B> {
    const AREA: usize = R * C;
    fn t(self) -> M<C, R, N, B> {
        M(core::array::from_fn(|c| {
            core::array::from_fn(|r| self.0[r][c])
        }))
    }
    fn k() -> i64 {
        if B { N as i64 } else { 0 }
    }
}
struct Buf;
impl Buf {
    const N: usize = 3;
    fn make() -> [u8; Self::N * 2] {
        [1; Self::N * 2]
    }
}
#[derive(Clone, Copy)]
enum E {
    A = 1 << 2,
    B = E::A as isize + Buf::N as isize,
    C,
}
const NAMES: &[(&str, Option<&[u8]>)] = &[("ab", Some(b"xyz")), ("c", None)];
static NEST: [&[u16]; 2] = [&[1, 2], &[3]];
fn ch<const C: char>() -> u64 {
    C as u64
}
pub fn case(x: u64) -> u64 {
    let m: M = M([[x, 1], [2, 3]]);
    let a: [u8; _] = [1, 2, 3];
    let (n, o) = NAMES[x as usize % 2];
    m.t().0[0][1]
        ^ <M>::AREA as u64
        ^ M::<1, 1, -7, true>::k() as u64
        ^ Buf::make().len() as u64
        ^ [E::A, E::B, E::C][x as usize % 3] as u64
        ^ n.len() as u64
        ^ o.map_or(0, |b| b[1] as u64)
        ^ NEST[x as usize % 2][0] as u64
        ^ ch::<'é'>()
        ^ a.len() as u64
        ^ x
}
