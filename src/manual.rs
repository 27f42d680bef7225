//! Runs the manual's examples as doctests, and checks that its pages hang together.

macro_rules! pages {
    ($($(#[$only:meta])? $name:ident $path:literal)*) => {
        $(
            #[cfg(doctest)]
            $(#[$only])?
            #[doc = include_str!(concat!("../", $path))]
            mod $name {}
        )*

        #[cfg(test)]
        const DOCTESTED: &[&str] = &[$($path),*];
    };
}

pages! {
    readme "README.md"
    #[cfg(feature = "cust")]
    cust "docs/cust.md"
    debugging "docs/debugging.md"
    extending "docs/extending.md"
    guide "docs/guide.md"
    inlining "docs/inlining.md"
    inspecting "docs/inspecting.md"
    interop "docs/interop.md"
    language "docs/language.md"
    library "docs/library.md"
    overlays "docs/overlays.md"
    panics "docs/panics.md"
    reusable "docs/reusable.md"
    runtime "docs/runtime.md"
    safety "docs/safety.md"
    simd "docs/simd.md"
    streams "docs/streams.md"
    tensor_cores "docs/tensor-cores.md"
    threads "docs/threads.md"
    versions "docs/versions.md"
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

    /// Tests run in the repository's root.
    fn pages() -> impl Iterator<Item = (PathBuf, String)> {
        let docs = fs::read_dir("docs").unwrap();
        let paths = docs.map(|entry| entry.unwrap().path());
        paths.chain(["README.md".into()]).map(|path| {
            let text = fs::read_to_string(&path).unwrap();
            (path, text)
        })
    }

    fn links(text: &str) -> impl Iterator<Item = String> {
        Parser::new(text).filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
            _ => None,
        })
    }

    /// What a link can name after `#`.
    fn anchors(text: &str) -> Vec<String> {
        let slug = |heading: &str| {
            let kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
            let words: String = heading.trim().chars().filter(kept).collect();
            words.to_lowercase().replace(' ', "-")
        };
        let heading = |(event, range)| match event {
            Event::Start(Tag::Heading { .. }) => text.get(range),
            _ => None,
        };
        let headings = Parser::new(text).into_offset_iter().filter_map(heading);
        (headings.map(|line: &str| slug(line.trim_start_matches('#')))).collect()
    }

    #[test]
    fn every_rust_snippet_is_a_doctest() {
        for (path, text) in pages() {
            for event in Parser::new(&text) {
                let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) = event else {
                    continue;
                };
                let is_listed = super::DOCTESTED.contains(&path.to_str().unwrap());
                let is_rust = kind.is_empty() || kind.starts_with("rust");
                assert!(is_listed || !is_rust, "add {path:?} to src/manual.rs");
                assert!(!kind.contains("ignore"), "{path:?} ignores a snippet");
            }
        }
    }

    #[test]
    fn the_index_has_every_page() {
        let index = fs::read_to_string("docs/README.md").unwrap();
        for (path, _) in pages().filter(|(path, _)| !path.ends_with("README.md")) {
            let is_listed = links(&index).any(|link| Path::new("docs").join(link) == path);
            assert!(is_listed, "add {path:?} to docs/README.md");
        }
    }

    #[test]
    fn every_link_leads_somewhere() {
        let mut broken = Vec::new();
        for (path, text) in pages() {
            for link in links(&text).filter(|link| !link.contains("://")) {
                let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
                let target = match file {
                    "" => path.clone(),
                    file => path.with_file_name(file),
                };
                let has_anchor = |text: String| anchors(&text).iter().any(|one| one == anchor);
                let is_whole = match anchor {
                    "" => target.exists(),
                    _ => fs::read_to_string(target).is_ok_and(has_anchor),
                };
                broken.extend((!is_whole).then(|| format!("{path:?}: {link}")));
            }
        }
        assert!(broken.is_empty(), "{broken:#?}");
    }
}
