//! `dyn Any` gives back the type that it was made from, also after an upcast.

use std::any::{Any, TypeId};

trait Plugin: Any + Send {}
impl Plugin for u32 {}
impl Plugin for [u8; 3] {}

fn describe(value: &dyn Any) -> u64 {
    match (value.downcast_ref::<u32>(), value.downcast_ref::<[u8; 3]>()) {
        (Some(&number), _) => number.into(),
        (_, Some(bytes)) => u64::from(bytes[1]) << 32,
        _ => u64::from(value.is::<bool>()) + 2 * u64::from(value.type_id() == TypeId::of::<f32>()),
    }
}

pub fn case(x: u64) -> u64 {
    let (mut number, mut bytes) = (x as u32, [x as u8; 3]);
    let plugin: &mut dyn Plugin = if x & 1 == 0 { &mut number } else { &mut bytes };
    if let Some(number) = (plugin as &mut (dyn Any + Send)).downcast_mut::<u32>() {
        *number ^= 0x55;
    }
    let others = [&true as &dyn Any, &1.5f32, &x, &"text"];
    describe(&number) ^ describe(&bytes as &dyn Plugin) ^ describe(others[x as usize % 4]) << 48
}
