//! Trait object types tell impls apart and have associated types, in any order of writing.

use std::marker::PhantomData;

trait Kind {}
trait Base {
    type Length: Power;
}
trait Dimension: Base + Send {
    type Time: Power;
    type Kind: ?Sized;
}
trait Power {
    const N: u64;
}
impl<const N: usize> Power for [(); N] {
    const N: u64 = N as u64;
}
type Speed = dyn Dimension<Length = [(); 1], Time = [(); 2], Kind = dyn Kind> + Sync + Unpin;
type Same = dyn Unpin + Dimension<Kind = dyn Kind, Time = [(); 2], Length = [(); 1]> + Sync;
type Swapped<D> = dyn Dimension<
        Length = <D as Dimension>::Time,
        Time = <D as Base>::Length,
        Kind = <D as Dimension>::Kind,
    >;

struct Amount<D: ?Sized>(u64, PhantomData<D>);
impl Amount<Speed> {
    fn new(x: u64) -> Self {
        Amount(x, PhantomData)
    }
}
impl Amount<Swapped<Speed>> {
    fn new(x: u64) -> Self {
        Amount(!x, PhantomData)
    }
}
impl<D: Dimension + ?Sized> Amount<D> {
    fn swap(self) -> Amount<Swapped<D>> {
        Amount(self.0 ^ D::Length::N << 8 ^ D::Time::N << 16, PhantomData)
    }
}

pub fn case(x: u64) -> u64 {
    Amount::<Same>::new(x).swap().0 ^ Amount::<Swapped<Same>>::new(x >> 9).swap().swap().0 << 1
}
