//! Kernels that call `euclid`.

use euclid::default::{Box2D, Transform2D};
use euclid::{point2, vec2};
use kernel_crates::unit;

fn boxes(x: u64) -> u64 {
    let transform = Transform2D::scale(2.0, unit(x) + 1.0).then_translate(vec2(0.5, 0.25));
    let moved = transform.outer_transformed_box(&Box2D::new(point2(0.0, 0.0), point2(1.0, 1.0)));
    let overlap = moved.intersection(&Box2D::new(point2(1.0, 1.0), point2(4.0, 1.5)));
    let back = transform.inverse().unwrap().transform_point(moved.center());
    u64::from(
        (overlap.map_or(0.0f32, |overlap| overlap.area()) + back.to_vector().length()).to_bits(),
    )
}

kernel_crates::agree!(boxes);
