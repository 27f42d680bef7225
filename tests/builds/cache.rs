//! Tests the cache and reproducible builds through cargo. kernel-core's tests try many more edits.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::project::{DEPENDENCIES, Project, failed, succeeded};

/// The cache's entries that hold `word`, with their inodes, which change when one is written again.
pub fn entries(word: &str) -> BTreeMap<PathBuf, u64> {
    let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let shards = list(Project::target().join("debug/deps/kernel-cache"));
    let files = shards.flat_map(|shard| list(shard.path()));
    let matching = files.filter_map(|file| {
        let has_word = String::from_utf8_lossy(&fs::read(file.path()).ok()?).contains(word);
        has_word.then_some((file.path(), file.metadata().ok()?.ino()))
    });
    matching.collect()
}

fn forget(word: &str) {
    for path in entries(word).into_keys() {
        fs::remove_file(path).unwrap();
    }
}

const PROGRAM: &str = r#"
use kernel_rt::prelude::*;

#[kernel]
fn remembered(x: u8, out: &mut [u8; 3]) {
    *out = [x + 1, env!("WORD").len() as u8, u8::from(cfg!(feature = "more"))];
}

fn main() {
    let device = Device::open().unwrap();
    let mut out = device.zeros(1).unwrap();
    let launched = remembered::launch(&device, 1, 254, &mut out).and_then(|()| out.to_vec());
    match launched {
        Ok(values) => print!("{values:?}"),
        Err(error) => print!("{error}"),
    }
}
"#;

#[test]
fn a_kernel_is_compiled_again_only_when_it_may_differ() {
    let project = Project::new("cached", &format!("{DEPENDENCIES}\n[features]\nmore = []"));
    project.write("src/main.rs", PROGRAM);
    forget("remembered");
    // Gives what the program prints, and whether the kernel was compiled.
    let run = |words: &str, word: &str| {
        let before = entries("remembered");
        let printed = succeeded(project.command(words).env("WORD", word).output().unwrap());
        (printed, entries("remembered") != before)
    };
    let expected = |printed: &str, compiled| (printed.to_owned(), compiled);
    assert_eq!(run("run", "a"), expected("[[255, 1, 0]]", true));
    project.edit("src/main.rs", "254", "7");
    assert_eq!(run("run", "a"), expected("[[8, 1, 0]]", false));
    assert_eq!(run("run", "abc"), expected("[[8, 3, 0]]", true));
    assert_eq!(
        run("run --features more", "abc"),
        expected("[[8, 3, 1]]", true)
    );

    project.edit("src/main.rs", "1, 7,", "1, 255,");
    assert!(run("run", "abc").0.contains("src/main.rs:6:13"));
    project.edit("src/main.rs", "#[kernel]", "\n#[kernel]");
    assert!(run("run", "abc").0.contains("src/main.rs:7:13"));
    let unchecked = "run --config profile.dev.package.cached.overflow-checks=false";
    assert_eq!(run(unchecked, "abc"), expected("[[0, 3, 0]]", true));

    // As if the compiler had been built again, with the same version.
    for file in fs::read_dir(Project::target().join("debug/deps"))
        .unwrap()
        .flatten()
    {
        if file
            .file_name()
            .to_string_lossy()
            .starts_with("libkernel_macros-")
        {
            let date = file.metadata().unwrap().modified().unwrap() - Duration::from_millis(1);
            File::open(file.path()).unwrap().set_modified(date).unwrap();
        }
    }
    project.edit("src/main.rs", "255", "254");
    assert_eq!(run(unchecked, "abc"), expected("[[255, 3, 0]]", true));

    project.edit("src/main.rs", "254", "253");
    let mut build = project.command("build");
    let errors = failed(
        build
            .env("WORD", "a")
            .env("KERNEL_CACHE_MB", "lots")
            .output()
            .unwrap(),
    );
    assert!(
        errors.contains("KERNEL_CACHE_MB must be a whole number"),
        "{errors}"
    );
}

#[test]
fn builds_give_the_same_bytes_cached_or_not_and_in_any_folder() {
    let program = concat!(
        include_str!("../../benches/kernels/softmax_rows/kernel.rs"),
        "fn main() { std::hint::black_box(softmax_rows::image()); }",
    );
    let build = |project: &Project, megabytes: &str| {
        project.write("src/main.rs", program);
        let mut cargo = project.command("build");
        cargo
            .env("CARGO_INCREMENTAL", "0")
            .env("KERNEL_CACHE_MB", megabytes);
        succeeded(cargo.output().unwrap());
        let binary = Project::target().join("debug/same");
        (
            fs::read(&binary).unwrap(),
            binary.metadata().unwrap().modified().unwrap(),
        )
    };
    let (here, there) = (
        Project::new("same", DEPENDENCIES),
        Project::new("elsewhere", ""),
    );
    fs::copy(
        here.folder.join("Cargo.toml"),
        there.folder.join("Cargo.toml"),
    )
    .unwrap();
    forget("softmax_rows");
    let builds: [(Vec<u8>, SystemTime); 3] =
        [build(&here, ""), build(&here, ""), build(&there, "0")];
    for [(earlier, earlier_date), (later, later_date)] in builds.array_windows() {
        assert!(earlier == later && earlier_date < later_date);
    }
}

#[test]
fn a_killed_build_leaves_nothing_that_harms_the_next() {
    const KERNELS: u32 = 8;
    let project = Project::new("killed", DEPENDENCIES);
    let each = |text: &dyn Fn(u32) -> String| (1..=KERNELS).map(text).collect::<String>();
    let kernels =
        each(&|n| format!("#[kernel] fn interrupted{n}(out: &mut u32) {{ *out += {n}; }}\n"));
    let launches = each(&|n| format!("interrupted{n}::launch(&device, 1, &mut out).unwrap();\n"));
    let main = format!(
        "let device = Device::open().unwrap(); let mut out = device.zeros(1).unwrap();
        {launches} print!(\"{{:?}}\", out.to_vec().unwrap());"
    );
    let program = format!("use kernel_rt::prelude::*;\n{kernels}fn main() {{ {main} }}");
    project.write("src/main.rs", &program);
    forget("interrupted");

    let mut cargo = project.command("build").process_group(0).spawn().unwrap();
    while entries("interrupted").len() < 2 {
        assert!(cargo.try_wait().unwrap().is_none(), "the build ended early");
        std::thread::sleep(Duration::from_millis(50));
    }
    // SAFETY: it takes no pointer. The group is cargo's own, and cargo has not been waited for.
    unsafe { libc::killpg(cargo.id() as i32, libc::SIGKILL) };
    cargo.wait().unwrap();
    assert_eq!(project.cargo("run"), "[36]");
}
