//! Kernels that call `strum`.

use strum::{EnumCount, EnumIter, EnumString, FromRepr, IntoEnumIterator, IntoStaticStr};

#[derive(Clone, Copy, EnumCount, EnumIter, EnumString, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Material {
    Glass,
    BrushedSteel,
    Oak,
}

fn variants(x: u64) -> u64 {
    let name: &str = Material::from_repr(x as usize % Material::COUNT)
        .unwrap()
        .into();
    let parsed: Material = name.parse().unwrap();
    Material::iter().rev().fold(name.len() as u64, |sum, each| {
        sum * 4 + (each as u64 ^ parsed as u64)
    })
}

kernel_crates::agree!(variants);
