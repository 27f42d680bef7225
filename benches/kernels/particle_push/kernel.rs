//! Accelerates each particle by a field that is interpolated bilinearly from a grid, and moves it within that grid.

use bytemuck::{Pod, Zeroable};
use kernel_rt::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
}

fn lerp(from: [f32; 2], to: [f32; 2], t: f32) -> [f32; 2] {
    [0, 1].map(|axis| from[axis] + t * (to[axis] - from[axis]))
}

#[kernel(always_inline, fma)]
pub fn particle_push(
    width: usize,
    height: usize,
    dt: f32,
    field: &[[f32; 2]],
    particle: &mut Particle,
) {
    let [x, y] = particle.position;
    let (i, j) = ((x as usize).min(width - 2), (y as usize).min(height - 2));
    let along_row = |j: usize| lerp(field[j * width + i], field[j * width + i + 1], x - i as f32);
    let force = lerp(along_row(j), along_row(j + 1), y - j as f32);
    for (axis, len) in [width, height].into_iter().enumerate() {
        particle.velocity[axis] += dt * force[axis];
        let moved = particle.position[axis] + dt * particle.velocity[axis];
        particle.position[axis] = moved.clamp(0.0, (len - 1) as f32);
    }
}
