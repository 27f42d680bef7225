//! The spheres, the sky, and how light meets them.

use glam::{Vec3, vec3};
use rand::Rng;

/// How far a ray must go to hit anything, so that it misses the surface that it has just left.
const LEAST_DISTANCE: f32 = 2e-3;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

#[derive(Clone, Copy)]
enum Material {
    Matte(Vec3),
    Chequered,
    Metal { colour: Vec3, roughness: f32 },
    Glass { refractive_index: f32 },
}

struct Sphere {
    centre: Vec3,
    radius: f32,
    material: Material,
}

/// A sphere that rests on the ground.
const fn ball(x: f32, z: f32, radius: f32, material: Material) -> Sphere {
    Sphere {
        centre: vec3(x, radius, z),
        radius,
        material,
    }
}

const fn metal(colour: Vec3, roughness: f32) -> Material {
    Material::Metal { colour, roughness }
}

const GLASS: Material = Material::Glass {
    refractive_index: 1.5,
};

static SPHERES: [Sphere; 8] = [
    Sphere {
        centre: vec3(0.0, -300.0, 0.0),
        radius: 300.0,
        material: Material::Chequered,
    },
    ball(-2.15, -0.3, 1.0, Material::Matte(vec3(0.75, 0.16, 0.1))),
    ball(0.0, 0.0, 1.0, GLASS),
    ball(2.15, -0.3, 1.0, metal(vec3(0.85, 0.85, 0.9), 0.0)),
    ball(-1.1, 1.7, 0.35, metal(vec3(0.9, 0.65, 0.25), 0.25)),
    ball(1.0, 1.9, 0.3, Material::Matte(vec3(0.1, 0.3, 0.7))),
    ball(2.0, 1.6, 0.22, GLASS),
    ball(-1.3, -3.0, 0.6, Material::Matte(vec3(0.2, 0.55, 0.2))),
];

pub struct Hit {
    pub point: Vec3,
    /// Points out of the sphere.
    normal: Vec3,
    material: Material,
}

impl Sphere {
    fn distance(&self, ray: Ray) -> Option<f32> {
        let to_centre = self.centre - ray.origin;
        let nearest = to_centre.dot(ray.direction);
        let miss = (to_centre - nearest * ray.direction).length_squared();
        // If the ray misses, this is NaN and neither distance counts.
        let half_chord = (self.radius * self.radius - miss).sqrt();
        [nearest - half_chord, nearest + half_chord]
            .into_iter()
            .find(|&distance| distance > LEAST_DISTANCE)
    }
}

pub fn nearest_hit(ray: Ray) -> Option<Hit> {
    let hits = SPHERES
        .iter()
        .filter_map(|sphere| Some((sphere.distance(ray)?, sphere)));
    let (distance, sphere) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let point = ray.origin + distance * ray.direction;
    Some(Hit {
        point,
        normal: (point - sphere.centre).normalize(),
        material: sphere.material,
    })
}

/// The light from a direction: a gradient, and a broad sun.
pub fn sky(direction: Vec3) -> Vec3 {
    match direction.dot(vec3(-0.5, 0.8, 0.4).normalize()) > 0.85 {
        true => vec3(3.4, 3.1, 2.6),
        false => vec3(0.75, 0.75, 0.75).lerp(vec3(0.15, 0.3, 0.65), direction.y.max(0.0).sqrt()),
    }
}

fn random_direction(random: &mut impl Rng) -> Vec3 {
    loop {
        let point = Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
        if point.length_squared() < 1.0 {
            return point.normalize_or(Vec3::Y);
        }
    }
}

impl Hit {
    /// The direction in which a ray goes on, and how much of each colour it keeps.
    pub fn scatter(&self, incoming: Vec3, random: &mut impl Rng) -> (Vec3, Vec3) {
        let normal = self.normal;
        let (direction, colour) = match self.material {
            Material::Matte(colour) => (normal + random_direction(random), colour),
            Material::Chequered => {
                let square = self.point.floor().as_ivec3();
                let grey = if (square.x + square.z) % 2 == 0 {
                    0.65
                } else {
                    0.25
                };
                (normal + random_direction(random), Vec3::splat(grey))
            }
            Material::Metal { colour, roughness } => (
                incoming.reflect(normal) + roughness * random_direction(random),
                colour,
            ),
            Material::Glass { refractive_index } => {
                let (normal, ratio) = match incoming.dot(normal) < 0.0 {
                    true => (normal, refractive_index.recip()),
                    false => (-normal, refractive_index),
                };
                // Schlick's approximation of how much is reflected.
                let head_on = (1.0 - ratio) / (1.0 + ratio);
                let grazing = 1.0 + incoming.dot(normal);
                let fifth_power = grazing * (grazing * grazing) * (grazing * grazing);
                let reflectance = head_on * head_on + (1.0 - head_on * head_on) * fifth_power;
                let refracted = incoming.refract(normal, ratio);
                match refracted == Vec3::ZERO || random.random::<f32>() < reflectance {
                    true => (incoming.reflect(normal), Vec3::ONE),
                    false => (refracted, Vec3::ONE),
                }
            }
        };
        (direction.normalize_or(normal), colour)
    }
}
