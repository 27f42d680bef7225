//! A user's project outside the checkout, which gets `kernel-rt` through a git URL.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

/// Kept between runs, so that the compiler is built once for all projects.
const TARGET_TMPDIR: &str = env!("CARGO_TARGET_TMPDIR");

/// What most projects have in their manifests.
pub const DEPENDENCIES: &str = "[dependencies]\nkernel-rt = { GIT }";

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

/// Commits the working tree to a repository of its own. The same files give the same commit.
fn git_dependency() -> &'static str {
    static DEPENDENCY: OnceLock<String> = OnceLock::new();
    DEPENDENCY.get_or_init(|| {
        let repository = Path::new(TARGET_TMPDIR).join("snapshot.git");
        fs::create_dir_all(&repository).unwrap();
        // Test runners may give each test a process.
        let lock = File::create(repository.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        let git = |args: &[&str]| {
            let mut git = Command::new("git");
            git.arg("--git-dir")
                .arg(&repository)
                .args(args)
                .current_dir(checkout())
                .env_remove("GIT_INDEX_FILE");
            for role in ["AUTHOR", "COMMITTER"] {
                for (key, value) in [
                    ("NAME", "test"),
                    ("EMAIL", "test@localhost"),
                    ("DATE", "@1000000000 +0000"),
                ] {
                    git.env(format!("GIT_{role}_{key}"), value);
                }
            }
            succeeded(git.output().unwrap()).trim().to_owned()
        };
        git(&["init", "--quiet", "--bare"]);
        git(&["--work-tree=.", "add", "--all"]);
        let commit = git(&[
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            "Snapshot",
            &git(&["write-tree"]),
        ]);
        git(&["update-ref", "HEAD", &commit]);
        format!("git = \"file://{}\"", repository.display())
    })
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        output.status.success(),
        "{}\n{stdout}\n{stderr}",
        output.status
    );
    stdout.into_owned()
}

#[track_caller]
pub fn failed(output: Output) -> String {
    assert!(!output.status.success(), "it should have failed");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// A package, and the root of a workspace. `rest` ends its manifest; see [`Project::package`].
    pub fn new(name: &str, rest: &str) -> Project {
        Project::with_default_profile(name, &format!("{rest}\n[profile.dev]\ndebug = false"))
    }

    pub fn with_default_profile(name: &str, rest: &str) -> Project {
        let folder =
            std::env::temp_dir().join(format!("kernel test {name} {}", std::process::id()));
        let project = Project { folder };
        project.package(".", name, 2024, &format!("{rest}\n[workspace]"));
        fs::copy(
            checkout().join("Cargo.lock"),
            project.folder.join("Cargo.lock"),
        )
        .unwrap();
        project
    }

    /// Writes a manifest. `GIT` in `rest` stands for the key that says where `kernel-rt` is.
    pub fn package(&self, folder: &str, name: &str, edition: u32, rest: &str) {
        let rest = rest.replace("GIT", git_dependency());
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n{rest}\n"
        );
        self.write(&format!("{folder}/Cargo.toml"), &manifest);
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.folder.join(path)).unwrap();
        assert!(text.contains(from), "{path} lacks {from}");
        self.write(path, &text.replace(from, to));
    }

    /// Cargo with these words as its arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut cargo = self.tool(env!("CARGO"));
        cargo.arg("--quiet").args(words.split(' '));
        cargo
    }

    /// A program to run in the project, on `cpu`, and with nothing that points to CUDA or LLVM.
    pub fn tool(&self, program: impl AsRef<OsStr>) -> Command {
        let mut tool = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if ["CUDA", "LLVM", "KERNEL_"]
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                tool.env_remove(name);
            }
        }
        tool.current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", Project::target())
            .env("CARGO_TERM_COLOR", "never")
            .env("KERNEL_DEVICE", "cpu");
        tool
    }

    /// Gives what a successful run of cargo prints.
    #[track_caller]
    pub fn cargo(&self, words: &str) -> String {
        succeeded(self.command(words).output().unwrap())
    }

    pub fn target() -> PathBuf {
        Path::new(TARGET_TMPDIR).join("projects")
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
