//! Levenshtein distance with two rows, and union-find with path halving.

fn distance<T: PartialEq, const N: usize>(a: &[T], b: &[T; N]) -> usize {
    let mut row: [_; N] = core::array::from_fn(|j| j + 1);
    for (i, p) in a.iter().enumerate() {
        let (mut diagonal, mut left) = (i, i + 1);
        for (cell, q) in row.iter_mut().zip(b) {
            left = (diagonal + usize::from(p != q)).min(left.min(*cell) + 1);
            diagonal = core::mem::replace(cell, left);
        }
    }
    row.last().copied().unwrap_or(a.len())
}

fn root(parent: &mut [usize], mut i: usize) -> usize {
    while parent[i] != i {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    i
}

pub fn case(x: u64) -> u64 {
    let word = x.to_le_bytes().map(|b| b"acgt"[b as usize % 4]);
    let mut parent = [0, 1, 2, 3, 4, 5, 6, 7];
    for byte in x.to_le_bytes().map(usize::from) {
        parent[root(&mut parent, byte & 7)] = root(&mut parent, byte >> 3 & 7);
    }
    let h = distance(&word[..(x % 9) as usize], b"gattaca") * 8 + distance(&word, &[]);
    (0..8).fold(h, |h, i| h << 3 | root(&mut parent, i)) as u64
}
