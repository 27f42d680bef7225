//! A half-full table that maps each even key below its length to that key's half, and random keys to look up.

mod kernel;

use self::kernel::{NONE, hash, hash_lookup};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [n, capacity] = size.pick(
        [1001, 256],
        [1 << 15, 1 << 13],
        [1 << 20, 1 << 18],
        [1 << 24, 1 << 22],
    );
    let mut table = vec![[NONE, 0]; capacity];
    for key in (0..capacity as u32).step_by(2) {
        let mut places = (hash(key)..).map(|place| place % capacity);
        let place = places.find(|&place| table[place][0] == NONE);
        table[place.expect("the table has room")] = [key, key / 2];
    }
    Workload {
        arguments: vec![
            int(n),
            int(capacity),
            input(&table),
            input(&random_below(1, n, capacity as u32)),
            output::<u32>(n),
        ],
        tiling: line(n),
        bytes_moved: 8 * n,
        agreement: Agreement::Exact,
        launch: launch(move |device, [table, keys, answers]| {
            hash_lookup::launch(device, n, table.get(), keys.get(), answers.get())
        }),
        verify: verify(move |[_, keys, answers]| {
            let want = keys
                .before
                .iter()
                .map(|key| if key % 2 == 0 { key / 2 } else { NONE });
            assert_eq!(answers.after, Vec::from_iter(want));
        }),
    }
}
