//! Bounds that look alike while a method is chosen may still have different answers.

struct Probe<T>(T);
trait Good {}
trait ByValue: Sized {
    fn pick(self) -> u64 {
        1
    }
}
impl<T: Good> ByValue for Probe<T> {}
trait ByRef {
    fn pick(&self) -> u64 {
        2
    }
}
impl<T> ByRef for Probe<T> {}

// Normalising `P::Out` decides the literal's type `A`, differently for each `P`.
struct Narrow;
struct Wide;
struct Argument<P, A>(P, A);
trait Takes<A> {
    type Out;
}
impl Takes<u8> for Narrow {
    type Out = ();
}
impl Takes<u16> for Wide {
    type Out = ();
}
trait Fits<Out> {}
impl Fits<()> for u8 {}
impl Fits<()> for u16 {}
impl<A: Fits<P::Out>, P: Takes<A>> Good for Argument<P, A> {}
impl<A: Good, B: Good> Good for (A, B) {}

// `Holder<()>: HasWidth<_>` may hold while `Holder<()>: Base` is assumed, and fails afterwards.
struct Holder<T>(T);
struct Choice<T, N, K>(T, N, K);
trait Unimplemented {
    type Out;
}
trait Base {}
trait HasWidth<N> {}
impl<T: Base> HasWidth<u8> for T {}
impl<T: Base> HasWidth<u16> for T {}
impl<T, N> Base for Holder<T>
where
    Holder<T>: HasWidth<N>,
    T: Unimplemented<Out = N>,
{
}
trait Select<N, K> {}
impl<T: Base, N> Select<N, u8> for T {}
impl<T: HasWidth<N>, N> Select<N, u16> for T {}
impl<T: Select<N, K>, N, K> Good for Choice<T, Option<N>, K> {}

pub fn case(x: u64) -> u64 {
    let both = Probe((Argument(Narrow, 1), Argument(Wide, 2))).pick();
    let mut later = None;
    let neither = Probe(Choice(Holder(()), later, 2)).pick();
    later = Some(x as u8);
    later.map_or(0, u64::from) * 100 + both * 10 + neither
}
