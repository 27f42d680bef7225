//! A tokenizer that matches on a state and a byte together.

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Number {
        n: u32,
        neg: bool,
    },
    Word(u8),
}

pub fn case(x: u64) -> u64 {
    use State::*;
    let (mut state, mut h) = (State::default(), 0u64);
    for shift in (0..64).step_by(3) {
        let byte = b"a1 -9Z_0"[(x >> shift) as usize & 7];
        state = match (state, byte) {
            (Idle, b'-') => Number { n: 0, neg: true },
            (Idle, digit @ b'0'..=b'9') => Number {
                neg: false,
                n: (digit - b'0').into(),
            },
            (
                Number {
                    n: n @ ..100_000,
                    neg,
                },
                digit @ b'0'..b':',
            ) => Number {
                n: n * 10 + u32::from(digit & 15),
                neg,
            },
            (Number { n, neg }, _) => {
                h = h.rotate_left(9) ^ if neg { !n } else { n } as u64;
                Idle
            }
            (Word(n), b' ') => {
                h = h.wrapping_add(n as _);
                Idle
            }
            (Word { 0: n }, _) => Word(n + 1),
            (_, other) if other.is_ascii_alphabetic() => Word(1),
            (same, _) => same,
        };
    }
    h ^ (matches!(state, Word(2..) | Number { neg: true, .. }) as u64) << 40
        ^ (state == Idle) as u64
}
