//! Unicode's classes of characters. rustc compiles this file too, for its test.

/// Whether `c` lies in one of a table's ranges. The table is the sorted codes at which membership changes,
/// each as five hexadecimal digits and a space.
pub fn listed(table: &[u8], c: char) -> bool {
    let code = |entry: &[u8; 6]| -> u32 {
        entry[..5].iter().fold(0u32, |code: u32, &digit: &u8| {
            code << 4u32 | (digit & 0xf).wrapping_add((digit >> 6u32).wrapping_mul(9)) as u32
        })
    };
    table
        .as_chunks::<6>()
        .0
        .partition_point(|entry: &[u8; 6]| code(entry) <= c as u32)
        & 1
        == 1
}
