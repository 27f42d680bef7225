//! Random messages, checked against the `sha2` crate.

mod kernel;

use sha2::{Digest, Sha256};

use self::kernel::{WORDS, sha256};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = size.pick(77, 2048, 1 << 17, 1 << 22);
    Workload {
        arguments: vec![
            int(n),
            input(random_words(1, n * WORDS).as_chunks::<WORDS>().0),
            output::<[u32; 8]>(n),
        ],
        tiling: line(n),
        bytes_moved: (4 * WORDS + 32) * n,
        agreement: Agreement::Exact,
        launch: launch(move |device, [messages, digests]| {
            sha256::launch(device, n, messages.get(), digests.get())
        }),
        verify: verify(move |[messages, digests]| {
            let bytes =
                |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
            let want = messages
                .before
                .chunks(WORDS)
                .flat_map(|message| Sha256::digest(bytes(message)));
            assert_eq!(bytes(&digests.after), Vec::from_iter(want));
        }),
    }
}
