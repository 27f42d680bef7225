//! Patterns of text and bytes, and `if let` match guards.
#![allow(unused)]
fn kind(s: &str) -> u64 {
    match s {
        "a" => 1,
        "bc" | "d" => 2,
        _ if s.is_empty() => 3,
        _ => 4,
    }
}
fn b(s: &[u8]) -> u64 {
    match s {
        b"ab" => 1,
        [b'a'..=b'z', .., l] => *l as u64,
        _ => 0,
    }
}
pub fn case(x: u64) -> u64 {
    let all = ["a", "bc", "", "héllo"];
    let s = all[x as usize % 4];
    let t = 'x: {
        if let Some(c) = s.chars().nth(1)
            && c.is_ascii()
        {
            break 'x c as u64;
        }
        9
    };
    let g = match Some(x) {
        Some(v) if let Some(w) = v.checked_sub(5) => w,
        _ => 0,
    };
    kind(s)
        ^ b(s.as_bytes()) << 3
        ^ t << 9
        ^ g << 12
        ^ concat!("a", 1).len() as u64
        ^ stringify!(a + b).len() as u64
        ^ x << 20
}
