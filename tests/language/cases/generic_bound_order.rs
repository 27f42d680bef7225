//! A blanket impl whose bounds lead back to its own trait is ruled out by another of its bounds.

struct Metres(u64);
trait Scalar {}

// The last bound would grow without end, so the first must be tried before it.
trait Norm {
    fn norm(self) -> u64;
}
impl<T: Scalar> Norm for T
where
    (T, T): Norm,
{
    fn norm(self) -> u64 {
        1
    }
}
impl Norm for Metres {
    fn norm(self) -> u64 {
        self.0 / 3
    }
}

// The first bound is a cycle, which decides nothing, and the second fails.
trait Dot {}
trait Length {
    fn length(self) -> u64;
}
impl<T: Length + Scalar> Dot for T {}
impl Dot for Metres {}
impl<T: Dot + Scalar> Length for T {
    fn length(self) -> u64 {
        2
    }
}
impl Length for Metres {
    fn length(self) -> u64 {
        self.0 / 5
    }
}

pub fn case(x: u64) -> u64 {
    Metres(x).norm() ^ Metres(x).length()
}
