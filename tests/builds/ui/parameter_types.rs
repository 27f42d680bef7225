use kernel_rt::prelude::*;

#[kernel]
fn heap(_: Vec<f32>) {}

#[derive(Clone, Copy)]
#[repr(C)]
struct Named {
    name: &'static str,
}

#[kernel]
fn hidden_reference(_: Named) {}

#[kernel]
fn hidden_pointer(_: (u32, *const f32)) {}

#[derive(Clone, Copy)]
struct Loose(u8, u32);

#[kernel]
fn no_repr(_: Loose) {}

#[kernel]
fn too_large(_: [u64; 600]) {}

#[kernel]
fn not_plain_data(_: &[bool]) {}

#[repr(C)]
struct Unique(u32);

#[kernel]
fn not_copy(_: Unique) {}

#[kernel]
fn atomics(_: &[std::sync::atomic::AtomicU32]) {}

fn main() {}
