//! SipHash, from Aumasson and Bernstein's paper.

use super::Hasher;

/// SipHash-`C`-`D`, which has `C` rounds for each word of the message and `D` at its end.
#[derive(Clone)]
struct Sip<const C: usize, const D: usize> {
    v: [u64; 4],
    /// The bytes since the last whole word.
    partial: u64,
    length: u64,
}

impl<const C: usize, const D: usize> Sip<C, D> {
    fn new(k0: u64, k1: u64) -> Self {
        let [a, b, c, d] =
            [*b"somepseu", *b"dorandom", *b"lygenera", *b"tedbytes"].map(u64::from_be_bytes);
        Sip {
            v: [a ^ k0, b ^ k1, c ^ k0, d ^ k1],
            partial: 0,
            length: 0,
        }
    }

    /// A round is the same step twice, with two words changing places.
    fn rounds(&mut self, count: usize) {
        let half = |[a, b, c, d]: [u64; 4], s: u32, t: u32| {
            let (a, c) = (a + b, c + d);
            [
                c,
                b.rotate_left(s) ^ a,
                a.rotate_left(32),
                d.rotate_left(t) ^ c,
            ]
        };
        for _ in 0..count {
            self.v = half(half(self.v, 13, 16), 17, 21);
        }
    }

    fn absorb(&mut self, word: u64) {
        self.v[3] ^= word;
        self.rounds(C);
        self.v[0] ^= word;
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.partial |= (byte as u64) << (self.length % 8 * 8);
            self.length += 1;
            if self.length % 8 == 0 {
                self.absorb(self.partial);
                self.partial = 0;
            }
        }
    }

    fn finish(mut self) -> u64 {
        self.absorb(self.length << 56 | self.partial);
        self.v[2] ^= 0xff;
        self.rounds(D);
        self.v[0] ^ self.v[1] ^ self.v[2] ^ self.v[3]
    }
}

#[derive(Clone)]
pub struct DefaultHasher(Sip<1, 3>);

#[derive(Clone)]
pub struct SipHasher(Sip<2, 4>);

impl DefaultHasher {
    pub fn new() -> Self {
        DefaultHasher(Sip::new(0, 0))
    }
}

impl SipHasher {
    pub fn new() -> Self {
        SipHasher::new_with_keys(0, 0)
    }
    pub fn new_with_keys(k0: u64, k1: u64) -> Self {
        SipHasher(Sip::new(k0, k1))
    }
}

#[each(T in [DefaultHasher, SipHasher])]
impl Default for T {
    fn default() -> T {
        T::new()
    }
}

#[each(T in [DefaultHasher, SipHasher])]
impl Hasher for T {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes)
    }
    fn finish(&self) -> u64 {
        self.0.clone().finish()
    }
}
