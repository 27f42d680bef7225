//! What the stages say as they work.

use super::Remark;

/// Collects remarks and, on request, the text of each stage.
#[derive(Debug, Default)]
pub struct Report {
    /// What the passes report.
    pub remarks: Vec<Remark>,
    /// A file name and text for each stage; `None` if nobody asked.
    pub stages: Option<Vec<(String, String)>>,
}

impl Report {
    /// An empty report.
    pub fn new(keeps_stages: bool) -> Report {
        Report {
            remarks: Vec::new(),
            stages: keeps_stages.then(Vec::new),
        }
    }

    /// An empty report that wants what this one does.
    pub(crate) fn fork(&self) -> Report {
        Report::new(self.stages.is_some())
    }

    /// Takes in a fork. `prefix` starts the names of its stages.
    pub(crate) fn join(&mut self, fork: Report, prefix: &str) {
        // Several versions of a kernel may give the same remark.
        let is_new = |remark: &Remark| remark.pass != "local" || !self.remarks.contains(remark);
        let remarks = Vec::from_iter(fork.remarks.into_iter().filter(is_new));
        self.remarks.extend(remarks);
        for (name, text) in fork.stages.into_iter().flatten() {
            self.stage(&format!("{prefix}{name}"), || text);
        }
    }

    /// Keeps a stage under the file name `name`, if stages are wanted.
    pub fn stage(&mut self, name: &str, text: impl FnOnce() -> String) {
        if let Some(stages) = &mut self.stages {
            stages.push((name.to_owned(), text()));
        }
    }
}
