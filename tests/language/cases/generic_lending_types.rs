//! Generic associated types, over lifetimes and over types.
#![allow(unused)]
trait Lend {
    type Item<'a>
    where
        Self: 'a;
    fn next<'a>(&'a mut self) -> Option<Self::Item<'a>>;
}
struct W<'t>(&'t mut [u64], usize);
impl<'t> Lend for W<'t> {
    type Item<'a>
        = &'a mut [u64]
    where
        Self: 'a;
    fn next<'a>(&'a mut self) -> Option<Self::Item<'a>> {
        self.1 += 1;
        self.0.get_mut(self.1 - 1..self.1 + 1)
    }
}
trait Family {
    type Of<T: Copy>: Copy;
    fn wrap<T: Copy>(t: T) -> Self::Of<T>;
}
struct Opt;
impl Family for Opt {
    type Of<T: Copy> = Option<T>;
    fn wrap<T: Copy>(t: T) -> Option<T> {
        Some(t)
    }
}
fn two<F: Family>(x: u64) -> (F::Of<u64>, F::Of<u8>) {
    (F::wrap(x), F::wrap(3))
}
pub fn case(x: u64) -> u64 {
    let mut a = [x, 1, 2, 3];
    let mut w = W(&mut a, 0);
    while let Some(p) = w.next() {
        p[1] ^= p[0];
    }
    let (p, q) = two::<Opt>(x);
    a[3] ^ p.unwrap() << 1 ^ q.unwrap() as u64
}
