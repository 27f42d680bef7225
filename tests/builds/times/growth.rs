//! Kernels that grow in one dimension each, for measuring how the compile time follows.

/// One way in which a kernel can be large.
pub struct Dimension {
    pub name: &'static str,
    /// The smaller of the two sizes that are measured.
    pub size: usize,
    /// A library with one kernel of the given size.
    pub library: fn(usize) -> String,
}

const fn dimension(name: &'static str, size: usize, library: fn(usize) -> String) -> Dimension {
    Dimension {
        name,
        size,
        library,
    }
}

pub const DIMENSIONS: [Dimension; 21] = [
    dimension("arithmetic", 200, arithmetic),
    dimension("barriers", 30, barriers),
    dimension("barriers in a loop", 30, barriers_in_a_loop),
    dimension("shuffles", 30, shuffles),
    dimension("bounds checks", 50, bounds_checks),
    dimension("loaded indices", 50, loaded_indices),
    dimension("assertions", 50, assertions),
    dimension("overflow checks", 100, overflow_checks),
    dimension("stores", 50, stores),
    dimension("nested branches", 30, nested_branches),
    dimension("nested calls", 50, nested_calls),
    dimension("branches", 50, branches),
    dimension("match arms", 50, match_arms),
    dimension("loops", 20, loops),
    dimension("loop variables", 50, loop_variables),
    dimension("locals with Drop", 30, locals_with_drop),
    dimension("Simd loads", 20, simd_loads),
    dimension("enum variants", 30, enum_variants),
    dimension("struct fields", 30, struct_fields),
    dimension("functions", 50, functions),
    dimension("prints", 20, prints),
];

/// `count` copies of `text`, in which `NN` stands for the number of the copy.
fn repeat(count: usize, text: &str) -> String {
    let copy = |number: usize| text.replace("NN", &number.to_string()) + "\n";
    (0..count).map(copy).collect()
}

/// A library with `items`, and a kernel that runs `body` on its variable `v`.
fn library(items: &str, body: &str) -> String {
    format!(
        "#![allow(warnings)]
        use kernel_rt::prelude::*;
        {items}
        #[kernel(block = 64)]
        pub fn grown(n: usize, x: &[u32], out: &[Slot<u32>]) {{
            let i = index();
            let mut v = x[i];
            {body}
            out[i].set(v);
        }}"
    )
}

fn arithmetic(size: usize) -> String {
    let step = "v = v.wrapping_mul(v | 1) ^ (v >> 3).wrapping_add(NN);";
    library("", &repeat(size, step))
}

const TILE: &str = "let (tile, t) = (shared::<u32, 64>(), thread_idx().x);";
const EXCHANGE: &str =
    "tile[t].set(v); sync_threads(); v ^= tile[(t + NN + 1) % 64].get() >> 1; sync_threads();";

fn barriers(size: usize) -> String {
    library("", &format!("{TILE} {}", repeat(size / 2, EXCHANGE)))
}

fn barriers_in_a_loop(size: usize) -> String {
    let body = repeat(size / 2, EXCHANGE);
    library("", &format!("{TILE} for _ in 0..n {{ {body} }}"))
}

fn shuffles(size: usize) -> String {
    let step = "v = v.wrapping_mul(3) ^ warp::shuffle_xor(v, NN % 31 + 1);";
    library("", &repeat(size, step))
}

fn bounds_checks(size: usize) -> String {
    let step = "v = v.rotate_left(1) ^ x[i + NN * n];";
    library("", &repeat(size, step))
}

fn loaded_indices(size: usize) -> String {
    library("", &repeat(size, "v = x[v as usize] + NN;"))
}

fn assertions(size: usize) -> String {
    let step = "v = v.wrapping_mul(v | 1); assert!(v != NN, \"step NN gave {v}\");";
    library("", &repeat(size, step))
}

fn overflow_checks(size: usize) -> String {
    library("", &repeat(size, "v = (v >> 9) * (v & 0xfff) + NN;"))
}

fn stores(size: usize) -> String {
    let step = "v = v.wrapping_mul(v | 1); out[i * 1024 + NN].set(v);";
    library("", &repeat(size, step))
}

