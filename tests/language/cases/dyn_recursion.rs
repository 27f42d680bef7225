//! Trait objects form a tree as deep as the input says, and function pointers a state machine.

trait Expr {
    fn value(&self) -> u64;
}
struct Sum<'a>(&'a dyn Expr, &'a dyn Expr);
struct Not<'a>(&'a dyn Expr);

impl Expr for u64 {
    fn value(&self) -> u64 {
        *self
    }
}
impl Expr for Sum<'_> {
    fn value(&self) -> u64 {
        self.0.value().rotate_left(3).wrapping_add(self.1.value())
    }
}
impl Expr for Not<'_> {
    fn value(&self) -> u64 {
        !self.0.value()
    }
}

fn grow(tree: &dyn Expr, bits: u64) -> u64 {
    let (sum, not) = (Sum(&bits, tree), Not(tree));
    let negated = Some(&not).filter(|_| bits % 3 == 0).map(|not| not as _);
    match bits {
        0 => tree.value(),
        _ => grow(negated.unwrap_or(&sum as &dyn Expr), bits >> 4),
    }
}

struct State(fn(u64) -> (State, u64));

fn even(x: u64) -> (State, u64) {
    (State(if x & 1 == 0 { even } else { odd }), 1)
}
fn odd(x: u64) -> (State, u64) {
    (State([odd, |_| (State(even), 3)][x as usize & 1]), 2)
}

pub fn case(x: u64) -> u64 {
    let step = |(state, hash): (State, u64), bit| {
        let (next, output) = state.0(x >> bit);
        (next, hash << 2 | output)
    };
    (0..12u32).fold((State(even), 0), step).1 ^ grow(&x, x)
}
