//! Method lookup skips impls whose bounds fail, and in a generic function sees only the bounds.

struct Wrap<T>(T);
struct Opaque;

trait Special {
    fn rank(&self) -> u64;
}

trait General {
    fn rank(&self) -> u64 {
        1
    }
}

impl<T: Into<u64> + Copy> Special for Wrap<T> {
    fn rank(&self) -> u64 {
        2 + self.0.into() % 13
    }
}

impl<T> General for &Wrap<T> {}

fn blind<T>(value: T) -> u64 {
    (&Wrap(value)).rank()
}

fn sighted<T: Into<u64> + Copy>(value: T) -> u64 {
    (&Wrap(value)).rank()
}

pub fn case(x: u64) -> u64 {
    let direct = (&Wrap(x as u8)).rank() << 4 | (&Wrap(Opaque)).rank();
    direct << 12 | (&Wrap(x as i8)).rank() << 8 | blind(x) << 4 | sighted(x)
}