fn nested_branches(size: usize) -> String {
    let open = repeat(
        size,
        "if v > NN { out[i].set(v); v = v.wrapping_mul(v | 1);",
    );
    library("", &(open + &repeat(size, "v ^= v >> 3; }")))
}

fn nested_calls(size: usize) -> String {
    let function = |level| {
        let next = level + 1;
        format!(
            "fn f{level}(v: u32) -> u32 {{ if v == {level} {{ 1 }} else {{ f{next}(v.wrapping_mul(v | 1)) ^ v }} }}\n"
        )
    };
    let items = String::from_iter((0..size).map(function));
    let last = format!("fn f{size}(v: u32) -> u32 {{ v }}");
    library(&(items + &last), "v = f0(v);")
}

fn branches(size: usize) -> String {
    let step = "if v % 7 == NN % 7 { out[i].set(v); v = v.wrapping_mul(v) ^ NN; } else { v = v.rotate_left(3); }";
    library("", &repeat(size, step))
}

fn match_arms(size: usize) -> String {
    let arms = repeat(size, "NN => x[i / 2].wrapping_mul(NN) ^ (v << (NN % 32)),");
    library("", &format!("v = match v {{ {arms} _ => 0 }};"))
}

fn loops(size: usize) -> String {
    let step = "for k in 0..n { v = v.wrapping_mul(NN | 1) ^ x[k]; }";
    library("", &repeat(size, step))
}

fn loop_variables(size: usize) -> String {
    let start = repeat(size, "let mut aNN = v ^ NN;");
    let step = repeat(size, "aNN = aNN.wrapping_mul(w) ^ NN; w ^= aNN;");
    let end = repeat(size, "v = v.rotate_left(1) ^ aNN;");
    let body = format!("{start} for k in 0..n {{ let mut w = x[k]; {step} }} {end}");
    library("", &body)
}

fn locals_with_drop(size: usize) -> String {
    let items = "struct Guard<'a>(&'a Slot<u32>, u32);
        impl Drop for Guard<'_> {
            fn drop(&mut self) { self.0.set(self.0.get().rotate_left(1) ^ self.1); }
        }";
    let step = "let gNN = Guard(&out[i], v); v = v.wrapping_mul(v | 1); if v == NN { return; }";
    library(items, &repeat(size, step))
}

fn simd_loads(size: usize) -> String {
    let step = "sum = sum ^ Simd::<u32, 32>::load_or_default(x, (i + NN) * 32);";
    let steps = repeat(size, step);
    let body = format!("let mut sum = Simd::<u32, 32>::splat(v); {steps} v = sum.reduce_xor();");
    library("", &body).replace("(block = 64)", "")
}

fn enum_variants(size: usize) -> String {
    let variants = repeat(size, "VNN(u32),");
    let arms = repeat(size, "NN => Choice::VNN(w >> 16),");
    let items = format!(
        "#[derive(Clone, PartialEq, PartialOrd)]
        enum Choice {{ {variants} Other }}
        fn choice(w: u32) -> Choice {{ match w & 0xffff {{ {arms} _ => Choice::Other }} }}"
    );
    let body = "let (a, b) = (choice(v), choice(x[0]));
        v = u32::from(a.clone() == b) + 2 * u32::from(a < b);";
    library(&items, body)
}

fn struct_fields(size: usize) -> String {
    let fields = repeat(size, "fNN: u32,");
    let values = repeat(size, "fNN: w.wrapping_mul(w ^ NN),");
    let items = format!(
        "#[derive(Clone, Default, PartialEq, PartialOrd)]
        struct Record {{ {fields} }}
        fn record(w: u32) -> Record {{ Record {{ {values} }} }}"
    );
    let body = "let (a, b) = (record(v), record(x[0]));
        v = u32::from(a.clone() == Record::default()) + 2 * u32::from(a < b);";
    library(&items, body)
}

fn functions(size: usize) -> String {
    let function = "fn stepNN(v: u32) -> u32 { (v ^ NN).wrapping_mul(v | 1).rotate_left(5) }";
    library(&repeat(size, function), &repeat(size, "v = stepNN(v);"))
}

fn prints(size: usize) -> String {
    let step = "v = v.wrapping_mul(v | 1); println!(\"step NN gave {v}\");";
    library("", &repeat(size, step))
}
