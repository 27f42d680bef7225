//! A match guard runs once for each alternative of an or-pattern that matches.

pub fn case(x: u64) -> u64 {
    let pair = ((x & 3) as u8, (x >> 2 & 3) as u8);
    let mut tries = 0u64;
    let first = match pair {
        (a, _) | (_, a)
            if {
                tries = tries * 5 + a as u64 + 1;
                a == 2
            } =>
        {
            10
        }
        (a @ (0 | 1), b @ (1 | 3)) | (b @ 3, a) => 20 + a * 4 + b,
        (..) => 1,
    };
    let either: Result<u8, u8> = if x & 16 == 0 { Ok(pair.0) } else { Err(pair.1) };
    let (Ok(n) | Err(n)) = either;
    let whole @ [head, .., _] = [n, first, 3];
    let mut count = 0;
    match (1, 2) {
        (1 | _, 2 | _)
            if {
                count += 1;
                count == n
            } =>
        {
            count += 10
        }
        _ => {}
    }
    tries << 32 | (whole[1] as u64) << 16 | (head as u64) << 8 | count as u64
}
