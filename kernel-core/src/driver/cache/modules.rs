//! Digests of the parts of a crate's module files, and which of them one kernel depends on.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::digest;
use super::recorder::Recorder;
use crate::front::dep_tracking::{Key, LocalModules, Part, mentions};

/// The parts that have one key.
#[derive(Default)]
struct Group {
    parts: Vec<Part>,
    digest: OnceCell<u64>,
    /// The values that their text names.
    uses: OnceCell<Vec<Key>>,
}

pub struct ModuleIndex {
    skeleton: Vec<Part>,
    /// Covers which files exist, too.
    skeleton_digest: u64,
    groups: FxHashMap<Key, Group>,
    /// The values that are named in the skeleton, or in the first `texts_seen` other texts that were read.
    always_used: RefCell<Option<FxHashSet<Key>>>,
    texts_seen: Cell<usize>,
}

impl ModuleIndex {
    pub fn new<'a>(modules: &LocalModules, paths: impl Iterator<Item = &'a str>) -> ModuleIndex {
        // A file that exists has at least the part that marks its end.
        let files: Vec<_> = paths.filter_map(|path| modules.parts(path)).collect();
        let (mut skeleton, mut groups) = (Vec::new(), FxHashMap::<Key, Group>::default());
        groups.reserve(files.iter().map(Vec::len).sum());
        for part in files.into_iter().flatten() {
            match part.key {
                Some(key) => groups.entry(key).or_default().parts.push(part),
                None => skeleton.push(part),
            }
        }
        ModuleIndex {
            // Each part knows its place, and one more call of the same macro there changes nothing.
            skeleton_digest: digest(skeleton.iter().map(digest).collect::<BTreeSet<_>>()),
            skeleton,
            groups,
            always_used: RefCell::default(),
            texts_seen: Cell::new(0),
        }
    }

    /// A digest of the skeleton, and of the parts with these keys.
    pub fn digest(&self, keys: impl Iterator<Item = Key>) -> u64 {
        let of_group = |group: &Group| *group.digest.get_or_init(|| digest(&group.parts));
        let groups = keys.map(|key| self.groups.get(&key).map_or(0, of_group));
        digest((self.skeleton_digest, groups.collect::<Vec<_>>()))
    }

    /// Those of the keys `asked`, for any kernel so far, that matter to the kernel that `request` names.
    ///
    /// The front end remembers its answers, so it cannot say which kernel needed which. But no code
    /// can use a value unless some text that it depends on has that value's name.
    pub fn needed(&self, asked: Vec<Key>, request: &str, recorder: &Recorder) -> Vec<Key> {
        let (values, mut needed): (Vec<Key>, Vec<Key>) =
            asked.into_iter().partition(|key| self.is_value(key));
        let mut values: FxHashSet<Key> = values.into_iter().collect();
        let named = self
            .always_used(recorder)
            .into_iter()
            .chain(self.values_in(request));
        needed.extend(named.filter(|key| values.remove(key)));
        let mut next = 0;
        while let Some(key) = needed.get(next) {
            let uses = self.groups.get(key).map_or(&[][..], |group| {
                group
                    .uses
                    .get_or_init(|| self.values_used_by(&group.parts).into_iter().collect())
            });
            needed.extend(uses.iter().filter(|key| values.remove(key)));
            next += 1;
        }
        needed
    }

    /// Whether only functions, constants and statics have this key.
    fn is_value(&self, key: &Key) -> bool {
        (self.groups.get(key)).is_some_and(|group| group.parts.iter().all(Part::is_value))
    }

    fn values_in(&self, text: &str) -> impl Iterator<Item = Key> {
        mentions(text).filter(|key| self.is_value(key))
    }

    fn values_used_by(&self, parts: &[Part]) -> FxHashSet<Key> {
        let texts = parts.iter().map(Part::text_that_uses_values);
        texts.flat_map(|text| self.values_in(text)).collect()
    }

    /// An included file can name the crate's values, and so can a device library's macro.
    fn always_used(&self, recorder: &Recorder) -> FxHashSet<Key> {
        let mut used = self.always_used.borrow_mut();
        let used = used.get_or_insert_with(|| self.values_used_by(&self.skeleton));
        for text in recorder.texts_after(self.texts_seen.get()) {
            used.extend(self.values_in(&text));
            self.texts_seen.set(self.texts_seen.get() + 1);
        }
        used.clone()
    }
}
