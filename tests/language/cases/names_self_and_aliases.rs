//! Constructors and variants named through `Self`, aliases and associated types.
#![allow(unused)]
#[derive(Clone, Copy, PartialEq)]
enum T<V> {
    L(V),
    N { v: V, w: u8 },
    Z,
}
type U = T<u64>;
impl<V: Copy + Default> T<V> {
    fn v(self) -> V {
        match self {
            Self::L(v) | Self::N { v, .. } => v,
            Self::Z => V::default(),
        }
    }
    fn mk(v: V) -> Self {
        let f = Self::L;
        f(v)
    }
}
struct P(u64, u8);
impl P {
    const O: Self = Self(1, 2);
    fn n(x: u64) -> Self {
        let Self(a, b) = Self::O;
        Self { 0: a ^ x, 1: b }
    }
    fn by(self: &Self) -> u64 {
        self.0
    }
}
trait Mk {
    type Out;
}
impl Mk for u8 {
    type Out = Q;
}
struct Q {
    a: u64,
}
fn q<T: Mk<Out = Q>>(a: u64) -> Q {
    T::Out { a }
}
pub fn case(x: u64) -> u64 {
    let a = U::N { v: x, w: 1 };
    let b = <U>::Z;
    let c = T::<u64>::L(3);
    let d = T::L::<u64>(4);
    let U::N { w, .. } = a else { return 0 };
    a.v()
        ^ b.v()
        ^ c.v()
        ^ d.v()
        ^ U::mk(9).v()
        ^ P::n(x).by() << 2
        ^ w as u64
        ^ P::O.1 as u64
        ^ q::<u8>(5).a
}
