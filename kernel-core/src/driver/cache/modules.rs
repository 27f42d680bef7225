//! Fingerprints the regions of a crate's module files, and finds those that one kernel depends on.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint;
use super::recorder::Recorder;
use crate::front::dep_tracking::{DepKey, LocalModules, Region, mentions};

/// The regions that share one key.
#[derive(Default)]
struct Group {
    regions: Vec<Region>,
    fingerprint: OnceCell<u64>,
    /// The values that their text names.
    uses: OnceCell<Vec<DepKey>>,
}

pub struct ModuleIndex {
    unconditional: Vec<Region>,
    /// The fingerprint of the unconditional regions, which also shows which files exist.
    unconditional_fingerprint: u64,
    groups: FxHashMap<DepKey, Group>,
    /// The values that are named in the unconditional regions, or in the first `texts_seen` texts
    /// of the recorder.
    always_used: RefCell<Option<FxHashSet<DepKey>>>,
    texts_seen: Cell<usize>,
}

impl ModuleIndex {
    pub fn new<'a>(modules: &LocalModules, paths: impl Iterator<Item = &'a str>) -> ModuleIndex {
        // A file that exists has at least one region, which marks its end.
        let files: Vec<_> = paths.filter_map(|path| modules.regions(path)).collect();
        let (mut unconditional, mut groups) = (Vec::new(), FxHashMap::<DepKey, Group>::default());
        groups.reserve(files.iter().map(Vec::len).sum());
        for region in files.into_iter().flatten() {
            match region.key {
                Some(key) => groups.entry(key).or_default().regions.push(region),
                None => unconditional.push(region),
            }
        }
        ModuleIndex {
            // A set suffices, because each region's hash includes its place. One more call of the
            // same macro in the same place then changes nothing.
            unconditional_fingerprint: fingerprint(
                unconditional
                    .iter()
                    .map(fingerprint)
                    .collect::<BTreeSet<_>>(),
            ),
            unconditional,
            groups,
            always_used: RefCell::default(),
            texts_seen: Cell::new(0),
        }
    }

    /// The fingerprint of the unconditional regions and of those with these keys.
    pub fn fingerprint(&self, keys: impl Iterator<Item = DepKey>) -> u64 {
        let of_group = |group: &Group| {
            *group
                .fingerprint
                .get_or_init(|| fingerprint(&group.regions))
        };
        let groups = keys.map(|key| self.groups.get(&key).map_or(0, of_group));
        fingerprint((self.unconditional_fingerprint, groups.collect::<Vec<_>>()))
    }

    /// Narrows `asked`, the keys that any kernel so far has needed, to those that matter to the
    /// kernel in `request`.
    ///
    /// The front end memoises its queries, so it cannot say which kernel needed which key. But code
    /// can use a value only if some text that it depends on has that value's name. So every key
    /// that is not a value is kept, and a value is kept if it is reachable by name from a text that
    /// is kept.
    pub fn needed(&self, asked: Vec<DepKey>, request: &str, recorder: &Recorder) -> Vec<DepKey> {
        let (values, mut needed): (Vec<DepKey>, Vec<DepKey>) =
            asked.into_iter().partition(|key| self.is_value(key));
        let mut values: FxHashSet<DepKey> = values.into_iter().collect();
        let always_used = self.always_used(recorder).into_iter();
        let named = always_used.chain(self.values_in(request));
        needed.extend(named.filter(|key| values.remove(key)));
        let mut next = 0;
        while let Some(key) = needed.get(next) {
            let uses = self.groups.get(key).map_or(&[][..], |group| {
                let find = || Vec::from_iter(self.values_used_by(&group.regions));
                group.uses.get_or_init(find)
            });
            needed.extend(uses.iter().filter(|key| values.remove(key)));
            next += 1;
        }
        needed
    }

    /// Whether only functions, constants and statics have this key.
    fn is_value(&self, key: &DepKey) -> bool {
        (self.groups.get(key)).is_some_and(|group| group.regions.iter().all(Region::is_value))
    }

    fn values_in(&self, text: &str) -> impl Iterator<Item = DepKey> {
        mentions(text).filter(|key| self.is_value(key))
    }

    fn values_used_by(&self, regions: &[Region]) -> FxHashSet<DepKey> {
        let texts = regions.iter().map(Region::text_that_uses_values);
        texts.flat_map(|text| self.values_in(text)).collect()
    }

    /// The values that any kernel may use: those named in unconditional regions, included files,
    /// dependencies and macro output.
    fn always_used(&self, recorder: &Recorder) -> FxHashSet<DepKey> {
        let mut used = self.always_used.borrow_mut();
        let used = used.get_or_insert_with(|| self.values_used_by(&self.unconditional));
        for text in recorder.texts_after(self.texts_seen.get()) {
            used.extend(self.values_in(&text));
            self.texts_seen.set(self.texts_seen.get() + 1);
        }
        used.clone()
    }
}
