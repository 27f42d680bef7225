//! Arrays, `Option` and `Result` pass `clone_from` on to what they hold, and tuples do not.

struct Counted(u64);

impl Clone for Counted {
    fn clone(&self) -> Self {
        Counted(self.0 + 1)
    }
    fn clone_from(&mut self, source: &Self) {
        self.0 = self.0 * 3 + source.0;
    }
}

pub fn case(x: u64) -> u64 {
    let make = |shift: u32| Counted(x >> shift & 15);
    let either = |shift: u32| {
        if x >> shift & 1 == 0 {
            Ok(make(shift))
        } else {
            Err(make(0))
        }
    };
    let (mut array, mut option, mut result) = ([make(0), make(1)], either(2).ok(), either(3));
    let mut tuple = (make(4),);
    array.clone_from(&[make(5), make(6)]);
    option.clone_from(&either(7).ok());
    result.clone_from(&either(8));
    tuple.clone_from(&(make(9),));
    let ([a, b], Ok(c) | Err(c)) = (array, result);
    a.0 << 32 | b.0 << 24 | c.0 << 16 | tuple.0.0 << 8 | option.map_or(99, |d| d.0)
}
