//! `Option` and `Result` change in place, transpose, flatten and compare.

pub fn case(x: u64) -> u64 {
    let mut a = (x & 1 == 0).then_some(x as u8);
    let mut b = u8::try_from(x >> 4).ok();
    let taken = a.take_if(|v| {
        *v ^= 2;
        *v > 99
    });
    *b.get_or_insert_with(|| 4) |= 1;
    let old = a.replace(b.unwrap_or_default() / 2);
    let nested: Option<Result<u8, i8>> = old.map(|v| v.checked_mul(3).ok_or(v as i8));
    let values = [
        taken.as_slice().len() as u64,
        taken.iter().chain(&old).map(|&v| u64::from(v)).sum(),
        nested
            .transpose()
            .map_or_else(|e| e as u64, |v| v.map_or(1, u64::from)),
        Some(taken).flatten().is_none_or(|v| v > 200).into(),
        a.zip(old).unzip().1.map_or(2, u64::from),
        a.cmp(&old) as u64,
        (taken < old).into(),
        a.max(taken).map_or(3, u64::from),
        nested.is_some_and(|r| r < Ok(50)).into(),
        ((x as u8, a) > (9, b)).into(),
        i8::try_from(x)
            .ok()
            .and_then(|v| usize::try_from(v).ok())
            .map_or(200, |v| v as u64),
        bool::try_from(x as u8 & 3).map_or(2, u64::from),
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
