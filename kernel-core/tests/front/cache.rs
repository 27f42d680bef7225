//! The cache gives what a fresh compiler would, and is not disturbed by what a kernel does not use.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use kernel_core::{CrateSettings, CrateSource};
use tempfile::TempDir;

use super::*;

const MAIN: &str = r#"mod shapes;
mod far;
use shapes::*;
macro_rules! twice { ($x:expr) => { $x * 2 }; }
macro_rules! give { ($t:ty) => { impl $t { fn rank(&self) -> u64 { 77 } } }; }
macro_rules! quiet { () => { inner!() }; } macro_rules! inner { () => { 0 }; }
const N: u64 = 11;
fn first(x: u64, out: &mut u64) { *out = only_first(x); }
fn k(x: u64, out: &mut u64) {
    let p = Point { x: helper(x) };
    let text = include_str!("text.in").len() + env!("WORD").len();
    *out = twice!(p.area()) + p.rank() + p.far() + N + LEVEL + maths::f(x) + maths::call!() + text as u64;
}
#[cfg(not(feature = "f"))] const LEVEL: u64 = 21;
#[cfg(feature = "f")] const LEVEL: u64 = 22;
fn for_library() -> u64 { 31 }
fn only_first(x: u64) -> u64 { x ^ 41 }
fn host() { let unused = 51 + quiet!(); /* body */ }
struct App;
impl App { fn run(&self) -> u32 { 61 } }
// end
"#;
const SHAPES: &str = "pub struct Point { pub x: u64 }
impl Point { pub fn area(&self) -> u64 { self.x ^ 3 } }
pub trait Rank { fn rank(&self) -> u64 { 5 } }
impl Rank for Point {}
pub use self::inner::divide as helper;
mod inner {
    pub fn divide(x: u64) -> u64 { 7 / x }
    pub fn other(x: u64) -> u64 { x | 8 }
}
";
const FAR: &str = "impl crate::Point { pub fn far(&self) -> u64 { 13 } }\nfn idle() { /* idle */ }";
const MATHS: &str = "pub fn f(x: u64) -> u64 { x + deep::D }
#[macro_export] macro_rules! call { () => { crate::for_library() }; }
#[macro_export] macro_rules! ranked { ($t:ty) => { impl $t { fn rank(&self) -> u64 { 78 } } }; }
#[macro_export] macro_rules! relay { ($t:ty) => { $crate::ranked!($t); }; }
#[macro_export] macro_rules! apply { ($m:ident, $t:ty) => { $m!($t); }; }";

/// A crate, two libraries and a variable, each as a text that a test can edit.
#[derive(Clone)]
struct World {
    texts: BTreeMap<&'static str, String>,
    settings: CrateSettings,
    job: Job,
}

impl CrateSource for World {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.texts.get(path.to_str().unwrap());
        text.cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.texts.get(name).cloned()
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        let library = |name: &str| {
            let mut source = MemorySource::new(&self.texts[name]);
            source.settings.identity = name.to_owned();
            source.settings.overflow_checks = self.texts["checks"] == "on";
            source
        };
        let (mut maths, deep) = (library("maths"), Arc::new(library("deep")));
        (maths.dependencies).insert("deep".to_owned(), Dependency::Library(deep));
        (name == "maths").then(|| Dependency::Library(Arc::new(maths)))
    }
}

impl World {
    fn new() -> World {
        let texts = [
            ("main.rs", MAIN),
            ("shapes/mod.rs", SHAPES),
            ("far.rs", FAR),
            ("text.in", "abc"),
            ("WORD", "one"),
            ("maths", MATHS),
            ("deep", "pub const D: u64 = 17;"),
            ("checks", "on"),
        ];
        World {
            texts: texts.map(|(name, text)| (name, text.to_owned())).into(),
            settings: MemorySource::new("").settings,
            job: job("k"),
        }
    }

    fn edited(mut self, name: &'static str, from: &str, to: &str) -> World {
        let text = self.texts.entry(name).or_default();
        assert!(text.contains(from), "{name} lacks {from}");
        *text = text.replacen(from, to, 1);
        self
    }

    /// Compiles `first`, whose inputs the front end then remembers, and returns the result of
    /// compiling `k` after it.
    fn build(&self, compiler: Compiler) -> String {
        compiler.compile(job("first")).unwrap();
        let compiled = compiler.compile(self.job.clone()).unwrap();
        format!("{compiled:?}")
    }

