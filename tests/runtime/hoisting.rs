//! What inlining lets the optimiser see.

use kernel_rt::Device;
use kernel_suite::count_opcodes;

use crate::tendency::{Fields, VERSIONS};

#[test]
fn loads_that_every_call_repeats_are_made_once_when_inlined() {
    let [(called, by_cost), (inlined, always)] = VERSIONS.map(|(_, image, launch)| {
        let sim = Device::named("sim").unwrap();
        let result = Fields::new(&sim, 2).unwrap().run(launch).unwrap();
        (
            (
                count_opcodes(image(), "call"),
                sim.counters().unwrap().global_load_sectors,
            ),
            result,
        )
    });
    assert_eq!(by_cost, always);
    assert_eq!((called.0, inlined.0), (4, 0));
    // Each of four warps reads four constants once, and not once for each of four calls.
    assert!(called.1 - inlined.1 >= 4 * 4 * 3, "{called:?} {inlined:?}");
}
