//! Random kernels give the same before and after the passes, in every inlining mode.

use crate::eval::{Argument, Trap, run_thread};
use crate::ir::{self, Kernel};
use crate::opt::{self, Settings};
use crate::{Inlining, Report};

use crate::tests::passes::generator::{self, BYTES, Random};
use crate::tests::seeds;

/// The buffers afterwards, and the panic if there was one.
fn outcome(kernel: &Kernel, mut args: Vec<Argument>) -> (Vec<Argument>, Option<Trap>) {
    let trap = run_thread(kernel, &mut args, &|_| None)
        .err()
        .map(|error| error.trap);
    (args, trap)
}

fn arguments(random: &mut Random) -> Vec<Argument> {
    let mut buffer = || {
        Argument::Memory(
            (0..BYTES / 8)
                .flat_map(|_| random.number().to_le_bytes())
                .collect(),
        )
    };
    let mut args = vec![buffer(), buffer()];
    args.extend([(); 2].map(|()| Argument::Scalar(u128::from(random.number() as u64))));
    args
}

#[test]
fn passes_keep_the_meaning_of_random_kernels() {
    for seed in seeds(0..300) {
        let original = ir::parse(&generator::kernel(seed)).unwrap();
        for inlining in [Inlining::CostModel, Inlining::Always, Inlining::Force] {
            let mut kernel = original.clone();
            let settings = Settings {
                inlining,
                ..Settings::default()
            };
            if let Err(errors) = opt::run(&mut kernel, &settings, &mut Report::default()) {
                panic!("seed {seed}, {inlining:?}: {}\n{original}", errors[0]);
            }
            let mut random = Random::new(seed ^ inlining as u64);
            for _ in 0..6 {
                let args = arguments(&mut random);
                let expected = outcome(&original, args.clone());
                assert!(
                    matches!(expected.1, None | Some(Trap::Panic(_))),
                    "seed {seed}: {expected:?}"
                );
                assert_eq!(
                    outcome(&kernel, args.clone()),
                    expected,
                    "seed {seed}, {inlining:?}, {args:?}\n{original}\n{kernel}"
                );
            }
        }
    }
}
