//! String slices: bytes, characters, comparison and parsing by hand.

const WORDS: [&str; 5] = ["zero", "é1", "-42", "  pad ", "ff"];

pub fn case(x: u64) -> u64 {
    let word = WORDS[(x % 5) as usize];
    let kind = match word {
        "zero" => 1,
        "ff" | "-42" => 2,
        _ => 3,
    };
    let digits = word
        .chars()
        .filter_map(|c| c.to_digit(16))
        .fold(0, |n, d| n * 16 + d);
    let bytes: u64 = word.bytes().rev().map(u64::from).sum();
    let shape = word.len() * 16 + word.chars().count();
    let before = word < WORDS[(x >> 3) as usize % 5];
    let letter = (x as u8).to_ascii_uppercase().is_ascii_hexdigit();
    let dash = word.as_bytes().starts_with(b"-");
    kind | (digits as u64) << 4
        | bytes << 20
        | (shape as u64) << 32
        | (before as u64) << 40
        | (letter as u64) << 41
        | (dash as u64) << 42
}
