//! A view of a dependency's folder without the files that have changed since it was compiled.
//!
//! Cargo does not know which files a macro reads, so it does not rebuild a crate when one changes.
//! If a macro gives the same output in this view as in the real folder, it has read none of the
//! changed files.

#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io, process};

use crate::build::cargo::{entries, modified};

/// The files under `folder` that are newer than `time`, other than those that cargo tracks or
/// writes.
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

/// A temporary folder of symbolic links, which is removed when this is dropped.
pub struct SymlinkTree(pub PathBuf);

impl SymlinkTree {
    pub fn of(folder: &Path, without: &[PathBuf]) -> io::Result<SymlinkTree> {
        let path = env::temp_dir().join(format!("kernel-links-{}", process::id()));
        fs::create_dir(&path)?;
        let tree = SymlinkTree(path);
        link(folder, &tree.0, without)?;
        Ok(tree)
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

/// Other hosts may need privileges for a symbolic link, so they get a copy.
#[cfg(not(unix))]
fn symlink(from: PathBuf, to: PathBuf) -> io::Result<()> {
    match from.is_dir() {
        true => fs::create_dir(&to).and_then(|()| link(&from, &to, &[])),
        false => fs::copy(from, to).map(drop),
    }
}

impl Drop for SymlinkTree {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}
