//! What can be learnt from a crate's metadata without decoding it.

use std::path::Path;

use kernel_core::Edition;

/// The place after each occurrence of `needle`. Metadata has megabytes and a macro is not optimised, so C searches.
pub fn after_each<'a>(bytes: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &bytes[at..];
        // SAFETY: each pointer and length are those of one slice.
        let found = unsafe {
            libc::memmem(
                rest.as_ptr().cast(),
                rest.len(),
                needle.as_ptr().cast(),
                needle.len(),
            )
        };
        (!found.is_null()).then(|| {
            at = found.addr() - bytes.as_ptr().addr() + needle.len();
            at
        })
    })
}

/// The byte that ends each string.
const STRING_END: u8 = 0xc1;

/// The edition in the metadata of the macro crate `name`.
///
/// The record of the crate ends its header with the name and two flags. The suffix of the crate's file
/// follows, then an 8-byte id, two panic strategies of which a macro crate's first is absent, and the edition.
pub fn macro_edition(metadata: &[u8], name: &str) -> Option<Edition> {
    use Edition::*;
    let root = metadata.get(24..)?.first_chunk().copied()?;
    let root = metadata.get(16..)?.get(usize::from_le_bytes(root)..)?;
    let after_triple = root.iter().position(|&byte| byte == STRING_END)? + 1;
    let after_name = match root.get(after_triple + 16..)? {
        [0, _, rest @ ..] => rest.strip_prefix(name.as_bytes())?.get(1..)?,
        // A name that rustc has met before is a variable-length number.
        [1 | 2, rest @ ..] => &rest[rest.iter().position(|&byte| byte < 0x80)? + 1..],
        _ => return None,
    };
    let [1, 0, length, rest @ ..] = after_name else {
        return None;
    };
    let &[STRING_END, _, _, _, _, _, _, _, _, 0, 0, edition, ..] = rest.get(*length as usize..)?
    else {
        return None;
    };
    [E2015, E2018, E2021, E2024].get(edition as usize).copied()
}

/// A source file as rustc saw it. Only those that some span in the metadata points into are recorded.
#[derive(Hash)]
pub struct FileRecord {
    /// Its absolute or remapped path, after the bytes of that string's length.
    name: Vec<u8>,
    /// Of its bytes as they were on disk.
    pub md5: [u8; 16],
}

impl FileRecord {
    /// A record is the file's name, a few flags, then the tag of MD5 and the hash, padded to 32 bytes.
    pub fn find_all(metadata: &[u8]) -> Vec<FileRecord> {
        let record = |end: usize| {
            let flags = metadata.get(end..end + 4)?;
            let hash = end + flags.windows(2).position(|pair| pair == [0, 32])? + 2;
            let (md5, padding) = metadata.get(hash..hash + 32)?.split_first_chunk()?;
            let name = metadata[..end - 1]
                .rsplit(|&byte| byte == STRING_END)
                .next()?;
            (padding == [0; 16]).then(|| FileRecord {
                name: name.to_vec(),
                md5: *md5,
            })
        };
        let ends = after_each(metadata, &[b'.', b'r', b's', STRING_END]);
        ends.filter_map(record).collect()
    }

    pub fn is_named(&self, path: &str) -> bool {
        self.name.ends_with(path.as_bytes())
    }

    /// Where the file was, unless its path was remapped.
    pub fn path(&self) -> Option<&Path> {
        let start = self.name.iter().position(|&byte| byte == b'/')?;
        Some(Path::new(str::from_utf8(&self.name[start..]).ok()?))
    }
}
