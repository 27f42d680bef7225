//! The `edges` example.

#[path = "../../examples/edges/filters.rs"]
mod filters;
#[path = "../../examples/edges/scene.rs"]
mod scene;

use filters::{Pixel, find_edges};

#[test]
fn a_step_in_brightness_lights_the_columns_beside_it() {
    let size = [20, 3];
    let row: [Pixel; 20] = std::array::from_fn(|x| if x < 10 { [0, 0, 0, 255] } else { [255; 4] });
    kernel_suite::on_each_device(|device| {
        let edges = find_edges(device, size, &device.upload(&row.repeat(3))?)?.to_vec()?;
        for (i, pixel) in edges.iter().enumerate() {
            assert_eq!(pixel[0] > 0, (7..13).contains(&(i % 20)), "pixel {i}");
        }
        Ok(())
    });
}

#[test]
fn every_device_renders_the_same_scene() {
    kernel_suite::agreed(|device| {
        let mut picture = device.zeros(96 * 54)?;
        scene::render::launch(device, [96, 54], &mut picture)?;
        picture.to_vec()
    });
}
