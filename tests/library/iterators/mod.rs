//! Adapters call their closures and inner iterators, and drop their items, as std's do and in the same order.

#[allow(clippy::all, reason = "the roundabout calls are what is tested")]
mod script;
#[allow(clippy::all, reason = "the roundabout calls are what is tested")]
mod spy;

use std::iter::{once, repeat};

use kernel_rt::prelude::*;
use kernel_rt::{Buffer, Error};
use kernel_suite::on_each_device;
use script::Script;

const SEEDS: usize = 256;

fn check(events: fn(u64) -> u64, launch: fn(&Device, &mut Buffer<u64>) -> Result<(), Error>) {
    on_each_device(|device| {
        let mut out = device.zeros(SEEDS)?;
        launch(device, &mut out)?;
        for (seed, got) in (0..).zip(out.to_vec()?) {
            assert_eq!(got, events(seed), "seed {seed} on {}", device.name());
        }
        Ok(())
    });
}

/// Defines a test for each iterator, which runs seeded scripts on it.
macro_rules! scripted {
    (|$s:ident| $($name:ident: $run:ident($iter:expr);)*) => {$(
        #[allow(clippy::all, reason = "the roundabout calls are what is tested")]
        fn $name(seed: u64) -> u64 {
            let $s = &Script::new(seed);
            $s.$run($iter);
            $s.log.0.get()
        }

        mod $name {
            use super::*;

            #[kernel]
            fn run(out: &mut u64) {
                *out = $name(index() as u64);
            }

            #[test]
            fn has_the_side_effects_of_std() {
                check($name, |device, out| run::launch(device, SEEDS, out));
            }
        }
    )*};
}

scripted! {
    |s|
    step_by: both_ways(s.spy::<false>().step_by(s.below(3) + 1));
    step_by_pausing: forwards(s.pausing().step_by(s.below(3) + 1));
    step_by_overflowing: forwards(s.pausing().step_by(usize::MAX / (s.below(3) + 1)));
    skip_and_take: both_ways(s.spy::<false>().skip(s.below(3)).take(s.below(7)));
    take_of_array: both_ways(s.items::<6>().into_iter().take(s.below(8)).rev());
    take_of_range: both_ways((0..s.below(9)).take(s.below(8)));
    take_of_repeat: both_ways(repeat(s.log.item(1)).take(s.below(5)));
    fuse_of_fused: both_ways(s.spy::<true>().enumerate().fuse());
    fuse_of_pausing: forwards(s.pausing().peekable().fuse());
    filters: both_ways(s.spy::<false>().filter_map(|x| s.test(&x).then_some(x)).filter(|x| s.test(x)));
    whiles: forwards(s.pausing().skip_while(|x| s.test(x)).take_while(|x| s.test(x) || s.test(x)));
    scan: forwards(s.pausing().skip(1).scan(s.log.item(9), |_, x| s.test(&x).then_some(x)));
    chain: both_ways(s.spy::<false>().skip(s.below(3)).chain(s.spy::<true>()));
    cycle: forwards(s.pausing().cycle().take(s.below(12)));
    flatten: both_ways(s.spy::<true>().flat_map(|_| s.spy::<false>().skip(4)));
    flatten_singles: both_ways(s.spy::<false>().flat_map(|x| once(x).filter(|x| s.test(x))));
    closure_after_singles: both_ways(s.spy::<false>().flat_map(once).map(s.owning()));
    closure_after_fuse: forwards(s.spy::<false>().fuse().take(s.below(12)).map(s.owning()));
    zip_indexed: both_ways((0..s.below(7)).map(|x| s.change(x)).zip((0..s.below(7)).map(|x| s.change(x))));
    zip_of_array: forwards([1, 2, 3, 4, 5].into_iter().map(|x| s.change(x)).skip(s.below(3)).zip(0..s.below(5)));
    zip_of_steps: forwards((0..9).map(|x| s.change(x)).step_by(2).zip(0..s.below(6)));
    counted_steps: both_ways(s.slice().iter().enumerate().skip(s.amount()).take(s.amount()).step_by(s.amount().max(1)));
    counted_reversed: both_ways(s.slice().iter().cloned().rev().skip(s.amount()).zip(s.slice().iter().take(s.amount())).rev().take(s.amount()));
    steps_of_range: both_ways((s.below(4)..s.below(20)).step_by(s.amount().max(1)).skip(s.below(3)).zip(s.slice().iter().step_by(2)));
    steps_to_the_last_number: forwards((usize::MAX - s.below(20)..=usize::MAX - s.below(2)).step_by(s.amount().max(1)));
    closure_over_counted: forwards(s.slice().iter().rev().map(|x| s.change(x)).skip(s.below(4)).zip((0..9).take(s.amount())));
}
