//! A bound with unknown types that leads back to itself through several impls is left undecided.

use std::ops::Add;

struct Pair<T>(T, T);
struct Single<T>(T);

impl<'a, T> Add for &'a Pair<T>
where
    &'a T: Add<Output = T>,
{
    type Output = Pair<T>;
    fn add(self, other: Self) -> Pair<T> {
        Pair(&self.0 + &other.0, &self.1 + &other.1)
    }
}

impl<'a, T> Add for &'a Single<T>
where
    &'a T: Add<Output = T>,
{
    type Output = Single<T>;
    fn add(self, other: Self) -> Single<T> {
        Single(&self.0 + &other.0)
    }
}

fn doubled<'a, T>(value: &'a T) -> T
where
    &'a T: Add<Output = T>,
{
    value + value
}

pub fn case(x: u64) -> u64 {
    let nested = Pair(Single(x / 4), Single(x % 100));
    let sum = doubled::<Pair<Single<u64>>>(&nested);
    sum.0.0 ^ sum.1.0
}
