use kernel_rt::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
struct View<'a> {
    scale: f32,
    data: &'a [f32],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Scene<'a> {
    views: [(u32, Option<View<'a>>); 2],
}

#[kernel]
fn in_a_field(_: View) {}

#[kernel]
fn far_down<'a>(_: Scene<'a>) {}

#[kernel]
fn in_a_tuple(_: (u32, &f32), _: &[f32]) {}

#[kernel]
fn in_an_array(_: [&mut f32; 2]) {}

#[kernel]
fn in_an_option(_: Option<&[f32]>) {}

#[kernel]
fn in_a_buffer(_: &[View<'_>]) {}

#[kernel]
fn in_an_element(_: &mut (u8, &'static str)) {}

fn main() -> Result<(), kernel_rt::Error> {
    let view = View { scale: 1.0, data: &[] };
    in_a_field::launch(&Device::open()?, 1, view)
}
