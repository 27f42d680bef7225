//! Reads sections of an ELF shared library, without reading the megabytes of debug information
//! around them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::search::contains;

pub struct SharedLibrary {
    path: PathBuf,
    /// The section headers, or `None` if it is not an ELF file.
    sections: Option<Vec<Section>>,
}

struct Section {
    name: Vec<u8>,
    header: [u8; 64],
}

/// A little-endian number.
fn number(bytes: &[u8]) -> usize {
    (bytes.iter().rev()).fold(0, |number, &byte| number << 8 | byte as usize)
}

/// The string that starts at `offset` in a table of them.
fn string(table: &[u8], offset: usize) -> &[u8] {
    let rest = table.get(offset..).unwrap_or_default();
    rest.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn read(path: &Path, offset: usize, length: usize) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, vec![0; length]);
    file.seek(SeekFrom::Start(offset as u64))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn contents(path: &Path, header: &[u8; 64]) -> io::Result<Vec<u8>> {
    read(path, number(&header[24..32]), number(&header[32..40]))
}

fn sections(path: &Path) -> Option<Vec<Section>> {
    let start = read(path, 0, 64).ok()?;
    start.starts_with(b"\x7fELF\x02\x01").then_some(())?;
    let headers = read(path, number(&start[40..48]), 64 * number(&start[60..62])).ok()?;
    let headers = headers.as_chunks().0;
    let names = contents(path, headers.get(number(&start[62..]))?).ok()?;
    let section = |&header: &[u8; 64]| Section {
        name: string(&names, number(&header[..4])).to_vec(),
        header,
    };
    Some(headers.iter().map(section).collect())
}

impl SharedLibrary {
    pub fn open(path: &Path) -> SharedLibrary {
        SharedLibrary {
            path: path.to_owned(),
            sections: sections(path),
        }
    }

    /// Reads a section, which is empty if it does not exist. In a format other than ELF, this
    /// returns the whole file.
    pub fn section(&self, name: &str) -> Result<Vec<u8>, String> {
        let bytes = match &self.sections {
            Some(sections) => (sections.iter().find(|it| it.name == name.as_bytes()))
                .map_or(Ok(Vec::new()), |it| contents(&self.path, &it.header)),
            None => fs::read(&self.path),
        };
        bytes.map_err(|why| format!("cannot read {}: {why}", self.path.display()))
    }

    /// Whether it is a crate of procedural macros, and not a `dylib`.
    pub fn has_macros(&self) -> bool {
        (self.section(".dynstr")).is_ok_and(|names| contains(&names, "__rustc_proc_macro_decls_"))
    }

    /// The string table of all its symbols, private ones included, unless it has been stripped.
    pub fn symbol_names(&self) -> Option<Vec<u8>> {
        self.sections.as_ref()?;
        (self.section(".strtab").ok()).filter(|names| contains(names, "proc_macro6bridge"))
    }

    /// The mangled names of its writable statics and thread-locals. `names` is from
    /// [`Self::symbol_names`].
    pub fn variables(&self, names: &[u8]) -> Result<Vec<String>, String> {
        let is_writable = |section: &Section| {
            matches!(&section.name[..], b".bss" | b".data" | b".tbss" | b".tdata")
        };
        let writable = Vec::from_iter(self.sections.iter().flatten().map(is_writable));
        let symbols = self.section(".symtab")?;
        Ok((symbols.as_chunks::<24>().0.iter())
            .filter(|symbol| writable.get(number(&symbol[6..8])) == Some(&true))
            .map(|symbol| String::from_utf8_lossy(string(names, number(&symbol[..4]))).into())
            .collect())
    }
}
