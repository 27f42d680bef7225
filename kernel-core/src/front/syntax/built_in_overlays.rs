//! Replacement bodies for those functions and macros of popular crates that only the host can run.
//! rustc has no counterpart.
//!
//! An overlay applies only to an item with exactly the tokens that it was written for. Another
//! crate of the same name, a fork, or a new release that changes the item keeps its own code. The
//! new body is resolved in the scope of the old one. To list the hashes of the items in a file:
//!
//! ```text
//! FILE=path cargo test -p kernel-core --lib hashes -- --ignored --nocapture
//! ```

use std::path::Path;
use std::rc::Rc;

use proc_macro2::TokenStream;

use super::files::Files;
use super::item_tree::CrateOrigin;
use super::source_file::SourceFile;
use crate::Edition;
use crate::front::intern::Name;

/// An item's name, the hashes of its known versions, and its new statements or, for a macro, its
/// new rules.
type Overlay = (&'static str, &'static [u32], &'static str);

/// These functions call C or assembly, or choose among functions that do.
const BLAKE3: &[Overlay] = &[
    (
        "compress_in_place",
        &[0xe118_de57, 0xa87b_8271],
        "portable::compress_in_place(cv, block, block_len, counter, flags)",
    ),
    (
        "compress_xof",
        &[0xadcc_564c, 0xfde7_738a],
        "portable::compress_xof(cv, block, block_len, counter, flags)",
    ),
    (
        "hash_many",
        &[0x39de_fda4, 0xcc7e_00a0, 0xcaaa_33b3],
        "portable::hash_many(inputs, key, counter, increment_counter, flags, flags_start, flags_end, out)",
    ),
    (
        "xof_many",
        &[0x0d8e_4fed],
        "for (to, at) in out.chunks_exact_mut(BLOCK_LEN).zip(counter..) {
            to.copy_from_slice(&portable::compress_xof(cv, block, block_len, at, flags));
        }",
    ),
];

/// These functions each hide one instruction in `asm!`, or set a mode of the processor.
const CONSTANT_TIME_EQ: &[Overlay] = &[
    ("cmpeq_epi8", &[0xcc0e_ff2a], "_mm_cmpeq_epi8(a, b)"),
    ("and_si128", &[0x85c4_fa3e], "_mm_and_si128(a, b)"),
    (
        "movemask_epi8",
        &[0xf2a3_68cf],
        "_mm_movemask_epi8(a) as u32",
    ),
    ("vceqq_u8_hide", &[0xe8d2_2efb], "vceqq_u8(a, b)"),
    ("vandq_u8_hide", &[0x0765_a7fe], "vandq_u8(a, b)"),
    (
        "vshrn_n_u16_4_hide",
        &[0x09e1_a687, 0xf503_2cb3],
        "vshrn_n_u16::<4>(a)",
    ),
    ("with_dit", &[0xa017_c25c], "f()"),
];

/// With no feature detected, the crate's users take their portable code, which suits a device best.
const CPUFEATURES: &[Overlay] = &[(
    "__unless_target_features",
    &[
        0x70f7_3063,
        0xdcb5_7daa,
        0xc238_feaf,
        0x42ad_d77f,
        0xa4d4_010a,
    ],
    "($($any:tt)*) => { false };",
)];

/// These functions belong to the state that uses special instructions. A device never creates that
/// state.
const CRC32FAST: &[Overlay] = &[
    (
        "new",
        &[
            0x06d8_d02c,
            0x34bd_3712,
            0x303c_61ac,
            0xe549_4652,
            0xfc7d_3d65,
            0x883d_61b6,
            0x4dc3_c4d8,
        ],
        "None",
    ),
    (
        "update",
        &[0x46af_5580, 0x5cc0_280d, 0x5d97_0158, 0x5ac8_3d12],
        "unreachable!()",
    ),
];

/// Each of these is one correctly rounded instruction.
const LIBM: &[Overlay] = &[
    (
        "fma",
        &[0x577b_d1e6, 0x1d6c_7acc],
        "core::intrinsics::mul_add(x, y, z)",
    ),
    (
        "fmaf",
        &[0x5c42_54de, 0x4706_0312],
        "core::intrinsics::mul_add(x, y, z)",
    ),
    (
        "rint",
        &[0x2693_0378],
        "core::intrinsics::round_ties_even(x)",
    ),
    (
        "rintf",
        &[0xf4ab_0396],
        "core::intrinsics::round_ties_even(x)",
    ),
    (
        "sqrt",
        &[0x1ae2_9885, 0xd893_4280],
        "core::intrinsics::sqrt(x)",
    ),
    (
        "sqrtf",
        &[0x9dca_a2ec, 0xfc65_3a9c],
        "core::intrinsics::sqrt(x)",
    ),
];

/// The original macro caches the best function for the processor in a static.
const MEMCHR: &[Overlay] = &[(
    "unsafe_ifunc",
    &[0xf265_9c32],
    "($finder:ident, $find:ident, $_f:ty, $_r:ty, $start:ident, $end:ident, $($byte:ident),+) => {
        crate::arch::all::memchr::$finder::new($($byte),+).$find($start, $end)
    };",
)];

/// The FNV-1a hash of some tokens, without comments or spaces.
fn hash(tokens: TokenStream) -> u32 {
    let text = tokens.to_string().replace(char::is_whitespace, "");
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step)
}

/// The replacement for the body of the item `name` in `krate`, if there is one. `original` returns
/// a function's signature and block, or a macro's rules.
pub fn built_in_overlay(
    files: &Files,
    krate: Name,
    name: Name,
    original: impl FnOnce() -> TokenStream,
) -> Option<TokenStream> {
    let overlays = match krate.as_str() {
        "blake3" => BLAKE3,
        "constant_time_eq" => CONSTANT_TIME_EQ,
        "cpufeatures" => CPUFEATURES,
        "crc32fast" => CRC32FAST,
        "libm" => LIBM,
        "memchr" => MEMCHR,
        _ => return None,
    };
    let &(_, known, text) = overlays.iter().find(|overlay| name == overlay.0)?;
    if !known.contains(&hash(original())) {
        return None;
    }
    let path = format!("overlay of {krate}::{name}");
    let file = SourceFile::new(Path::new(&path), text.to_owned(), CrateOrigin::Local);
    (files.lex_whole(files.add(Rc::new(file), Edition::E2024))).ok()
}

#[test]
#[ignore = "a tool, for writing an overlay"]
fn hashes() {
    use quote::quote;
    let text = std::fs::read_to_string(std::env::var("FILE").unwrap()).unwrap();
    let show = |name: &syn::Ident, tokens| {
        println!("{name} {:#010x}", hash(tokens));
    };
    for item in &syn::parse_file(&text).unwrap().items {
        match item {
            syn::Item::Fn(syn::ItemFn { sig, block, .. }) => show(&sig.ident, quote!(#sig #block)),
            syn::Item::Macro(item) if let Some(name) = &item.ident => {
                show(name, item.mac.tokens.clone());
            }
            syn::Item::Impl(item) => {
                for member in &item.items {
                    if let syn::ImplItem::Fn(syn::ImplItemFn { sig, block, .. }) = member {
                        show(&sig.ident, quote!(#sig #block));
                    }
                }
            }
            _ => {}
        }
    }
}
