//! Extracts a few facts from a crate's metadata without decoding all of it.
//!
//! The format is that of `rustc_metadata::rmeta`, which is not stable. Each reader checks the bytes
//! around what it wants, and finds nothing if they differ.

use std::path::Path;

use kernel_core::Edition;

use super::search::after_each;

/// The byte that ends each string.
const STRING_END: u8 = 0xc1;

/// Reads the edition from the metadata of the macro crate `name`.
///
/// The header of rustc's `CrateRoot` ends with the name and two flags. It is followed by the suffix
/// of the crate's file name, an 8-byte id, two panic strategies, and the edition. For a macro
/// crate, the first panic strategy is `None`.
pub fn macro_edition(metadata: &[u8], name: &str) -> Option<Edition> {
    let root = metadata.get(24..)?.first_chunk().copied()?;
    let root = metadata.get(16..)?.get(usize::from_le_bytes(root)..)?;
    let after_triple = root.iter().position(|&byte| byte == STRING_END)? + 1;
    let after_name = match root.get(after_triple + 16..)? {
        [0, _, rest @ ..] => rest.strip_prefix(name.as_bytes())?.get(1..)?,
        // A predefined symbol, or one that was encoded earlier, is written as a LEB128 number.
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
    Edition::ALL.get(edition as usize).copied()
}

/// A source file as rustc saw it. rustc records only the files that some span in the metadata
/// points into.
#[derive(Hash)]
pub struct FileRecord {
    /// Its absolute or remapped path, still preceded by the encoding of its length.
    name: Vec<u8>,
    /// The hash of its bytes as they were on disk.
    pub md5: [u8; 16],
}

impl FileRecord {
    /// Finds every record. Each is the file's name, a few flags, the tag for MD5, and the hash
    /// padded to 32 bytes.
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
