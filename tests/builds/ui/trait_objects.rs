use kernel_rt::prelude::*;

trait Shape {
    fn area(&self) -> f32;
}

impl Shape for f32 {
    fn area(&self) -> f32 {
        self * self
    }
}

#[kernel]
fn dynamic(side: f32, out: &mut f32) {
    let shape: &dyn Shape = &side;
    *out = shape.area();
}

fn main() {}
