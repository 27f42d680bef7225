//! The check, on a pack of shell scripts that hang and fail on request.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stand_ins");

/// A machine with a pack, and a `PATH` that has only what the check and the stand-ins need.
struct Machine(TempDir);

struct Results {
    code: Option<i32>,
    summary: String,
}

impl Machine {
    fn new() -> Machine {
        let folder = TempDir::with_prefix_in("gpu check", env!("CARGO_TARGET_TMPDIR"));
        let machine = Machine(folder.unwrap());
        for folder in ["bin", "pack/tests", "pack/baselines"] {
            fs::create_dir_all(machine.path(folder)).unwrap();
        }
        // The check looks for the pack where a symbolic link would lead.
        fs::hard_link(
            env!("CARGO_BIN_EXE_gpu-check"),
            machine.path("pack/gpu-check"),
        )
        .unwrap();
        let link = |name, to| symlink(Path::new(STAND_INS).join(name), machine.path(to)).unwrap();
        link("edges", "pack/edges");
        link("compare", "pack/compare");
        link("launch", "pack/launch");
        link("suite", "pack/tests/runtime");
        link("suite", "pack/tests/simd");
        link("suite", "pack/tests/tensor");
        link("ncu", "bin/ncu");
        link("compute-sanitizer", "bin/compute-sanitizer");
        for name in ["cat", "setsid", "sleep", "timeout"] {
            let path = env::var_os("PATH").unwrap();
            let mut files = env::split_paths(&path).map(|folder| folder.join(name));
            let file = files.find(|file| file.exists()).unwrap();
            symlink(file, machine.path("bin").join(name)).unwrap();
        }
        machine.write("pack/version.txt", "a commit");
        machine.write(
            "pack/edges-remarks.txt",
            "`blur`: the CPU runs 16 threads at a time",
        );
        let counts = "kernel bank_conflicts executed_sass store_sectors load_sectors\nsecond 4 1490 320 16000";
        machine.write("pack/counts.txt", counts);
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Runs the check with settings for the stand-ins, and sees that it leaves no process behind.
    fn run(&self, arguments: &str, settings: &[(&str, &str)]) -> Results {
        let output = Command::new(self.path("pack/gpu-check"))
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env_clear()
            .env("PATH", self.path("bin"))
            .env("CUDA_HOME", self.0.path())
            .env("STAND_INS", STAND_INS)
            .env("PIDS", self.path("pids"))
            .envs(settings.iter().copied())
            .output()
            .unwrap();
        for pid in fs::read_to_string(self.path("pids"))
            .unwrap_or_default()
            .lines()
        {
            // A process that has ended has no command line, even before it is reaped.
            let has_ended = || {
                fs::read(format!("/proc/{pid}/cmdline"))
                    .unwrap_or_default()
                    .is_empty()
            };
            let start = Instant::now();
            while !has_ended() {
                assert!(
                    start.elapsed().as_secs() < 5,
                    "process {pid} was left running"
                );
                thread::sleep(Duration::from_millis(10));
            }
        }
        Results {
            code: output.status.code(),
            summary: fs::read_to_string(self.path("gpu-check-results/summary.md"))
                .unwrap_or_default(),
        }
    }
}

impl Results {
    #[track_caller]
    fn expect(&self, code: i32, parts: &[&str]) -> &Results {
        assert_eq!(self.code, Some(code), "{}", self.summary);
        self.has(parts)
    }

