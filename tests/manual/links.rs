//! Checks that the manual's links resolve, that its index is complete, and that no snippet goes untested.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const INDEX: &str = "docs/README.md";

fn root() -> PathBuf {
    fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap()
}

/// The text of the README, the changelog and each page at any depth under `docs`, by absolute path.
fn pages() -> BTreeMap<PathBuf, String> {
    let mut pending =
        Vec::from(["README.md", "CHANGELOG.md", "docs"].map(|name| root().join(name)));
    let mut pages = BTreeMap::new();
    while let Some(path) = pending.pop() {
        if let Ok(folder) = fs::read_dir(&path) {
            pending.extend(folder.map(|entry| entry.unwrap().path()));
        } else if path.extension() == Some("md".as_ref()) {
            pages.insert(path.clone(), fs::read_to_string(path).unwrap());
        }
    }
    pages
}

fn parse(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// The destinations of the links and images that lead into the repository.
fn links(text: &str) -> impl Iterator<Item = String> {
    let links = parse(text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    });
    links.filter(|link| !link.contains("://"))
}

/// The anchors that GitHub gives to a page's headings. A repeated heading gets a suffix: `-1`, `-2` and so on.
fn anchors(text: &str) -> BTreeSet<String> {
    let (mut anchors, mut repeats, mut heading) = (BTreeSet::new(), HashMap::new(), String::new());
    for event in parse(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading += &words,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                let slug = heading.to_lowercase().replace(' ', "-");
                let count = repeats.entry(slug.clone()).and_modify(|count| *count += 1);
                anchors.insert(match count.or_insert(0) {
                    0 => slug,
                    count => format!("{slug}-{count}"),
                });
            }
            _ => {}
        }
    }
    anchors
}

/// The file that a link on `page` leads to, or `None` if the file or its anchor does not exist.
fn resolve(page: &Path, link: &str) -> Option<PathBuf> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        file => fs::canonicalize(page.parent()?.join(file)).ok()?,
    };
    let has_anchor = |text: String| anchors(&text).contains(anchor);
    (anchor.is_empty() || fs::read_to_string(&target).is_ok_and(has_anchor)).then_some(target)
}

#[test]
fn anchors_are_those_of_github() {
    let text = "# `Chunk<T>` and [more](x.md)\ntext\n```sh\n# no\n```\n## Limits\n## Limits";
    assert_eq!(
        Vec::from_iter(anchors(text)),
        ["chunkt-and-more", "limits", "limits-1"]
    );
}

#[test]
fn every_link_resolves() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let dangling = links(&text).filter(|link| resolve(&page, link).is_none());
        broken.extend(dangling.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_links_to_every_page() {
    let (pages, index) = (pages(), root().join(INDEX));
    let listed = Vec::from_iter(links(&pages[&index]).filter_map(|link| resolve(&index, &link)));
    for page in pages
        .keys()
        .filter(|page| page.starts_with(root().join("docs")))
    {
        assert!(
            *page == index || listed.contains(page),
            "add {page:?} to {INDEX}"
        );
    }
}

#[test]
fn every_rust_snippet_is_a_doctest() {
    for (page, text) in pages() {
        let is_listed = crate::DOCTESTED
            .iter()
            .any(|path| root().join(path) == page);
        for event in parse(&text) {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) = event {
                let is_rust = kind.is_empty() || kind.starts_with("rust");
                assert!(is_listed || !is_rust, "add {page:?} to tests/manual/lib.rs");
                assert!(!kind.contains("ignore"), "{page:?} ignores a snippet");
            }
        }
    }
}
