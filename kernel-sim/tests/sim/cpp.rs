//! General C++ on the simulator, against the host's build of the same source.

use crate::support::{Rig, arguments, line};
use cuda_tools::{nvcc, stdout};
use std::process::Command;

const SOURCE: &str = "tests/sim/both_sides.cu";
const THREADS: u32 = 96;

#[test]
#[ignore = "needs nvcc"]
fn calls_wide_integers_and_printing_match_the_host_bit_for_bit() {
    let builds = [
        ["-O3", "-arch=sm_75"],
        ["-G", "-arch=sm_90"],
        ["-O3", "-arch=sm_120"],
    ];
    let builds = builds.map(|[level, arch]| nvcc(SOURCE, &[level, arch, "-fmad=false"]));
    // nvcc needs a host compiler itself, so there is one.
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/both_sides");
    stdout(Command::new("c++").args(["-x", "c++", "-ffp-contract=off", SOURCE, "-o", program]));
    let text = stdout(&mut Command::new(program));
    let (printed, numbers) = text.split_at(text.find('\n').unwrap() + 1);
    let want: Vec<u64> = numbers.lines().map(|line| line.parse().unwrap()).collect();
    let each = want.len() / THREADS as usize;

    for ptx in builds {
        let mut rig = Rig::new(&ptx, "k").unwrap_or_else(|error| panic!("{error}"));
        let out = rig.upload(&vec![0u64; want.len()]);
        rig.launch(line(1, THREADS), arguments![out]);
        for (i, (got, want)) in rig
            .read::<u64>(out, want.len())
            .iter()
            .zip(&want)
            .enumerate()
        {
            assert_eq!(got, want, "result {} of thread {}", i % each, i / each);
        }
        assert_eq!(String::from_utf8(rig.gpu.take_printed()).unwrap(), printed);
    }
}
