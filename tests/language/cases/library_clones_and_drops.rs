//! The library clones and drops a user's values as often as std does, and in its order.

use core::cell::Cell;

struct Noisy<'a>(u64, &'a Cell<u64>);

impl Clone for Noisy<'_> {
    fn clone(&self) -> Self {
        self.1.set(self.1.get().wrapping_mul(7) ^ self.0);
        Noisy(self.0 + 10, self.1)
    }
}

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1
            .set(self.1.get().wrapping_mul(31).wrapping_add(self.0));
    }
}

pub fn case(x: u64) -> u64 {
    let trace = Cell::new(x);
    let make = || [1, 2, 3, 4].map(|id| Noisy(id, &trace));
    let n = (x % 6) as usize;
    make().into_iter().nth(n);
    make().into_iter().nth_back(n);
    make().into_iter().skip(n).last();
    make().into_iter().max_by_key(|v| (v.0 ^ x) % 3);
    make()
        .into_iter()
        .filter(|v| v.0 != x % 4)
        .zip(make())
        .take(n)
        .count();
    make().iter().cloned().nth(n);
    make()[..n.min(4)].fill(Noisy(5, &trace));
    core::iter::repeat_n(Noisy(6, &trace), n)
        .skip(1)
        .for_each(drop);
    let [a, b, c, d] = make();
    Some(a)
        .filter(|_| n > 2)
        .xor(Some(b).filter(|_| n > 4))
        .or(Some(c))
        .unwrap_or(d);
    trace.get()
}
