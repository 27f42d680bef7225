//! Bounds over every lifetime, on references, and on associated types.
#![allow(unused)]
fn apply<F>(f: F, x: u64) -> u64
where
    F: for<'a> Fn(&'a u64) -> &'a u64,
{
    *f(&x)
}
fn sum<C>(c: &C) -> u64
where
    for<'a> &'a C: IntoIterator<Item = &'a u64>,
{
    c.into_iter().fold(0, |a, b| a ^ b)
}
fn add<T>(a: &T, b: &T) -> T
where
    for<'a> &'a T: core::ops::BitXor<&'a T, Output = T>,
{
    a ^ b
}
trait Op: Fn(u64) -> u64 + Copy {}
impl<F: Fn(u64) -> u64 + Copy> Op for F {}
fn twice(f: impl Op, x: u64) -> u64 {
    f(f(x))
}
fn bounded<I: Iterator<Item: Into<u64> + Copy>>(i: I) -> u64 {
    i.map(Into::into).sum()
}
pub fn case(x: u64) -> u64 {
    apply(|v| v, x)
        ^ sum(&[x, 7]) << 1
        ^ add(&x, &9)
        ^ twice(|v| v.rotate_left(3), x)
        ^ bounded([1u8, 2].into_iter())
}
