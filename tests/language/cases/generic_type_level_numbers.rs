//! Arithmetic in the trait system, and recursion through types.
#![allow(unused)]
use core::marker::PhantomData;
struct Z;
struct S<N>(PhantomData<N>);
trait Nat {
    const V: u64;
}
impl Nat for Z {
    const V: u64 = 0;
}
impl<N: Nat> Nat for S<N> {
    const V: u64 = N::V + 1;
}
trait Add<B> {
    type O: Nat;
}
impl<B: Nat> Add<B> for Z {
    type O = B;
}
impl<A: Add<B>, B> Add<B> for S<A> {
    type O = S<A::O>;
}
trait Mul<B> {
    type O: Nat;
}
impl<B> Mul<B> for Z {
    type O = Z;
}
impl<A: Mul<B>, B: Add<<A as Mul<B>>::O>> Mul<B> for S<A> {
    type O = <B as Add<A::O>>::O;
}
type Three = S<S<S<Z>>>;
trait Visit {
    fn v(&self) -> u64;
}
impl Visit for () {
    fn v(&self) -> u64 {
        0
    }
}
impl<H: Copy + Into<u64>, T: Visit> Visit for (H, T) {
    fn v(&self) -> u64 {
        self.0.into() ^ self.1.v() << 1
    }
}
trait A {
    fn f(&self) -> u64 {
        1
    }
}
trait B {
    fn f(&self) -> u64 {
        2
    }
}
impl A for u8 {}
impl B for u8 {}
impl<T: A + ?Sized> A for &T {
    fn f(&self) -> u64 {
        7
    }
}
struct L<'a> {
    v: u64,
    next: Option<&'a L<'a>>,
}
fn len(l: Option<&L>) -> u64 {
    l.map_or(0, |l| l.v ^ len(l.next) << 1)
}
pub fn case(x: u64) -> u64 {
    let a = L { v: x, next: None };
    x ^ <Three as Mul<Three>>::O::V
        ^ (1u8, (x, (true, ()))).v()
        ^ A::f(&1u8)
        ^ <u8 as B>::f(&1)
        ^ A::f(&&1u8)
        ^ len(Some(&L {
            v: 3,
            next: Some(&a),
        }))
}
