//! Generic associated types, with lifetimes and with types.

trait Lend {
    type Item<'a>
    where
        Self: 'a;
    fn next(&mut self) -> Option<Self::Item<'_>>;
}

struct Pairs<'s>(&'s mut [u8], usize);

impl Lend for Pairs<'_> {
    type Item<'a>
        = &'a mut [u8]
    where
        Self: 'a;
    fn next(&mut self) -> Option<&mut [u8]> {
        self.1 += 1;
        self.0.get_mut(self.1 - 1..=self.1)
    }
}

trait Functor<A> {
    type With<B>;
    fn fmap<B>(self, f: impl Fn(A) -> B) -> Self::With<B>;
}

impl<A> Functor<A> for (A, A) {
    type With<B> = (B, B);
    fn fmap<B>(self, f: impl Fn(A) -> B) -> (B, B) {
        (f(self.0), f(self.1))
    }
}

pub fn case(x: u64) -> u64 {
    let mut bytes = x.to_le_bytes();
    let mut pairs = Pairs(&mut bytes, 0);
    while let Some([a, b]) = pairs.next() {
        *b = b.wrapping_add(*a);
    }
    let (a, b) = (bytes[3], bytes[7]).fmap(u64::from).fmap(|n| n * n);
    u64::from_le_bytes(bytes) ^ a << 20 ^ b
}
