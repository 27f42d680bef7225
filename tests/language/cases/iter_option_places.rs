//! `Option` and `Result` methods that work in place or change nesting.

pub fn case(x: u64) -> u64 {
    let mut slot = (x & 1 == 1).then_some(x as u8);
    let mut other = None;
    *other.get_or_insert_with(|| 3) += x as u8 & 31;
    let taken = slot.take_if(|v| *v > 100);
    let one = slot.xor(taken).zip(other);
    let (left, right) = one.unzip();
    let nested: Option<Result<u8, u8>> = right.map(|r| if r % 2 == 0 { Ok(r) } else { Err(r) });
    let flat = nested
        .transpose()
        .inspect_err(|&e| *other.insert(e) ^= 1)
        .ok()
        .flatten();
    let facts = left.is_none_or(|l| l > 9) as u64
        | (nested.is_some_and(|n| n.is_ok_and(|v| v > 8)) as u64) << 1;
    let length = slot.as_slice().len() as u64;
    for value in slot.iter_mut().chain(other.as_mut()) {
        *value = value.reverse_bits();
    }
    [slot, other, taken, flat]
        .iter()
        .fold(facts | length << 2, |h, v| {
            h << 9 | v.as_ref().copied().map_or(256, Into::into)
        })
}
