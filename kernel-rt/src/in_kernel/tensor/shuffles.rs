//! Matrix operations made of warp shuffles, for a GPU that cannot use PTX's instructions for them.
//! A whole warp must call each function.

use super::element::Half;
use crate::in_kernel::warp;

/// Does what `software::distribute` describes.
pub(super) fn distribute(line: [u32; 4], transpose: bool) -> [u32; 4] {
    let (group, member) = (warp::lane() / 4, warp::lane() % 4);
    let word_of = |lane: usize, word: usize| {
        let [a, b, c, d] = warp::shuffle(line, lane);
        let (even, odd) = if word < 2 { (a, b) } else { (c, d) };
        if word.is_multiple_of(2) { even } else { odd }
    };
    let half_of = |lane: usize| word_of(lane, group / 2) >> (group % 2 * 16) & 0xffff;
    core::array::from_fn(|tile| match transpose {
        true => half_of(8 * tile + 2 * member) | half_of(8 * tile + 2 * member + 1) << 16,
        false => word_of(8 * tile + group, member),
    })
}

/// Adds the product of `a` and `b` to this lane's sums, in the same order as `software::add_product`.
pub(super) fn add_product<T: Half>(mut sums: [f32; 8], a: [u32; 4], b: [u32; 4]) -> [f32; 8] {
    let (group, member) = (warp::lane() / 4, warp::lane() % 4);
    for (at, sum) in sums.iter_mut().enumerate() {
        for k in 0..16usize {
            // Element `k` of a line is in one of the four lanes that hold that line of its tile.
            let fetch = |word: u32, line: usize| {
                let pair = warp::shuffle(word, 4 * line + k % 8 / 2);
                T::__from_bits((pair >> (k % 2 * 16)) as u16).__widen()
            };
            let left = fetch(a[k / 8 * 2 + at / 2 % 2], group);
            *sum += left * fetch(b[at / 4 * 2 + k / 8], 2 * member + at % 2);
        }
    }
    sums
}
