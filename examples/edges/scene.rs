//! A small ray tracer: shiny spheres on a chequered floor.

use std::ops::{Add, Mul, Sub};

use kernel_rt::prelude::*;

#[derive(Clone, Copy)]
struct Vec3(f32, f32, f32);

impl Add for Vec3 {
    type Output = Vec3;
    fn add(self, other: Vec3) -> Vec3 {
        Vec3(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;
    fn sub(self, other: Vec3) -> Vec3 {
        self + other * -1.0
    }
}

impl Mul<f32> for Vec3 {
    type Output = Vec3;
    fn mul(self, scale: f32) -> Vec3 {
        Vec3(self.0 * scale, self.1 * scale, self.2 * scale)
    }
}

impl Vec3 {
    fn dot(self, other: Vec3) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn unit(self) -> Vec3 {
        self * self.dot(self).rsqrt()
    }
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

/// It rests on the floor, so the height of its centre is its radius.
struct Sphere {
    centre: Vec3,
    colour: Vec3,
}

struct Hit {
    distance: f32,
    normal: Vec3,
    colour: Vec3,
    shine: f32,
}

const SKY: Vec3 = Vec3(0.04, 0.06, 0.12);
const SUN: Vec3 = Vec3(-0.48, 0.8, -0.36);
const SPHERES: [Sphere; 4] = [
    Sphere {
        centre: Vec3(0.0, 1.2, 6.0),
        colour: Vec3(1.0, 0.3, 0.2),
    },
    Sphere {
        centre: Vec3(-2.3, 0.8, 5.0),
        colour: Vec3(0.2, 1.0, 0.4),
    },
    Sphere {
        centre: Vec3(2.2, 0.7, 4.8),
        colour: Vec3(1.0, 0.8, 0.1),
    },
    Sphere {
        centre: Vec3(0.8, 0.35, 3.7),
        colour: Vec3(0.9, 0.4, 1.0),
    },
];

impl Ray {
    fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn hit_floor(&self) -> Option<Hit> {
        let distance = -self.origin.1 / self.direction.1;
        let Vec3(x, _, z) = self.at(distance);
        let is_light = (x.floor() + z.floor()) as i32 % 2 == 0;
        let colour = Vec3(0.3, 0.65, 1.0) * if is_light { 0.9 } else { 0.3 };
        let fade = (1.25 - distance / 14.0).clamp(0.0, 1.0);
        (self.direction.1 < 0.0).then(|| Hit {
            distance,
            normal: Vec3(0.0, 1.0, 0.0),
            colour: SKY + (colour - SKY) * fade,
            shine: 0.0,
        })
    }

    fn hit_sphere(&self, &Sphere { centre, colour }: &Sphere) -> Option<Hit> {
        let offset = centre - self.origin;
        let along = offset.dot(self.direction);
        // The root is NaN for a miss, which fails the test below.
        let distance = along - (along * along - offset.dot(offset) + centre.1 * centre.1).sqrt();
        (distance > 1e-3).then(|| Hit {
            distance,
            normal: (self.at(distance) - centre).unit(),
            colour,
            shine: 0.35,
        })
    }

    fn nearest_hit(&self) -> Option<Hit> {
        let mut nearest = self.hit_floor();
        for hit in SPHERES.iter().filter_map(|sphere| self.hit_sphere(sphere)) {
            if nearest
                .as_ref()
                .is_none_or(|other| hit.distance < other.distance)
            {
                nearest = Some(hit);
            }
        }
        nearest
    }

    fn colour(mut self) -> Vec3 {
        let (mut colour, mut weight) = (Vec3(0.0, 0.0, 0.0), 1.0);
        for _ in 0..3 {
            let Some(hit) = self.nearest_hit() else { break };
            let to_sun = Ray {
                origin: self.at(hit.distance),
                direction: SUN,
            };
            let shadowed = SPHERES
                .iter()
                .any(|sphere| to_sun.hit_sphere(sphere).is_some());
            let light = 0.45
                + if shadowed {
                    0.0
                } else {
                    0.65 * hit.normal.dot(SUN).max(0.0)
                };
            colour = colour + hit.colour * (weight * light * (1.0 - hit.shine));
            weight *= hit.shine;
            if weight == 0.0 {
                break;
            }
            self = Ray {
                origin: to_sun.origin,
                direction: self.direction - hit.normal * (2.0 * self.direction.dot(hit.normal)),
            };
        }
        colour + SKY * weight
    }
}

#[kernel(always_inline)]
pub fn render(pixel: &mut [u8; 4]) {
    let (here, size) = (global_idx(), global_dim());
    let right = (here.x as f32 - 0.5 * size.x as f32) / size.y as f32;
    let up = 0.3 - here.y as f32 / size.y as f32;
    let Vec3(red, green, blue) = Ray {
        origin: Vec3(0.0, 1.8, 0.0),
        direction: Vec3(right, up, 1.15).unit(),
    }
    .colour();
    *pixel = [red, green, blue, 1.0].map(|channel| (255.0 * channel) as u8);
}
