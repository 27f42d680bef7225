//! Runs the manual's Rust snippets as doctests.

#[cfg(test)]
mod links;

macro_rules! pages {
    ($($path:literal)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            const _: () = ();
        )*

        #[cfg(test)]
        const DOCTESTED: &[&str] = &[$($path),*];
    };
}

// Every page that has a Rust snippet, by its path from the repository's root. A test names any that is missing.
pages! {
    "README.md"
    "docs/guide/debugging.md"
    "docs/guide/getting-started.md"
    "docs/guide/libraries.md"
    "docs/guide/tuning.md"
    "docs/reference/in-kernel.md"
    "docs/reference/language.md"
    "docs/reference/launching.md"
    "docs/reference/simd-and-tensor-cores.md"
    "docs/reference/streams.md"
}
