//! `ptx!` passes its text and operands on unchanged, and panics on a device that does not run PTX.

use kernel_rt::prelude::*;
use kernel_rt::{Error, ptx};
use kernel_suite::{count_opcodes, devices, on_each_device, panic_of};

fn gpus() -> impl Iterator<Item = Device> {
    let runs_ptx = |device: &Device| ["sim", "cuda"].contains(&device.name());
    devices().into_iter().filter(runs_ptx)
}

#[inline(never)]
fn high_half(a: u32, b: u32) -> u32 {
    if arch() == 0 {
        return ((u64::from(a) * u64::from(b)) >> 32) as u32;
    }
    let high: u32;
    // SAFETY: it only computes.
    unsafe {
        ptx!("mul.hi.u32 {}, {}, {};", out(reg) high, in(reg) a, in(reg) b, options(pure, nomem));
    }
    high
}

#[kernel]
fn portable(x: &mut u32) {
    *x = high_half(*x, 0xdead_beef);
}

#[test]
fn with_a_fallback_it_runs_everywhere() {
    assert_eq!(count_opcodes(portable::image(), "mul.hi.u32"), 1);
    assert!(!portable::image().properties().may_panic);
    on_each_device(|device| {
        let numbers = [0, 2, 1 << 31, u32::MAX];
        let mut x = device.upload(&numbers)?;
        portable::launch(device, 4, &mut x)?;
        assert_eq!(x.to_vec()?, numbers.map(|n| high_half(n, 0xdead_beef)));
        Ok(())
    });
}

const FIRST_LINE: u32 = line!() + 8;
#[kernel]
fn operands(wide: u64, small: i16, real: f64, out: &mut [u64; 8]) {
    let (halves, is_negative, doubled, single): ([u32; 2], bool, f64, f32);
    let mut counts = [10u32, 20];
    let mut next = 0..2;
    // SAFETY: these only compute.
    unsafe {
        ptx!("mov.b64 {}, {};", out(reg) halves, in(reg) wide);
        ptx!(
            "setp.lt.s16 {p}, {n}, {bound};",
            "add.f64 {0}, {1}, {1};",
            "cvt.rn.f32.f64 {s}, {1};",
            out(reg) doubled,
            in(reg) real,
            s = out(reg) single,
            p = out(reg) is_negative,
            n = in(reg) small,
            bound = const -3 + 1,
            options(pure, nomem,),
        );
        ptx!("@{} add.u32 {1}, {1}, {2};", in(reg) is_negative, inout(reg) counts[next.next().unwrap()], const u32::MAX);
    }
    let [low, high] = halves.map(u64::from);
    let [first, second] = counts.map(u64::from);
    let flag = u64::from(is_negative);
    *out = [
        low,
        high,
        flag,
        doubled as u64,
        single as u64,
        first,
        second,
        next.start as u64,
    ];
}

#[test]
fn operands_of_every_kind() -> Result<(), Error> {
    for device in gpus() {
        let mut out = device.zeros(1)?;
        operands::launch(&device, 1, 5 << 32 | 4, -3, 21.5, &mut out)?;
        assert_eq!(out.to_vec()?, [[4, 5, 1, 43, 21, 9, 20, 1]]);
    }
    Ok(())
}

#[test]
fn without_a_fallback_it_panics_off_the_gpu() -> Result<(), Error> {
    for name in ["reference", "cpu"] {
        let device = Device::named(name)?;
        let launched = operands::launch(&device, 1, 0, 0, 0.0, &mut device.zeros(1)?);
        let panic = panic_of(&device, launched).to_string();
        let want = format!(
            "{}:{FIRST_LINE}:9:\n`ptx!` runs only on `cuda` and `sim`",
            file!()
        );
        assert!(panic.contains(&want), "{panic}");
    }
    Ok(())
}

fn triangle(mut n: u32) -> u32 {
    let sum: u32;
    // SAFETY: it only computes, and its loop ends.
    unsafe {
        ptx!(
            ".reg .pred %more; .reg .b32 $one; // {{ ${{0}} $0 100% | ∑ \"",
            "mov.u32 {sum}, 0; mov.u32 $one, 1;",
            "$again: {{ add.u32 {sum}, {sum}, {n}; sub.u32 {n}, {n}, $one; }}",
            r"setp.gt.s32 %more, {n}, 0; /* \n */ @%more bra $again;",
            sum = out(reg) sum,
            n = inout(reg) n,
            options(pure, nomem)
        );
    }
    sum + n
}

#[kernel(always_inline)]
fn text(x: &mut u32) {
    *x = triangle(triangle(*x));
}

#[test]
fn special_characters_are_kept_and_labels_are_local() -> Result<(), Error> {
    assert!(
        text::image()
            .ptx()
            .contains("// { ${0} $0 100% | U+2211 \"")
    );
    for device in gpus() {
        let mut x = device.upload(&[1, 3, 4])?;
        text::launch(&device, 3, &mut x)?;
        assert_eq!(x.to_vec()?, [1, 21, 55]);
    }
    Ok(())
}

#[kernel(block = 32)]
fn memory(from: &[u32], out: &mut [u32; 4]) {
    let slot = &shared::<u32, 32>()[index()];
    let (mut local, loaded, total): (u32, u32, u32);
    local = 1;
    slot.set(5);
    let before = slot.get();
    // SAFETY: each address is of a live number in that space, and only this thread writes it.
    unsafe {
        ptx!("red.shared.add.u32 [{}], 2;", in(shared) std::ptr::from_ref(slot));
        ptx!("st.u32 [{}], 9;", in(reg) &raw mut local);
        ptx!("ld.global.u32 {}, [{}];", out(reg) loaded, in(global) &raw const from[index()], options(pure, readonly));
        ptx!("redux.sync.add.u32 {}, {}, -1;", out(reg) total, in(reg) loaded, options(nomem, convergent, arch = "sm_80", version = "7.3"));
    }
    *out = [before, slot.get(), local, total];
}

#[test]
fn its_options_say_what_it_touches_and_needs() -> Result<(), Error> {
    let image = memory::image();
    assert!(image.properties().uses_warp);
    assert!(image.ptx().contains(" 7.3\n.target sm_80"));
    for device in gpus() {
        let (from, mut out) = (device.upload(&[3; 32])?, device.zeros(32)?);
        memory::launch(&device, 32, &from, &mut out)?;
        assert_eq!(out.to_vec()?, [[5, 7, 9, 96]; 32]);
    }
    Ok(())
}
