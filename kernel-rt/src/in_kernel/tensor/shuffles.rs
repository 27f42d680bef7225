//! Loads a matrix with warp shuffles, where a GPU cannot use `ldmatrix`. A whole warp must call it.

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
