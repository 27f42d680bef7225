//! A user's collection works with `collect`, `extend`, `partition` and `unzip`.

#[derive(Default)]
struct Digest(u64);

impl<T: Into<u64>> Extend<T> for Digest {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.0 = self.0.wrapping_mul(257).wrapping_add(item.into() + 1);
        }
    }
}

impl FromIterator<u8> for Digest {
    fn from_iter<I: IntoIterator<Item = u8>>(items: I) -> Self {
        let mut digest = Digest(3);
        digest.extend(items);
        digest
    }
}

pub fn case(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let whole: Digest = bytes.into_iter().rev().collect();
    let some: Option<Digest> = bytes.iter().map(|b| b.checked_add(9)).collect();
    let (odd, even): (Digest, Digest) = bytes.into_iter().partition(|b| b % 2 == 1);
    let (low, high): (Digest, Digest) = bytes.iter().map(|&b| (b & 15, b > 127)).unzip();
    [whole, some.unwrap_or_default(), odd, even, low, high]
        .iter()
        .fold(0, |h, d| h.rotate_left(11) ^ d.0)
}
