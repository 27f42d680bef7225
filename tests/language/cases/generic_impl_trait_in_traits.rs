//! `impl Trait` in the methods of traits, and inside another.
#![allow(unused)]
trait Src {
    fn items(&self) -> impl Iterator<Item = u64> + '_;
    fn doubled(&self) -> impl Iterator<Item = u64> {
        self.items().map(|v| v.wrapping_mul(2))
    }
    fn pair(&self) -> (impl Fn(u64) -> u64, u8) {
        (|v| v ^ 1, 2)
    }
}
struct A([u64; 3]);
impl Src for A {
    fn items(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.iter().copied()
    }
}
struct B(u64);
impl Src for B {
    #[allow(refining_impl_trait)]
    fn items(&self) -> core::ops::Range<u64> {
        0..self.0 % 5
    }
}
fn total(s: &impl Src) -> u64 {
    let (f, n) = s.pair();
    f(s.doubled().fold(n as u64, u64::wrapping_add))
}
fn nested(n: u64) -> impl Iterator<Item = impl Fn(u64) -> u64> {
    (0..n).map(|i| move |v: u64| v.rotate_left(i as u32))
}
pub fn case(x: u64) -> u64 {
    nested(4).fold(total(&A([x, 2, 3])) ^ total(&B(x)), |a, f| f(a) ^ 5)
}
