//! nvcc's code for `operations.cu`, as SASS here and as PTX on the simulator.
//! They must agree in every bit that the PTX manual specifies.

use std::path::Path;

use anyhow::Result;
use kernel_sim::{Gpu, Shape};
use sass_interpreter::{ARCH, Listing, Memory, run};

/// Edge cases both as integers and as floats. A thread takes each triple of them.
const WORDS: [u32; 16] = [
    0,
    1,
    37,
    0x007f_ffff,
    0x0080_0001,
    0x1234_5678,
    0x3f80_0000,
    0x4020_0000,
    0x42c9_1234,
    0x7f7f_ffff,
    0x7f80_0000,
    0x8000_0000,
    0xbeaa_aaab,
    0xbf80_0000,
    0xcf12_3457,
    0xffff_ffff,
];
const THREADS: usize = WORDS.len().pow(3);
const MOST_ROWS: usize = 48;

#[test]
#[ignore = "needs nvcc, ptxas and nvdisasm"]
fn machine_code_gives_the_results_of_its_ptx() -> Result<()> {
    let cubin = Path::new(env!("CARGO_TARGET_TMPDIR")).join("operations.cubin");
    // Without `-fmad=false`, ptxas may fuse operations that the simulator rounds separately.
    let options = [&format!("-arch=sm_{ARCH}"), "-fmad=false"];
    let ptx = cuda_tools::nvcc("tests/sass/operations.cu", &options);
    let exact = [
        "integers",
        "wide_integers",
        "floats",
        "doubles",
        "conversions",
        "tables_and_stack",
        "cooperation",
    ]
    .map(|entry| (entry, 0));
    for (entry, ulps) in exact.into_iter().chain([("approximations", 1)]) {
        let (_, listing) = cuda_tools::disassemble(&ptx, ARCH, &["--entry", entry], &cubin);
        compare(&ptx, entry, &listing, ulps)?;
        if entry == "tables_and_stack" {
            for access in ["c[0x3]", "c[0x4]", "LDL", "STL"] {
                assert!(listing.contains(access), "{access} was optimised away");
            }
        }
    }
    Ok(())
}

fn compare(ptx: &str, entry: &str, listing: &str, ulps: u32) -> Result<()> {
    let operands = |thread: usize| [0, 4, 8].map(|shift| WORDS[(thread >> shift) % WORDS.len()]);
    let words = (0..THREADS).flat_map(operands);
    let input: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    let unwritten = vec![0xab; 4 * THREADS * MOST_ROWS];

    let (mut gpu, mut memory) = (Gpu::new(), Memory::default());
    let mut addresses = [0; 2];
    for (address, bytes) in addresses.iter_mut().zip([&input, &unwritten]) {
        *address = gpu.allocate(bytes.len() as u64)?;
        gpu.bytes_mut(*address, bytes.len())?.copy_from_slice(bytes);
        memory.map(*address, bytes.clone());
    }
    let params = addresses.map(u64::to_le_bytes).concat();
    let shape = Shape::new([THREADS as u32 / 128, 1, 1], [128, 1, 1]);
    let kernel = gpu.load(ptx)?.kernel(entry)?;
    gpu.launch(&kernel, shape, &params)?;
    run(&Listing::parse(listing), shape, &params, &mut memory)?;

    let expected = gpu.bytes(addresses[1], unwritten.len())?;
    assert!(expected != unwritten, "`{entry}` stored nothing");
    let found = memory.bytes(addresses[1], unwritten.len())?;
    let pairs = found.as_chunks().0.iter().zip(expected.as_chunks().0);
    for (index, (&found, &expected)) in pairs.enumerate() {
        let [found, expected] = [found, expected].map(u32::from_le_bytes);
        assert!(
            found.abs_diff(expected) <= ulps,
            "row {} of `{entry}` on {:x?}: {found:#x}, not {expected:#x}",
            index / THREADS,
            operands(index % THREADS)
        );
    }
    Ok(())
}
