//! `TryFrom` between integers, characters, slices and arrays.

pub fn case(x: u64) -> u64 {
    let small: Result<i8, _> = (x as i16 >> 3).try_into();
    let index = usize::try_from(x as i32).unwrap_or(5);
    let wide = i128::from(x as i64) * 3;
    let back = i64::try_from(wide).ok().map(i64::unsigned_abs);
    let letter =
        char::try_from(x as u32 & 0x1f_ffff).map_or(1, |c| c.len_utf8() as u32 + u32::from(c));
    let bytes = x.to_be_bytes();
    let middle = u32::from_le_bytes(bytes[2..6].try_into().unwrap());
    let exact = <&[u8; 3]>::try_from(&bytes[..(x % 5) as usize]).is_ok();
    let float = f64::from(middle) + f64::from(exact);
    small.unwrap_or_default() as u64
        ^ (index as u64) << 8
        ^ back.unwrap_or(9)
        ^ (letter as u64) << 40
        ^ float.to_bits()
}
