//! Chooses the version that a launch runs, and remembers why better ones could not.

use std::collections::BTreeMap;
use std::sync::Mutex;

use kernel_abi::GuardStep;

use super::code::Code;
use super::version::{PassedOver, Version};
use crate::host::lock::lock;

/// The most guarded versions that a kernel has for one GPU: wide, guarded, likely and exact.
const MAX_GUARDED: usize = 4;

/// Why a guarded version cannot run a launch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rejection {
    /// The grid has too many blocks along y, and must be folded.
    TooTall,
    /// The launch fails the guard's condition at this position.
    Condition(u8),
}

/// The version that a launch ran, and the better ones that it could not.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub code: &'static Code,
    position: usize,
    /// For the versions just before the one that ran, in order. Earlier ones are for newer GPUs.
    rejections: [Option<Rejection>; MAX_GUARDED],
}

impl Choice {
    /// The first version that a GPU of this `arch` can run, and that passes `test`.
    pub fn new(
        code: &'static Code,
        arch: u32,
        test: impl Fn(&Version) -> Result<(), Rejection>,
    ) -> Option<Choice> {
        let first = code
            .versions
            .iter()
            .position(|version| version.arch <= arch)?;
        let (mut position, mut rejections) = (first, [None; MAX_GUARDED]);
        // Each GPU's versions end with a general one, which passes every test.
        while let Err(rejection) = test(&code.versions[position]) {
            rejections[position - first] = Some(rejection);
            position += 1;
        }
        Some(Choice {
            code,
            position,
            rejections,
        })
    }

    /// The version that ran.
    pub fn version(&self) -> &'static Version {
        &self.code.versions[self.position]
    }

    /// The version, with the reasons for passing over others.
    pub fn explained(&self) -> &'static Version {
        type Key = (usize, [Option<Rejection>; MAX_GUARDED]);
        // The result must live for ever, so each distinct one is made only once.
        static EXPLAINED: Mutex<BTreeMap<Key, &Version>> = Mutex::new(BTreeMap::new());
        let version = self.version();
        if self.position == 0 {
            return version;
        }
        let key = (std::ptr::from_ref(version).addr(), self.rejections);
        lock(&EXPLAINED).entry(key).or_insert_with(|| {
            let passed_over = self.passed_over().leak();
            Box::leak(Box::new(Version {
                passed_over,
                ..*version
            }))
        })
    }

    fn passed_over(&self) -> Vec<PassedOver> {
        let rejections = self.rejections.iter().flatten();
        let too_new = self.position - rejections.clone().count();
        let rejections = std::iter::repeat_n(None, too_new).chain(rejections.map(Some));
        let explain = |(version, rejection): (&'static Version, Option<&Rejection>)| {
            let needed = match rejection {
                None => format!("sm_{} or later", version.arch),
                Some(Rejection::TooTall) => {
                    format!("at most {} blocks along y", kernel_abi::MAX_GRID[1])
                }
                Some(&Rejection::Condition(position)) => {
                    GuardStep::describe(version.guard, self.code.param_names)
                        .swap_remove(position.into())
                }
            };
            let reason = format!("it needs {needed}");
            PassedOver { version, reason }
        };
        Vec::from_iter(self.code.versions.iter().zip(rejections).map(explain))
    }
}
