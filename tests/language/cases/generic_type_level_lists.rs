//! Recursion over types: Peano numbers and heterogeneous lists.

use core::marker::PhantomData;

struct Zero;
struct Next<N>(PhantomData<N>);

trait Nat {
    const VALUE: u32;
    type Plus<M: Nat>: Nat;
}

impl Nat for Zero {
    const VALUE: u32 = 0;
    type Plus<M: Nat> = M;
}

impl<N: Nat> Nat for Next<N> {
    const VALUE: u32 = N::VALUE + 1;
    type Plus<M: Nat> = Next<N::Plus<M>>;
}

trait Digest {
    fn digest<Depth: Nat>(self) -> u64;
}

impl Digest for () {
    fn digest<Depth: Nat>(self) -> u64 {
        <Depth::Plus<Depth>>::VALUE.into()
    }
}

impl<Head, Tail: Digest> Digest for (Head, Tail)
where
    u64: From<Head>,
{
    fn digest<Depth: Nat>(self) -> u64 {
        u64::from(self.0).rotate_left(Depth::VALUE * 9) ^ self.1.digest::<Next<Depth>>()
    }
}

pub fn case(x: u64) -> u64 {
    (x as u8, (x > 9, ('k', (x as u32, ())))).digest::<Next<Zero>>()
}
