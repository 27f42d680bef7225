//! Bytes and characters classify and convert as ASCII.

pub fn case(x: u64) -> u64 {
    let mut bytes = x.to_le_bytes();
    let b = bytes[0];
    let c = char::from_u32(x as u32 % 0x200).unwrap_or(char::MAX);
    let classes = [
        b.is_ascii(),
        b.is_ascii_alphanumeric(),
        b.is_ascii_hexdigit(),
        b.is_ascii_punctuation(),
        b.is_ascii_control(),
        b.is_ascii_whitespace(),
        c.is_ascii_alphabetic(),
        c.is_ascii_graphic(),
        c.is_whitespace(),
        c.is_control(),
        c.is_digit(30),
        c.eq_ignore_ascii_case(&'q'),
        u8::try_from(c).is_ok(),
    ];
    bytes[1..].make_ascii_uppercase();
    let digit = char::from_digit(x as u32 % 40, 36).map_or(0, u64::from);
    let start = digit << 8 | bytes.trim_ascii().len() as u64;
    classes
        .iter()
        .fold(start, |h, &class| h << 1 | u64::from(class))
        ^ u64::from_le_bytes(bytes).rotate_left(30)
        ^ u64::from(c.to_ascii_lowercase())
}
