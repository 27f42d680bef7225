//! Softened gravity between all pairs of bodies, one thread for each body.

use bytemuck::{Pod, Zeroable};
use kernel_rt::prelude::*;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl Vec3 {
    fn new(x: f32, y: f32, z: f32) -> Vec3 {
        Vec3 { x, y, z }
    }

    fn dot(self, other: Vec3) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

impl Add for Vec3 {
    type Output = Vec3;
    fn add(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Vec3;
    fn mul(self, scale: f32) -> Vec3 {
        Vec3::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Body {
    position: Vec3,
    mass: f32,
}

impl Body {
    /// `softening` is a squared length.
    fn pull_at(&self, point: Vec3, softening: f32) -> Vec3 {
        let offset = self.position - point;
        let squared = offset.dot(offset) + softening;
        offset * (self.mass / (squared * squared.sqrt()))
    }
}

#[kernel(always_inline, fma)]
pub fn nbody(softening: f32, bodies: &[Body], acceleration: &mut Vec3) {
    let here = bodies[index()].position;
    *acceleration = bodies
        .iter()
        .map(|body| body.pull_at(here, softening))
        .fold(Vec3::default(), Vec3::add);
}
