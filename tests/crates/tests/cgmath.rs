//! Kernels that call `cgmath`.

use cgmath::prelude::*;
use cgmath::{Matrix4, Point3, Quaternion, vec3};
use kernel_crates::unit;

fn transforms(x: u64) -> u64 {
    let axis = vec3(unit(x), 1.0, 0.5).normalize();
    let turn = Quaternion::from_sv(0.5, axis).normalize();
    let matrix = Matrix4::from_translation(axis.cross(vec3(0.0, 0.0, 1.0))) * Matrix4::from(turn);
    let point = matrix
        .invert()
        .unwrap()
        .transform_point(Point3::new(1.0, 2.0, 3.0));
    u64::from(point.distance(Point3::origin()).to_bits())
}

kernel_crates::agree!(transforms);
