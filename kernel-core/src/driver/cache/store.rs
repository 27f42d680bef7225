//! A folder of entries that several builds may use at once, without a lock.
//!
//! An entry appears atomically, by a rename, and ends in a checksum. The folder is divided into
//! shards with equal limits, so that keeping to the total limit means listing only one shard.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::fingerprint;

const SHARDS: u64 = 16;

pub struct Store {
    pub folder: PathBuf,
    pub max_bytes: u64,
    /// The fingerprint of the compiler's build. No other build can read its entries.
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
        let mut reader = (&file).take(self.max_bytes / SHARDS);
        reader.read_to_end(&mut bytes).ok()?;
        let (entry, checksum) = bytes.split_last_chunk()?;
        if u64::from_le_bytes(*checksum) != fingerprint(entry) {
            return None;
        }
        // Eviction goes by modification time, so this makes it least recently used.
        let _ = file.set_modified(SystemTime::now());
        bytes.truncate(entry.len());
        Some(bytes)
    }

    pub fn write(&self, name: u64, mut entry: Vec<u8>) -> io::Result<()> {
        entry.extend(fingerprint(&entry[..]).to_le_bytes());
        let room = (self.max_bytes / SHARDS).checked_sub(entry.len() as u64);
        let (room, shard) = (room.ok_or(io::ErrorKind::FileTooLarge)?, self.shard(name));
        fs::create_dir_all(&shard)?;
        trim(&shard, room)?;
        // If two writers still pick the same temporary name, the checksum catches it.
        let writer = (std::process::id(), std::thread::current().id());
        let temporary = shard.join(format!("draft-{:x}", fingerprint(writer)));
        let written =
            fs::write(&temporary, entry).and_then(|()| fs::rename(&temporary, self.path(name)));
        written.inspect_err(|_| _ = fs::remove_file(&temporary))
    }
}

/// Removes the oldest files until the rest fit in `room` bytes. That includes temporary files left
/// by killed builds.
fn trim(shard: &Path, mut room: u64) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let data = entry.metadata().ok()?;
        Some((data.modified().ok()?, data.len(), entry))
    };
    let mut files = Vec::from_iter(fs::read_dir(shard)?.flatten().filter_map(describe));
    files.sort_by_key(|(date, ..)| *date);
    for (_, size, entry) in files.into_iter().rev() {
        if size > room {
            // Another build may have removed it already.
            let _ = fs::remove_file(entry.path());
        }
        room = room.saturating_sub(size);
    }
    Ok(())
}
