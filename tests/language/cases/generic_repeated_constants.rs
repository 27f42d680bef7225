//! A constant that repeats an element has it at every index, whatever its size and their number.

const fn marked<const N: usize>() -> [[u8; 3]; N] {
    let mut all = [[1, 2, 3]; N];
    all[N / 2][1] = 9;
    all
}

static TRIPLES: [[u8; 3]; 1_001] = marked();
static SINGLE: [[u64; 40]; 1] = [[6; 40]; 1];
const NAMES: [(Option<&str>, u16); 67] = [(Some("seven"), 700); 67];

pub fn case(x: u64) -> u64 {
    let at = x as usize;
    let triples = TRIPLES.as_flattened().iter().skip(at % 7).step_by(5);
    let (name, number) = NAMES[66 - at % 67];
    let letter = name.map_or(0, |name| name.as_bytes()[at % 5]);
    let start = SINGLE[0][at % 40] + u64::from(number) + u64::from(letter);
    triples.fold(start, |sum, &byte| sum.wrapping_mul(3) ^ u64::from(byte))
}
