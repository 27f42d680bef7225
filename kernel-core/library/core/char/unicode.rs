//! Looks characters up in Unicode's tables. rustc compiles this file too, for its test.
//!
//! A table is sorted rows of numbers, each written as five hexadecimal digits and a space.

type Number = [u8; 6];

fn value(number: &Number) -> u32 {
    number[..5].iter().fold(0u32, |code: u32, &digit: &u8| {
        code << 4u32 | (digit & 0xf).wrapping_add((digit >> 6u32).wrapping_mul(9)) as u32
    })
}

/// Whether `c` is in a class, given the codes at which membership changes.
pub fn listed(changes: &[u8], c: char) -> bool {
    let changes: &[Number] = changes.as_chunks::<6>().0;
    changes.partition_point(|change: &Number| value(change) <= c as u32) & 1 == 1
}

/// The last row of four numbers that starts with at most `code`.
fn row(table: &[u8], code: u32) -> Option<[u32; 4]> {
    let rows: &[[Number; 4]] = table.as_chunks::<6>().0.as_chunks::<4>().0;
    let after = rows.partition_point(|row: &[Number; 4]| value(&row[0]) <= code);
    Some(rows.get(after.wrapping_sub(1))?.each_ref().map(value))
}

/// The codes that `c` has in another case, padded with zeros.
///
/// A row of `runs` holds a first code, a last code, a step of 1 or 2, and what the first code maps to.
/// The other codes move by the same offset. A row of `several` holds a code and the three that it maps to.
pub fn mapped(runs: &[u8], several: &[u8], c: char) -> [u32; 3] {
    let code = c as u32;
    if let Some([first, last, step, target]) = row(runs, code)
        && code <= last
        && code.wrapping_sub(first) & step.wrapping_sub(1) == 0
    {
        return [target.wrapping_add(code.wrapping_sub(first)), 0, 0];
    }
    match row(several, code) {
        Some([from, to @ ..]) if from == code => to,
        _ => [code, 0, 0],
    }
}
