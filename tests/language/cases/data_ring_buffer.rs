//! A fixed queue of options that are not `Copy`, with `Extend` and `FromIterator`.

struct Ring<T, const N: usize = 4> {
    slots: [Option<T>; N],
    next: usize,
}

impl<T, const N: usize> Extend<T> for Ring<T, N> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.slots[self.next % N].replace(item);
            self.next += 1;
        }
    }
}

impl<T, const N: usize> FromIterator<T> for Ring<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut ring = Self {
            slots: [const { None }; N],
            next: 0,
        };
        ring.extend(items);
        ring
    }
}

pub fn case(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let mut odd: Ring<_> = bytes.into_iter().filter(|b| b & 1 == 1).collect();
    odd.extend(Some(9));
    let doubled = bytes
        .iter()
        .map(|b| b.checked_mul(2))
        .collect::<Option<Ring<u8, 3>>>();
    let h = odd
        .slots
        .iter()
        .flatten()
        .fold(0, |h, &b| h << 8 | b as u64);
    h << 16 ^ doubled.and_then(|ring| ring.slots[1]).unwrap_or(1) as u64
}
