//! A folder of entries, which several builds may use at once with no lock.
//!
//! An entry appears whole, by a rename, and ends in a checksum. The folder has shards of equal size,
//! so that keeping to the limit means listing only one.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::digest;

const SHARDS: u64 = 16;

pub struct Store {
    pub folder: PathBuf,
    pub most_bytes: u64,
    /// Stands for the build of the compiler, which alone can read its entries.
    pub compiler: u64,
}

impl Store {
    fn shard(&self, name: u64) -> PathBuf {
        self.folder.join(format!("{:x}", name % SHARDS))
    }

    fn path(&self, name: u64) -> PathBuf {
        self.shard(name).join(format!("{name:016x}"))
    }

    pub fn read(&self, name: u64) -> Option<Vec<u8>> {
        let (file, mut bytes) = (File::open(self.path(name)).ok()?, Vec::new());
        let mut reader = (&file).take(self.most_bytes / SHARDS);
        reader.read_to_end(&mut bytes).ok()?;
        let (entry, checksum) = bytes.split_last_chunk()?;
        if u64::from_le_bytes(*checksum) != digest(entry) {
            return None;
        }
        // The entries that were used longest ago go first.
        let _ = file.set_modified(SystemTime::now());
        bytes.truncate(entry.len());
        Some(bytes)
    }

    pub fn write(&self, name: u64, mut entry: Vec<u8>) -> io::Result<()> {
        entry.extend(digest(&entry[..]).to_le_bytes());
        let room = (self.most_bytes / SHARDS).checked_sub(entry.len() as u64);
        let (room, shard) = (room.ok_or(io::ErrorKind::FileTooLarge)?, self.shard(name));
        fs::create_dir_all(&shard)?;
        trim(&shard, room)?;
        // Should two writers pick one name all the same, the checksum fails.
        let writer = (std::process::id(), std::thread::current().id());
        let draft = shard.join(format!("draft-{:x}", digest(writer)));
        let written = fs::write(&draft, entry).and_then(|()| fs::rename(&draft, self.path(name)));
        written.inspect_err(|_| _ = fs::remove_file(&draft))
    }
}

/// Removes the oldest files, the drafts of killed builds among them, until the rest fit in `room`.
fn trim(shard: &Path, mut room: u64) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let data = entry.metadata().ok()?;
        Some((data.modified().ok()?, data.len(), entry))
    };
    let mut files: Vec<_> = fs::read_dir(shard)?
        .flatten()
        .filter_map(describe)
        .collect();
    files.sort_by_key(|(date, ..)| *date);
    for (_, size, entry) in files.into_iter().rev() {
        if size > room {
            // Another build may have got there first.
            let _ = fs::remove_file(entry.path());
        }
        room = room.saturating_sub(size);
    }
    Ok(())
}
