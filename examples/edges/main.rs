//! Blurs a picture and finds its edges, with a kernel for each step, and writes `edges.png`.
//!
//! `cargo run --release --example edges -- examples/edges/rocket.jpg` reads a PNG or JPEG. With no
//! file, a kernel renders a scene to work on.

mod filters;
mod scene;

use std::error::Error;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};
use kernel_rt::{Device, bytemuck};

const OUTPUT: &str = "edges.png";
const SCENE_SIZE: [usize; 2] = [960, 540];

/// Reads a picture, and rotates it to the orientation that its camera recorded.
fn read(path: &Path) -> image::ImageResult<RgbaImage> {
    let mut decoder = ImageReader::open(path)?
        .with_guessed_format()?
        .into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

fn run() -> Result<(), Box<dyn Error>> {
    let device = Device::open()?;
    println!("device: {} ({})", device.name(), device.description());

    let (size, picture) = match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(path) => {
            let photo =
                read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            let size = [photo.width() as usize, photo.height() as usize];
            (size, device.upload(bytemuck::cast_slice(photo.as_raw()))?)
        }
        None => {
            let mut picture = device.zeros(SCENE_SIZE[0] * SCENE_SIZE[1])?;
            scene::render::launch(&device, SCENE_SIZE, &mut picture)?;
            (SCENE_SIZE, picture)
        }
    };

    let edges = filters::find_edges(&device, size, &picture)?.to_vec()?;
    let [width, height] = size.map(|side| side as u32);
    image::save_buffer(
        OUTPUT,
        edges.as_flattened(),
        width,
        height,
        image::ColorType::Rgba8,
    )
    .map_err(|error| format!("cannot write {OUTPUT}: {error}"))?;
    println!("wrote {OUTPUT}");
    Ok(())
}

fn main() -> std::process::ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}
