//! Kernels that call `glam`.

use glam::{DVec3, IVec2, Mat3, Mat4, Quat, Vec3, Vec3A, Vec4};
use kernel_crates::unit;

fn vec3(x: u64) -> u64 {
    let v = Vec3::new(1.0, unit(x), 2.0).cross(Vec3::X).normalize();
    (v.dot(Vec3::ONE) + v.lerp(Vec3::Y, 0.25).length()).to_bits() as u64
}

fn mat3_and_others(x: u64) -> u64 {
    let v = Mat3::from_diagonal(Vec3::new(2.0, unit(x) + 1.0, 4.0)).inverse() * Vec3::ONE;
    let cell = IVec2::new(x as i16 as i32, 3).abs().max_element();
    v.y.to_bits() as u64 ^ DVec3::splat(unit(x) as f64).length().to_bits() ^ cell as u64
}

fn vec4(x: u64) -> u64 {
    let v = Vec4::new(unit(x), 1.0, 2.0, 3.0) * 2.0 + Vec4::ONE;
    (v.dot(v) + v.x + Vec3A::new(unit(x), 1.0, 0.0).length()).to_bits() as u64
}

fn mat4_and_quat(x: u64) -> u64 {
    let q = Quat::from_xyzw(unit(x), 0.5, 0.25, 1.0).normalize();
    let m = Mat4::from_rotation_translation(q, Vec3::Z).inverse();
    (m.transform_point3(Vec3::ONE).x + (q * Vec3::X).y).to_bits() as u64
}

kernel_crates::agree!(vec3, mat3_and_others, vec4, mat4_and_quat);

#[kernel_rt::kernel]
fn product(m: [f32; 16], v: &mut [f32; 4]) {
    let m = Mat4::from_cols_array(&m);
    let across = Vec3A::from_slice(v).cross(Vec3A::from_vec4(m.x_axis));
    *v = (m * m * across.normalize().extend(1.0)).to_array();
}

#[test]
fn vectors_become_plain_floats() {
    let ptx = product::image().versions()[0].ptx();
    assert!(ptx.matches("mul.rn.f32").count() >= 64, "{ptx}");
    for text in [".local", "call", "prmt", "or.b", "and.b", "shr."] {
        assert!(!ptx.contains(text), "`{text}` is in {ptx}");
    }
}
