//! `impl Trait` returned from trait methods, bounds on associated types, and higher-ranked closures.

trait Source {
    fn values(&self) -> impl DoubleEndedIterator<Item = u32>;
    fn scaled(&self, by: u32) -> impl Iterator<Item: Into<u64>> {
        self.values().rev().map(move |v| v.wrapping_mul(by))
    }
}

impl Source for u8 {
    fn values(&self) -> impl DoubleEndedIterator<Item = u32> {
        0..u32::from(*self % 6)
    }
}

impl<A: Source, B: Source> Source for (A, B) {
    fn values(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.0.values().chain(self.1.values().map(|v| v + 10))
    }
}

fn select<T, F>(pair: &(T, T), f: F) -> T
where
    F: for<'a> Fn(&'a (T, T)) -> &'a T,
    T: Copy,
{
    *f(pair)
}

pub fn case(x: u64) -> u64 {
    let pair = (x as u8, (x >> 3) as u8);
    let source = (select(&pair, |p| &p.1), pair);
    source.scaled(7).fold(x, |h, v| h.rotate_left(5) ^ v.into())
}
