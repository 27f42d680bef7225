//! Runs the passes on each case in `files/*.ir`, and checks the comments beside its lines.
//!
//! A line of `===` and a title starts a case. Within it:
//!
//! - `; with: always`, `force`, `arch 80` or `block 256` changes the settings.
//! - `; stage: fold` picks the stage that later checks read; at first it is `optimise`.
//! - `; versions: wide guarded` also runs `specialise`, which must make exactly these versions.
//!   Each adds two stages, such as `wide` for its code and `wide.guard` for its guard, in which
//!   `[56]` is the argument at that offset of the parameter block. The first argument is at 40.
//! - `; check: text` must be found, after the previous match in that stage.
//! - `; not: text` must not be anywhere in the stage, and `; count: 2 text` exactly so often.
//! - `; conditions: 5` counts those of a guard.
//! - `; property: uses_warp: true` must be among the kernel's properties.
//! - `; error: text` and `; remark: text` need one that is located at this line. A case has no
//!   other errors.

use std::path::Path;

use crate::opt::{self, Settings};
use crate::target::{Nvptx, Target};
use crate::{GuardStep, Inlining, Report, ir};

/// Each directive's line, keyword and text.
fn directives(case: &str) -> Vec<(u32, &str, &str)> {
    let lines = case.lines().zip(1..);
    let comments = lines.flat_map(|(line, number)| {
        line.split("; ")
            .skip(1)
            .map(move |comment| (number, comment))
    });
    let split = comments.filter_map(|(number, comment)| Some((number, comment.split_once(": ")?)));
    split
        .map(|(number, (keyword, text))| (number, keyword, text.trim()))
        .collect()
}

fn settings(directives: &[(u32, &str, &str)]) -> Settings {
    let mut settings = Settings::default();
    for &(_, _, text) in directives.iter().filter(|directive| directive.1 == "with") {
        match text.split_once(' ').unwrap_or((text, "")) {
            ("always", _) => settings.inlining = Inlining::Always,
            ("force", _) => settings.inlining = Inlining::Force,
            ("arch", number) => {
                settings.target = Nvptx {
                    arch: number.parse().unwrap(),
                }
                .info()
            }
            ("block", number) => settings.block = Some([number.parse().unwrap(), 1, 1]),
            _ => panic!("`{text}` is no setting"),
        }
    }
    settings
}

fn check(case: &str) -> Result<(), String> {
    let directives = directives(case);
    let mut kernel = ir::parse(case).map_err(|error| error.to_string())?;
    let mut report = Report {
        stages: Some(Vec::new()),
        ..Report::default()
    };
    let settings = settings(&directives);
    let outcome = opt::run(&mut kernel, &settings, &mut report);
    let mut versions = Vec::new();
    if directives.iter().any(|directive| directive.1 == "versions") {
        let made = opt::specialise(&kernel, &settings, &mut report);
        for version in made.map_err(|error| error.to_string())? {
            let name = version.kind.name();
            let stages = report.stages.get_or_insert_default();
            stages.push((format!("{name}.ir"), version.kernel.to_string()));
            stages.push((
                format!("{name}.guard"),
                GuardStep::describe(&version.guard, &[]).join("\n"),
            ));
            versions.push(name);
        }
    }
    let properties = format!("{:?}", outcome.as_ref().ok());
    let errors = outcome.err().unwrap_or_default();
    let stages = report.stages.unwrap_or_default();
    let stage = |name: &str| {
        stages
            .iter()
            .find(|stage| stage.0.trim_end_matches(".ir") == name)
            .map_or("", |stage| &stage.1)
    };
    if errors.len()
        != directives
            .iter()
            .filter(|directive| directive.1 == "error")
            .count()
    {
        return Err(format!("the errors are {errors:#?}"));
    }
    let (mut text, mut position) = (stage("optimise"), 0);
    for &(line, keyword, wanted) in &directives {
        let holds = match keyword {
            "with" => true,
            "versions" => versions.join(" ") == wanted,
            "property" => properties.contains(wanted),
            "stage" => {
                (text, position) = (stage(wanted), 0);
                !text.is_empty()
            }
            "check" => text[position..]
                .find(wanted)
                .map(|at| position += at + wanted.len())
                .is_some(),
            "conditions" => wanted.parse() == Ok(text.lines().count()),
            "not" => !text.is_empty() && !text.contains(wanted),
            "count" => wanted
                .split_once(' ')
                .is_some_and(|(count, wanted)| count.parse() == Ok(text.matches(wanted).count())),
            "error" => errors.iter().any(|error| {
                error.to_string().contains(wanted)
                    && error
                        .frames
                        .last()
                        .is_some_and(|frame| frame.position.line == line)
            }),
            "remark" => report.remarks.iter().any(|remark| {
                remark.message.contains(wanted)
                    && remark.position.as_ref().is_some_and(|at| at.line == line)
            }),
            _ => false,
        };
        if !holds {
            return Err(format!(
                "`{keyword}: {wanted}` fails on\n{text}{errors:#?}\n{:#?}",
                report.remarks
            ));
        }
    }
    if directives.is_empty() {
        Err("it checks nothing".to_owned())
    } else {
        Ok(())
    }
}

#[test]
fn every_case_meets_its_expectations() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/passes/files");
    let (mut cases, mut failures) = (0, Vec::new());
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        for case in std::fs::read_to_string(&path)
            .unwrap()
            .split("=== ")
            .skip(1)
        {
            let (title, case) = case.split_once('\n').unwrap();
            cases += 1;
            failures.extend(
                check(case)
                    .err()
                    .map(|cause| format!("{}, {title}: {cause}", path.display())),
            );
        }
    }
    assert!(
        cases > 0 && failures.is_empty(),
        "{}",
        failures.join("\n\n")
    );
}
