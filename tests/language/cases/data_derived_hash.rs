//! A derived `Hash` feeds a user's `Hasher`, and a derived `Clone` calls a user's `clone`.

use core::hash::{Hash, Hasher};

struct Fnv(u64);

impl Hasher for Fnv {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ byte as u64).wrapping_mul(0x100_0000_01b3);
        }
    }
}

#[derive(Hash, Debug)]
struct Generation(u16);

impl Clone for Generation {
    fn clone(&self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

#[derive(Hash, Clone, Debug)]
struct Key<T> {
    id: T,
    age: (Generation, bool),
}

pub fn case(x: u64) -> u64 {
    let key = Key {
        id: x as u32,
        age: (Generation((x >> 32) as u16), x & 1 == 0),
    };
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    key.clone().clone().hash(&mut hasher);
    hasher.write_u8(3);
    hasher.finish()
}