    #[track_caller]
    fn has(&self, parts: &[&str]) -> &Results {
        for part in parts {
            assert!(
                self.summary.contains(part),
                "no {part:?} in:\n{}",
                self.summary
            );
        }
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Results {
        assert!(
            !self.summary.contains(part),
            "{part:?} in:\n{}",
            self.summary
        );
        self
    }
}

#[test]
fn a_good_run_has_every_steps_figures() {
    let machine = Machine::new();
    machine.run("run", &[]).expect(
        0,
        &[
            "- GPU: Stand-in GPU",
            "| `cuda` | a stand-in | 7.00ms | `edges-cuda.png`, the same as on `cpu` |",
            "| time of first |\n| time of second |",
            "| `second` | 1500 / 1490 | 16384 / 16000 | 321 / 320 | 5 / 4 | 2000 | 0.750 |",
            "| `third` | 1500 / none |",
            "| `tests` | passed | 60 | 0 | 0 | 0 |",
            "| `sanitizers` | passed | 15 | 0 | 0 | 0 |",
            "a launch takes 123 ns",
            "Open an issue",
        ],
    );
    assert!(
        fs::read_dir(machine.path("gpu-check-results"))
            .unwrap()
            .count()
            <= 8
    );
}

#[test]
fn the_simulated_driver_is_named_and_gives_no_times() {
    let results = Machine::new().run("run", &[("GPU", "Simulated GPU, sm_90")]);
    results.expect(
        0,
        &[
            "this ran on the simulated driver",
            "| `cuda` | a stand-in |  |",
            "| `ncu` | skipped |",
        ],
    );
    results.lacks("123 ns");
}

#[test]
fn a_run_ends_in_time_when_everything_hangs() {
    let cases =
        "edges-cpu edges-cuda gpu-first gpu-second once-first once-second once t1 t17 launch";
    for hangs in ["all", cases] {
        let start = Instant::now();
        let results = Machine::new().run("run --seconds 6", &[("HANG", hangs)]);
        assert!(start.elapsed() < Duration::from_secs(9), "{hangs}");
        results.expect(1, &["timed out after"]).lacks("unfinished");
    }
}

#[test]
fn a_kernel_that_hangs_or_fails_loses_only_its_row() {
    let settings = [("HANG", "gpu-second"), ("FAIL", "gpu-third once-first")];
    Machine::new()
        .run("bench,ncu --seconds 54", &settings)
        .expect(
            1,
            &[
                "| time of first |\n| time of fourth |",
                "`second` **failed**: timed out after 3.0s",
                "`third` **failed**: exit status: 1: `Error: gpu-third went wrong`",
                "| `ncu` | **failed** | 3 | 1 | 0 | 0 |",
            ],
        );
}

#[test]
fn a_test_that_hangs_or_fails_is_found_among_its_batch() {
    let machine = Machine::new();
    for suite in ["pack/tests/simd", "pack/tests/tensor"] {
        fs::remove_file(machine.path(suite)).unwrap();
    }
    let settings = [
        ("HANG", "t2"),
        ("FAIL", "t5"),
        ("QUIT", "t18"),
        ("SKIP", "t19"),
    ];
    machine.run("tests --seconds 54", &settings).expect(
        1,
        &[
            "| `tests` | **failed** | 16 | 3 | 1 | 0 |",
            "`runtime t2` **failed**: timed out",
            "`runtime t5` **failed**: exit status: 1",
            "`runtime t18` **failed**: it did not print",
            "`runtime t19` skipped: this test needs sm_90",
        ],
    );
    machine.run("tests", &[("POISON", "1")]).expect(
        1,
        &[
            "| `tests` | **failed** | 20 | 1 | 0 | 0 |",
            "its tests pass alone, but not in one process",
        ],
    );
}

#[test]
fn cases_that_get_no_time_fail_the_check() {
    Machine::new()
        .run("edges --seconds 0", &[])
        .expect(1, &["| `edges` | **failed** |", "| 3 |"]);
}

#[test]
fn a_check_that_is_killed_leaves_its_rows() {
    let results = Machine::new().run("run", &[("KILL", "gpu-third")]);
    assert_eq!(results.code, None);
    results.has(&[
        "| `edges` | passed |",
        "| `bench` | **unfinished** | 2 |",
        "| time of second |",
    ]);
}

#[test]
fn a_different_picture_or_scalar_code_fails() {
    let machine = Machine::new();
    let results = machine.run("edges", &[("OTHER_PICTURE", "cuda")]);
    results.expect(1, &["`cuda` **failed**: `edges-cuda.png`, which differs"]);
    machine
        .run("edges", &[("FAIL", "edges-cpu")])
        .expect(1, &["with none from `cpu` to compare"]);
    assert!(!machine.path("gpu-check-results/edges-cpu.png").exists());

    machine.write(
        "pack/edges-remarks.txt",
        "`blur`: the CPU runs one thread at a time, as it must",
    );
    let results = machine.run("edges", &[]);
    if !results.summary.contains("lacks AVX2") {
        results.expect(1, &["not every kernel is vectorised"]);
    }
}

#[test]
fn what_cannot_run_is_skipped_and_never_passed() {
    let machine = Machine::new();
    let refusal = [(
        "NCU_ERROR",
        "ERR_NVGPUCTRPERM - The user does not have permission",
    )];
    machine.run("edges,ncu", &refusal).expect(
        0,
        &["| `ncu` | skipped | 0 |", "may not read the GPU's counters"],
    );

    for tool in ["bin/ncu", "bin/compute-sanitizer"] {
        fs::remove_file(machine.path(tool)).unwrap();
    }
    fs::remove_dir(machine.path("pack/baselines")).unwrap();
    let reasons = [
        "the pack has no baselines",
        "ncu is not installed",
        "compute-sanitizer is not installed",
    ];
    machine.run("run", &[]).expect(0, &reasons);
    // Nothing at all was checked.
    machine.run("bench,ncu,sanitizers", &[]).expect(1, &reasons);
}

#[test]
fn a_tool_that_gives_no_answer_fails() {
    let machine = Machine::new();
    for (step, setting, why) in [
        (
            "ncu",
            ("NCU_ERROR", "Failed to initialize"),
            "`==ERROR== Failed to initialize`",
        ),
        (
            "ncu",
            ("NCU_SEES_NOTHING", "1"),
            "did not report both launches",
        ),
        (
            "ncu",
            ("NCU_CONFLICTS", "n/a"),
            "no number for `l1tex__data_bank",
        ),
        (
            "sanitizers",
            ("FINDS", "memcheck"),
            "Invalid __global__ write",
        ),
        (
            "sanitizers",
            ("SILENT", "racecheck"),
            "did not print `RACECHECK SUMMARY",
        ),
        ("bench", ("FAIL", "list"), "**none could be opened**"),
    ] {
        machine.run(step, &[setting]).expect(1, &[why]);
    }
}

#[test]
fn the_command_line_names_the_steps_and_the_folder() {
    let machine = Machine::new();
    for wrong in ["bnch", "run --fast", "run a b", "run --seconds soon"] {
        assert_eq!(machine.run(wrong, &[]).code, Some(2), "{wrong}");
    }
    assert_eq!(machine.run("launch out/here", &[]).code, Some(0));
    let summary = fs::read_to_string(machine.path("out/here/summary.md")).unwrap();
    assert!(summary.contains("`launch`") && !summary.contains("`bench`"));
}