    fn fresh(&self) -> String {
        self.build(Compiler::new(Arc::new(self.clone())))
    }

    fn cached(&self, folder: &Path) -> String {
        self.build(Compiler::with_cache(
            Arc::new(self.clone()),
            folder.to_owned(),
            1 << 30,
        ))
    }
}

/// Each file of a cache, with its inode, which changes when it is written again.
fn entries(folder: &Path) -> BTreeMap<PathBuf, u64> {
    let shards = fs::read_dir(folder).unwrap().flatten();
    let files = shards.flat_map(|shard| fs::read_dir(shard.path()).unwrap().flatten());
    (files.map(|file| (file.path(), file.metadata().unwrap().ino()))).collect()
}

/// A cache that holds the unedited world.
struct Warm {
    result: String,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Warm {
    fn new() -> Warm {
        let folder = TempDir::new().unwrap();
        let result = World::new().cached(folder.path());
        let read = |path: PathBuf| {
            let relative = path.strip_prefix(folder.path()).unwrap().to_owned();
            (relative, fs::read(path).unwrap())
        };
        let files: Vec<_> = entries(folder.path()).into_keys().map(read).collect();
        assert_eq!(files.len(), 2);
        Warm { result, files }
    }

    fn copy(&self, change: impl Fn(&[u8]) -> Vec<u8>) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (path, bytes) in &self.files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, change(bytes)).unwrap();
        }
        folder
    }
}

#[test]
fn it_follows_every_edit_that_matters() {
    let inherent = "impl crate::Point { pub fn rank(&self) -> u64 { 6 } }";
    let edits = [
        ("shapes/mod.rs", "7 / x", "9 / x"),
        ("shapes/mod.rs", "divide as", "other as"),
        ("shapes/mod.rs", "^ 3", "^ 4"),
        ("shapes/mod.rs", "{ 5 }", "{ 6 }"),
        (
            "shapes/mod.rs",
            "Point {}",
            "Point { fn rank(&self) -> u64 { 6 } }",
        ),
        ("shapes/mod.rs", "mod inner", "\nmod inner"),
        ("shapes/mod.rs", "    pub fn divide", "\t   pub fn divide"),
        ("shapes.rs", "", &SHAPES.replace("^ 3", "^ 4")),
        ("far.rs", "13", "14"),
        ("far.rs", "/* idle */", inherent),
        ("far.rs", "fn idle", &format!("{inherent} fn idle")),
        (
            "far.rs",
            "fn idle",
            "impl Drop for crate::Point { fn drop(&mut self) { panic!() } } fn idle",
        ),
        ("main.rs", "/* body */", "give!(Point);"),
        ("main.rs", "/* body */", "maths::relay!(Point);"),
        ("main.rs", "/* body */", "maths::apply!(give, Point);"),
        (
            "main.rs",
            "/* body */",
            "use maths::relay as other; other!(Point);",
        ),
        ("main.rs", "{ 0 }", "{ { give!(Point); 0 } }"),
        ("main.rs", "// end", "fn helper(x: u64) -> u64 { x }"),
        (
            "main.rs",
            "// end",
            "mod maths { pub fn f(x: u64) -> u64 { x } pub use ::maths::call; }",
        ),
        ("main.rs", "= 11", "= 12"),
        ("main.rs", "* 2", "* 3"),
        ("main.rs", "31", "32"),
        ("text.in", "abc", "abcd"),
        ("WORD", "one", "three"),
        ("maths", "x +", "x ^"),
        ("deep", "17", "18"),
        ("checks", "on", "off"),
    ];
    let changes: [fn(&mut World); 5] = [
        |world| _ = (world.settings.cfg).insert(("feature".into(), Some("f".into()))),
        |world| world.settings.overflow_checks = false,
        |world| world.job.config.arch = Some(80),
        |world| world.job.config.keep_stages = true,
        |world| world.job.config.host_triple = "aarch64-unknown-linux-gnu".to_owned(),
    ];
    let edited = edits.map(|(name, from, to)| World::new().edited(name, from, to));
    let changed = changes.map(|change| {
        let mut world = World::new();
        change(&mut world);
        world
    });
    let warm = Warm::new();
    for (number, world) in edited.iter().chain(&changed).enumerate() {
        let fresh = world.fresh();
        assert!(fresh != warm.result, "edit {number} changes nothing");
        assert!(
            world.cached(warm.copy(<[u8]>::to_vec).path()) == fresh,
            "edit {number} is missed"
        );
    }
}

