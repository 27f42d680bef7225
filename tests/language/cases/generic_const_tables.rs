//! `const fn` with mutable references, loops, enums and floats builds tables and lengths.

#[derive(Clone, Copy)]
enum Kind {
    Prime,
    Multiple(u8),
}

const fn strike<const N: usize>(table: &mut [Kind; N], step: usize) {
    let mut i = step * 2;
    while i < N {
        if let Kind::Prime = table[i] {
            table[i] = Kind::Multiple(step as u8);
        }
        i += step;
    }
}

const SIEVE: &[Kind] = &{
    let mut table = [Kind::Prime; "sixty-four".len() * 6 + 4];
    let mut step = 2;
    while step < table.len() {
        strike(&mut table, step);
        step += 1;
    }
    table
};

const fn root(x: f64, steps: u8) -> f64 {
    match steps.checked_sub(1) {
        Some(fewer) => {
            let guess = root(x, fewer);
            (guess + x / guess) / 2.
        }
        None => x,
    }
}

pub fn case(x: u64) -> u64 {
    let pad = [3u8; SIEVE.len() / root(17.0, 9) as usize];
    let factor = match SIEVE[x as usize % SIEVE.len()] {
        Kind::Prime => x % 64,
        Kind::Multiple(by) => 100 + by as u64,
    };
    factor << 8 ^ const { root(2.0, 4).to_bits() } ^ pad.len() as u64
}
