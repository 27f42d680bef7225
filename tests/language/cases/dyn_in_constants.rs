//! Constants and statics hold function pointers and trait objects, also in enums and type-erased.

trait Step: Sync {
    fn run(&self, x: u64) -> u64;
}
struct Add(u64);
impl Step for Add {
    fn run(&self, x: u64) -> u64 {
        x.wrapping_add(self.0)
    }
}
impl<const N: usize> Step for [&dyn Step; N] {
    fn run(&self, x: u64) -> u64 {
        self.iter().fold(x, |x, step| step.run(x).rotate_left(1))
    }
}
#[derive(Clone, Copy)]
enum Action {
    Call(fn(u64) -> u64),
    Mask(u32, u32),
}

const fn action(wide: bool) -> Action {
    match wide {
        true => Action::Call(u64::reverse_bits),
        false => Action::Mask(0xf0f0, 7),
    }
}
fn again(x: u64) -> u64 {
    (x > 9).then(|| TABLE[x as usize % 2](x % 8)).unwrap_or(x)
}

const ACTIONS: [Action; 2] = [action(true), action(false)];
const INNER: &dyn Step = &[&Add(1) as &dyn Step, &Add(1 << 40)];
const SIZE: usize = size_of_val(INNER);
static STEPS: [&dyn Step; 2] = [&[INNER, &Add(5), INNER], INNER];
static TABLE: [fn(u64) -> u64; 2] = [again, |x| x ^ 0x30];
// SAFETY: a reference is passed as a pointer is, and the one call passes that of a `u64`.
const ERASED: fn(*const ()) -> u64 = unsafe { std::mem::transmute(u64::clone as fn(&u64) -> u64) };

pub fn case(x: u64) -> u64 {
    let y = match ACTIONS[x as usize % 2] {
        Action::Call(f) => f(x),
        Action::Mask(and, xor) => x & u64::from(and) ^ u64::from(xor),
    };
    let promoted: &'static [fn(u64) -> u64] = &[|x| x >> 1, again];
    let erased = ERASED((&raw const x).cast());
    STEPS[x as usize / 2 % 2].run(y) ^ promoted[x as usize / 4 % 2](x) ^ erased ^ SIZE as u64
}