#[test]
fn it_is_kept_after_edits_that_do_not() {
    let warm = Warm::new();
    for (name, from, to, rewritten) in [
        ("main.rs", "", "", 0),
        (
            "main.rs",
            "51 + quiet!();",
            "quiet!();\nprintln!(\"}\");",
            0,
        ),
        ("main.rs", "61", "\n62", 0),
        (
            "main.rs",
            "// end",
            "/// New.\nfn new(x: u64, out: &mut u64) {}\nstruct New;\nimpl New {}",
            0,
        ),
        ("far.rs", "fn idle", "fn busy", 0),
        ("shapes/mod.rs", "| 8", "| 9", 0),
        ("main.rs", "41", "42", 1),
    ] {
        let folder = warm.copy(<[u8]>::to_vec);
        let before = entries(folder.path());
        assert!(World::new().edited(name, from, to).cached(folder.path()) == warm.result);
        let mut after = entries(folder.path());
        after.retain(|path, inode| before.get(path) != Some(inode));
        assert_eq!(after.len(), rewritten, "after `{to}`");
    }
}

#[test]
fn damaged_entries_are_made_again() {
    type Damage = fn(&[u8]) -> Vec<u8>;
    let damages: [Damage; 4] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0xff; bytes.len()],
        |bytes| {
            let at = bytes.windows(6).position(|text| text == b".entry").unwrap();
            [&bytes[..at], b"!", &bytes[at + 1..]].concat()
        },
    ];
    let warm = Warm::new();
    for damage in damages {
        let folder = warm.copy(damage);
        assert!(World::new().cached(folder.path()) == warm.result);
        let repaired = entries(folder.path());
        assert!(World::new().cached(folder.path()) == warm.result);
        assert_eq!(entries(folder.path()), repaired);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_no_error() {
    let (folder, expected) = (TempDir::new().unwrap(), World::new().fresh());
    // A file in place of the folder stops even a user who ignores permissions.
    fs::write(folder.path().join("file"), "").unwrap();
    assert!(World::new().cached(&folder.path().join("file/cache")) == expected);
    fs::remove_file(folder.path().join("file")).unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o555)).unwrap();
    assert!(World::new().cached(folder.path()) == expected);
}

#[test]
fn builds_of_different_sources_can_share_it_at_once() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for value in ["= 11", "= 12", "= 13"] {
            let (world, folder) = (World::new().edited("main.rs", "= 11", value), folder.path());
            scope.spawn(move || {
                let fresh = world.fresh();
                (0..3).for_each(|_| assert!(world.cached(folder) == fresh));
            });
        }
    });
}

#[test]
fn it_keeps_to_its_size_and_clears_what_killed_builds_left() {
    let folder = TempDir::new().unwrap();
    let name = |number| format!("k{number}");
    let kernel = |number| {
        format!(
            "fn {}(x: u64, out: &mut u64) {{ *out = x; }}\n",
            name(number)
        )
    };
    let source = Arc::new(MemorySource::new((0..60).map(kernel).collect::<String>()));
    let open = |bytes| Compiler::with_cache(source.clone(), folder.path().to_owned(), bytes);
    open(u64::MAX).compile(job(&name(0))).unwrap();
    let entry = entries(folder.path()).into_keys().next().unwrap();
    let max_bytes = 40 * entry.metadata().unwrap().len();
    let compiler = open(max_bytes);
    let draft = entry.with_file_name("draft-0");
    fs::write(&draft, vec![0; max_bytes as usize]).unwrap();
    fs::write(&entry, "").unwrap();
    for number in 0..60 {
        compiler.compile(job(&name(number))).unwrap();
    }
    let files = entries(folder.path());
    let bytes: u64 = files
        .keys()
        .map(|path| path.metadata().unwrap().len())
        .sum();
    assert!(
        bytes <= max_bytes && (8..60).contains(&files.len()),
        "{bytes} bytes in {files:?}"
    );
    assert!(!draft.exists());
}
