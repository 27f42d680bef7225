//! The results, as a page of Markdown.

use std::fmt;
use std::time::Duration;

use crate::steps::Step;

/// More lines than this for a step are left to the log.
const MAX_NOTES: usize = 30;

/// Why something did not pass.
pub enum Problem {
    Failed(String),
    /// It cannot run on this machine. That is not a pass, but does not fail the check.
    Skipped(String),
    /// The step's time was up before it could start.
    NotRun,
}

/// Whether something passed.
pub type Outcome<T = ()> = Result<T, Problem>;

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Problem {
        Problem::Failed(error.to_string())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Problem::Failed(why) => write!(f, "**failed**: {why}"),
            Problem::Skipped(why) => write!(f, "skipped: {why}"),
            Problem::NotRun => write!(f, "**not run**: the step's time was up"),
        }
    }
}

/// One step's part of the summary.
pub struct Section {
    step: &'static Step,
    passed: usize,
    failed: usize,
    skipped: usize,
    not_run: usize,
    /// A line for each failure and skip.
    notes: Vec<String>,
    /// The step's figures.
    pub body: String,
    /// `None` until the step has ended.
    pub took: Option<Duration>,
}

impl Section {
    /// Counts `count` cases that had this outcome.
    pub fn record(&mut self, name: &str, count: usize, outcome: &Outcome) {
        *match outcome {
            Ok(()) => &mut self.passed,
            Err(Problem::Failed(_)) => &mut self.failed,
            Err(Problem::Skipped(_)) => &mut self.skipped,
            Err(Problem::NotRun) => &mut self.not_run,
        } += count;
        if let Err(problem @ (Problem::Failed(_) | Problem::Skipped(_))) = outcome {
            self.notes.push(format!("`{name}` {problem}"));
        }
    }

    fn verdict(&self) -> Verdict {
        match self {
            Section { took: None, .. } => Verdict::Unfinished,
            _ if self.failed + self.not_run > 0 => Verdict::Failed,
            _ if self.passed > 0 => Verdict::Passed,
            _ if self.skipped > 0 => Verdict::Skipped,
            _ => Verdict::Failed,
        }
    }
}

#[derive(Clone, Copy)]
enum Verdict {
    Passed,
    Skipped,
    Failed,
    Unfinished,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::Passed => "passed",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "**failed**",
            Verdict::Unfinished => "**unfinished**",
        })
    }
}

/// All that is known so far.
pub struct Summary {
    /// What ran, and on what.
    pub setting: String,
    pub sections: Vec<Section>,
}

impl Summary {
    pub fn new(setting: String, steps: &[&'static Step]) -> Summary {
        let section = |&step| Section {
            step,
            passed: 0,
            failed: 0,
            skipped: 0,
            not_run: 0,
            notes: Vec::new(),
            body: String::new(),
            took: None,
        };
        let sections = steps.iter().map(section).collect();
        Summary { setting, sections }
    }

    /// Whether no step failed, and at least one ran.
    pub fn has_passed(&self) -> bool {
        let verdicts = || self.sections.iter().map(Section::verdict);
        verdicts().all(|verdict| matches!(verdict, Verdict::Passed | Verdict::Skipped))
            && verdicts().any(|verdict| matches!(verdict, Verdict::Passed))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Results of the GPU check\n\n{}\n", self.setting)?;
        writeln!(
            f,
            "| step | result | passed | failed | skipped | not run | seconds |"
        )?;
        writeln!(f, "| --- | --- | ---: | ---: | ---: | ---: | ---: |")?;
        for section @ Section {
            step,
            passed,
            failed,
            skipped,
            not_run,
            took,
            ..
        } in &self.sections
        {
            let (name, verdict) = (step.name, section.verdict());
            let took = took.map_or_else(String::new, |took| format!("{:.0}", took.as_secs_f64()));
            writeln!(
                f,
                "| `{name}` | {verdict} | {passed} | {failed} | {skipped} | {not_run} | {took} |"
            )?;
        }
        for Section {
            step, body, notes, ..
        } in &self.sections
        {
            let lines = notes.iter().take(MAX_NOTES);
            let mut list: String = lines.map(|note| format!("- {note}\n")).collect();
            if notes.len() > MAX_NOTES {
                list += &format!("- {} more are in `log.txt`.", notes.len() - MAX_NOTES);
            }
            let parts = [body.trim(), list.trim()].into_iter();
            let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
            if !parts.is_empty() {
                writeln!(f, "\n## {}\n\n{}", step.title, parts.join("\n\n"))?;
            }
        }
        writeln!(
            f,
            "\n## Reporting a result\n\n\
             A result from any GPU helps, whether it passed or not. Open an issue in the project's repository,\n\
             paste `summary.md` into it, and attach `log.txt`, which has each command, with its paths, and its output."
        )
    }
}
