//! `dyn Fn`, `dyn FnMut` and `dyn Iterator`, also inside adapters of the same trait.

fn twice(f: &dyn Fn(u64) -> u64, x: u64) -> u64 {
    f(f(x))
}

fn each(items: &mut dyn DoubleEndedIterator<Item = u64>, visit: &mut dyn FnMut(u64)) {
    items.next_back().into_iter().for_each(&mut *visit);
    items.nth(1).into_iter().chain(items).for_each(visit);
}

fn reverse(x: u64) -> u64 {
    x.reverse_bits()
}

pub fn case(x: u64) -> u64 {
    let add = |y: u64| y.wrapping_add(x);
    let pointer: fn(u64) -> u64 = reverse;
    let inner: &dyn Fn(u64) -> u64 = match x % 4 {
        0 => &add,
        1 => &u64::swap_bytes,
        2 => &pointer,
        _ => &|y| y.rotate_left(3),
    };
    let mut hash = twice(&|y| twice(inner, y) ^ y >> 1, x);
    let (mut range, mut bytes) = (0..x % 9, x.to_le_bytes().into_iter().map(u64::from));
    let items: &mut dyn DoubleEndedIterator<Item = u64> =
        if x & 4 == 0 { &mut range } else { &mut bytes };
    hash ^= items.size_hint().0 as u64;
    each(&mut items.map(inner).rev(), &mut |item| {
        hash = hash.rotate_left(5) ^ item
    });
    let rest: &mut dyn Iterator<Item = u64> = &mut (1..x % 7);
    hash ^ rest.step_by(2).zip(3..).map(|(a, b)| a * b).sum::<u64>()
}
