//! The macros of std that read the crate's modules, environment, files and `cfg`.

mod r#loop {
    pub fn path() -> &'static str {
        mod inner {
            pub const PATH: &str = concat!(module_path!(), cfg!(unix));
        }
        inner::PATH
    }
}

cfg_select! {
    any(false, target_pointer_width = "16") => { compile_error!("too narrow"); }
    target_endian = "little" => { const ORDER: u64 = 1; }
}

macro_rules! when {
    ($predicate:meta, $value:expr) => {
        cfg_select! { $predicate => $value, _ => 0 }
    };
}

std::thread_local!(static UNUSED: u8 = const { 1 });

fn digest(bytes: &[u8], seed: u64) -> u64 {
    (bytes.iter()).fold(seed, |h, &byte| h.rotate_left(5) ^ u64::from(byte))
}

pub fn case(x: u64) -> u64 {
    core::cfg_select! {
        not(unix) => { let shift = 3; }
        _ => { let shift = 4; }
    }
    let narrow: cfg_select! { false => u16, _ => u8 } = x as _;
    let picked = cfg_select! {
        false => match x { 0 => 1, _ => 2 },
        true => core::cmp::max::<u64>(x >> shift, 7),
    };
    let name = option_env!("CARGO_PKG_NAME").unwrap_or("unset");
    let texts = [module_path!(), r#loop::path(), name];
    let missing = option_env!("NO_SUCH_VARIABLE").map_or(9, str::len);
    let is_named = matches!(["ab", "c"][x as usize % 2], concat!("a", "b"));
    let binary: &[u8; 4] = include_bytes!("../not_utf8.bin");
    let seed = picked
        ^ when!(all(), ORDER + 1) << 8
        ^ u64::from(narrow) << 16
        ^ missing as u64
        ^ u64::from(is_named);
    digest(texts[x as usize % 3].as_bytes(), digest(binary, seed))
}
