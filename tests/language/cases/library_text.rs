//! Text gives its bytes and characters, and can be cut, searched, compared and parsed.

const WORDS: [&str; 8] = [
    "",
    " -128 ",
    "+77",
    "128",
    "größe=€5",
    "\t😀x\u{2003}",
    "-",
    "Key=1=2",
];

pub fn case(x: u64) -> u64 {
    let (word, other) = (WORDS[x as usize % 8], WORDS[x as usize / 8 % 8]);
    let at = x as usize / 64 % 9;
    let mut buffer = [0; 4];
    let encoded = word
        .chars()
        .nth_back(at % 3)
        .unwrap_or('ß')
        .encode_utf8(&mut buffer)
        .len();
    let values = [
        word.char_indices()
            .fold(0, |h: u64, (i, c)| h.wrapping_mul(31) ^ u64::from(c) << i),
        word.bytes().rev().nth(at).map_or(0, u64::from),
        word.trim()
            .parse::<i8>()
            .map_or_else(|e| 300 + *e.kind() as u64, |v| v as u64),
        u32::from_str_radix(other, 16).map_or(1, u64::from),
        word.get(1..at).map_or(99, str::len) as u64,
        word.find('=').unwrap_or(50) as u64,
        word.rfind(|c: char| c.is_ascii_digit()).unwrap_or(51) as u64,
        word.split_once("=").map_or(52, |(_, value)| value.len()) as u64,
        word.contains(other).into(),
        word.cmp(other) as u64,
        word.eq_ignore_ascii_case("KEY=1=2").into(),
        matches!(word, "128" | "-").into(),
        u64::from(u32::from_le_bytes(buffer)) + encoded as u64,
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
