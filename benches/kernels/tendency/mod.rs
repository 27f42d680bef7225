//! A kernel in ClimaCore's style, in both inlining modes: a long pointwise closure of the state,
//! evaluated at each level of a vertical stencil. `benches/inlining.rs` measures it.

use kernel_rt::Error;
use kernel_rt::prelude::*;

const LEVELS: usize = 64;

struct State<'a> {
    density: &'a [f32],
    energy: &'a [f32],
    /// The same for every point, so each evaluation loads them again.
    constants: &'a [f32],
}

impl State<'_> {
    /// The pressure, by a fixed number of Newton steps on a cubic equation of state.
    fn pressure(&self, point: usize) -> f32 {
        let (density, energy) = (self.density[point], self.energy[point]);
        let mut t = energy / density;
        macro_rules! newton_steps {
            ($($step:tt)*) => {$(
                let [a, b, c] = [0, 1, 2].map(|at| self.constants[at + $step]);
                let residual = ((a * t + b) * t + c) * t * density - energy;
                t -= residual / (((3.0 * a * t + 2.0 * b) * t + c) * density);
            )*};
        }
        newton_steps!(0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0);
        density * self.constants[3] * t
    }

    fn gradient(&self, point: usize) -> f32 {
        let (first, level) = (point - point % LEVELS, point % LEVELS);
        let at = |level: usize| first + level.min(LEVELS - 1);
        let near = self.pressure(at(level + 1)) - self.pressure(at(level.saturating_sub(1)));
        let far = self.pressure(at(level + 2)) - self.pressure(at(level.saturating_sub(2)));
        (8.0 * near - far) / (12.0 * self.density[point])
    }
}

#[kernel]
fn by_cost(density: &[f32], energy: &[f32], constants: &[f32], out: &mut f32) {
    *out = State {
        density,
        energy,
        constants,
    }
    .gradient(index());
}

#[kernel(always_inline)]
fn inlined(density: &[f32], energy: &[f32], constants: &[f32], out: &mut f32) {
    *out = State {
        density,
        energy,
        constants,
    }
    .gradient(index());
}

/// The kernel's buffers on one device.
pub struct Fields {
    device: Device,
    inputs: [Buffer<f32>; 3],
    pub out: Buffer<f32>,
}

/// The kernel as one inlining mode compiles it.
pub struct Mode {
    pub name: &'static str,
    pub image: fn() -> &'static Image,
    pub launch: fn(&mut Fields) -> Result<(), Error>,
}

pub const MODES: [Mode; 2] = [
    Mode {
        name: "cost model",
        image: by_cost::image,
        launch: |fields| {
            let [a, b, c] = &fields.inputs;
            by_cost::launch(&fields.device, a.len(), a, b, c, &mut fields.out)
        },
    },
    Mode {
        name: "always_inline",
        image: inlined::image,
        launch: |fields| {
            let [a, b, c] = &fields.inputs;
            inlined::launch(&fields.device, a.len(), a, b, c, &mut fields.out)
        },
    },
];

impl Fields {
    pub fn new(device: &Device, columns: usize) -> Result<Fields, Error> {
        let field = |base: f32| {
            (0..columns * LEVELS)
                .map(|point| base + (point % 97) as f32 / 97.0)
                .collect::<Vec<_>>()
        };
        let inputs = [
            device.upload(&field(1.0))?,
            device.upload(&field(3.0))?,
            device.upload(&[0.01, 0.1, 1.0, 287.0])?,
        ];
        Ok(Fields {
            device: device.clone(),
            inputs,
            out: device.zeros(columns * LEVELS)?,
        })
    }
}
