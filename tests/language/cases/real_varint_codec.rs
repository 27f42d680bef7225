//! Variable-length integers written and read through slices that advance.

fn put(out: &mut &mut [u8], mut value: u64) -> Option<()> {
    loop {
        let (byte, rest) = core::mem::take(out).split_first_mut()?;
        *out = rest;
        *byte = value as u8 & 0x7f;
        value >>= 7;
        if value == 0 {
            return Some(());
        }
        *byte |= 0x80;
    }
}

fn get(input: &mut &[u8]) -> Option<u64> {
    let end = input.iter().position(|b| b >> 7 == 0)?;
    let number;
    (number, *input) = input.split_at_checked(end + 1)?;
    Some(number.iter().rfold(0, |n, b| n << 7 | u64::from(b & 0x7f)))
}

pub fn case(x: u64) -> u64 {
    let mut buffer = [0xff; 14];
    let mut out = buffer.as_mut_slice();
    let zigzag = (x << 1) ^ (x as i64 >> 63) as u64;
    let written = [zigzag, x >> 20, 300]
        .into_iter()
        .take_while(|&v| put(&mut out, v).is_some())
        .count();
    let mut input = &buffer[..];
    core::iter::from_fn(|| get(&mut input)).fold(written as u64, |h, v| h.rotate_left(11) ^ v)
}
