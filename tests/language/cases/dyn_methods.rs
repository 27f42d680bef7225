//! A trait object calls required, provided, inherited and inherent methods, also after an upcast.

trait Named<T> {
    fn name(&self, key: T) -> u64;
}
trait Shape: Named<u8> + Named<u16> {
    fn grow(&mut self, by: u64);
    fn sides(&self) -> u64 {
        4
    }
    fn sized_only(self) -> u64
    where
        Self: Sized,
    {
        self.sides() + 100
    }
}
impl dyn Shape + '_ {
    fn twice(&self) -> u64 {
        2 * self.sides()
    }
}
impl<T: Into<u64>, S: Copy + Into<u64>> Named<T> for S {
    fn name(&self, key: T) -> u64 {
        (*self).into() ^ key.into() << size_of::<T>()
    }
}
impl Shape for u64 {
    fn grow(&mut self, by: u64) {
        *self = self.wrapping_add(by);
    }
}
impl Shape for u8 {
    fn grow(&mut self, by: u64) {
        *self ^= by as u8;
    }
    fn sides(&self) -> u64 {
        u64::from(*self)
    }
}

pub fn case(x: u64) -> u64 {
    let (mut wide, mut narrow) = (x, x as u8);
    let shapes: [&mut dyn Shape; 2] = [&mut wide, &mut narrow];
    let shape = &mut *shapes[x as usize % 2];
    shape.grow(x >> 3);
    let named: &dyn Named<u16> = shape;
    let sum = named.name(9) ^ Named::<u8>::name(shape, 3) << 8 ^ shape.twice() << 20;
    sum ^ wide.rotate_left(7) ^ narrow.sized_only()
}
