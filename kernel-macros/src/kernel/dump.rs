//! Writes a kernel's stages where `KERNEL_DUMP` says.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use kernel_core::Compiled;

use crate::name_counter::NameCounter;

/// File names may have at most 255 bytes, and a character at most 4.
const MAX_LABEL_CHARACTERS: usize = 60;

/// The folder for the instance `label`, if a dump is wanted. Instances with the same label are numbered.
pub fn dump_folder(label: &str) -> Option<PathBuf> {
    static USES: NameCounter = NameCounter::new();
    let parent = PathBuf::from(env::var_os("KERNEL_DUMP").filter(|folder| !folder.is_empty())?);
    let portable = |c: char| {
        if r#"<>:"/\|?*"#.contains(c) || c.is_control() {
            '_'
        } else {
            c
        }
    };
    let name: String = label
        .chars()
        .map(portable)
        .take(MAX_LABEL_CHARACTERS)
        .collect();
    Some(parent.join(match USES.count(&name) {
        1 => name,
        count => format!("{name}-{count}"),
    }))
}

pub fn dump(folder: &Path, compiled: &Compiled) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for (name, text) in &compiled.stages {
        fs::write(folder.join(name), text)?;
    }
    let remarks = compiled
        .remarks
        .iter()
        .map(|remark| match &remark.position {
            Some(position) => format!("{position}: {}: {}\n", remark.pass, remark.message),
            None => format!("{}: {}\n", remark.pass, remark.message),
        });
    fs::write(folder.join("remarks.txt"), remarks.collect::<String>())
}
