//! Runs the manual's Rust snippets as doctests.

#[cfg(test)]
mod links;

macro_rules! pages {
    ($($(#[$condition:meta])? $path:literal)*) => {
        $(
            #[cfg(doctest)]
            $(#[$condition])?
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
    #[cfg(feature = "cust")]
    "docs/cust.md"
    "docs/debugging.md"
    "docs/extending.md"
    "docs/guide.md"
    "docs/inlining.md"
    "docs/inspecting.md"
    "docs/interop.md"
    "docs/language.md"
    "docs/library.md"
    "docs/overlays.md"
    "docs/panics.md"
    "docs/reusable.md"
    "docs/runtime.md"
    "docs/safety.md"
    "docs/simd.md"
    "docs/streams.md"
    "docs/tensor-cores.md"
    "docs/threads.md"
    "docs/versions.md"
}
