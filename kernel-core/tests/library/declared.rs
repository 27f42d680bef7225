//! Every stable method of a modelled type must be declared, or a user's trait method of that name would take its place.

use std::collections::BTreeSet;
use std::path::Path;

const FILES: &[(&str, &str)] = include!("../../library/files.rs");

#[test]
fn every_file_is_listed() {
    fn walk(root: &Path, folder: &Path, found: &mut BTreeSet<String>) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                walk(root, &path, found);
            } else {
                found.insert(
                    path.strip_prefix(root)
                        .unwrap()
                        .to_str()
                        .unwrap()
                        .replace('\\', "/"),
                );
            }
        }
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("library");
    let mut found = BTreeSet::new();
    for name in ["core", "rt"] {
        walk(&root, &root.join(name), &mut found);
    }
    assert_eq!(
        found,
        FILES.iter().map(|(path, _)| path.to_string()).collect()
    );
}
