//! A dependency's folder without the files that have changed since it was compiled.
//!
//! Cargo does not know which files a macro reads, and so does not build a crate again when one changes.
//! A macro that gives the same output in such a copy as in the folder itself has read none of them.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io, process};

use crate::build::cargo::{entries, modified};

/// The files under `folder` that are newer than `time`, less those that cargo watches or writes.
pub fn changed_files(folder: &Path, time: SystemTime) -> Vec<PathBuf> {
    let mut changed = Vec::new();
    for path in entries(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_apart = |marker: &&str| path.join(marker).is_file();
        if name.starts_with('.') || name.starts_with("Cargo.") || name.ends_with(".rs") {
            continue;
        } else if path.is_file() {
            changed.extend((modified(&path) > Some(time)).then_some(path));
        } else if !path.is_symlink() && !["Cargo.toml", "CACHEDIR.TAG"].iter().any(is_apart) {
            changed.extend(changed_files(&path, time));
        }
    }
    changed
}

/// A temporary folder of links.
pub struct Mirror(pub PathBuf);

impl Mirror {
    pub fn of(folder: &Path, without: &[PathBuf]) -> io::Result<Mirror> {
        let path = env::temp_dir().join(format!("kernel-mirror-{}", process::id()));
        fs::create_dir(&path)?;
        let mirror = Mirror(path);
        link(folder, &mirror.0, without)?;
        Ok(mirror)
    }
}

fn link(from: &Path, to: &Path, without: &[PathBuf]) -> io::Result<()> {
    for path in entries(from).filter(|path| !without.contains(path)) {
        let copy = to.join(path.file_name().unwrap_or_default());
        match without.iter().any(|file| file.starts_with(&path)) {
            true => fs::create_dir(&copy).and_then(|()| link(&path, &copy, without))?,
            false => symlink(path, copy)?,
        }
    }
    Ok(())
}

impl Drop for Mirror {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}
