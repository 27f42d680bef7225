//! Kernels that call `nalgebra`.

use kernel_crates::unit;
use nalgebra::{Matrix3, Point3, Quaternion, UnitQuaternion, Vector3};

fn vector(x: u64) -> u64 {
    let v = Vector3::new(unit(x), 1.0, 2.0);
    (v.dot(&v) + v.cross(&Vector3::x()).norm() + (v + v * 2.0)[0]).to_bits() as u64
}

fn product(x: u64) -> u64 {
    let m = Matrix3::new(unit(x), 1.0, 0.0, 2.0, 3.0, 1.0, 0.5, 0.0, 4.0);
    (m * m.transpose() * Vector3::new(1.0, 2.0, 3.0))
        .x
        .to_bits() as u64
}

fn inverse(x: u64) -> u64 {
    let m = Matrix3::new(unit(x) + 2.0, 1.0, 0.0, 2.0, 3.0, 1.0, 0.5, 0.0, 4.0);
    (m.try_inverse().unwrap()[(0, 1)] + m.determinant()).to_bits() as u64
}

fn rotation(x: u64) -> u64 {
    let q = UnitQuaternion::from_quaternion(Quaternion::new(1.0, unit(x), 0.5, 0.0));
    (q * Point3::new(1.0, 2.0, 3.0)).y.to_bits() as u64
}

kernel_crates::agree!(vector, product, inverse, rotation);
