//! Every method of std's atomics, on locals.
#![allow(deprecated)]

use core::sync::atomic::Ordering::*;
use core::sync::atomic::*;

macro_rules! exercise {
    ($Atomic:ident, $Int:ty, $x:ident) => {{
        let (a, b) = ($x as $Int, ($x >> 29) as $Int);
        let cells = [$Atomic::new(a), $Atomic::default()];
        let cell = &cells[$x as usize >> 1 & 1];
        let olds = [
            cell.fetch_add(b, Relaxed) ^ cell.fetch_sub(3, Release) ^ cell.fetch_nand(b, AcqRel),
            cell.fetch_min(a, Acquire) ^ cell.fetch_xor(77, SeqCst) ^ cell.fetch_max(b, Relaxed),
            cell.fetch_or(a >> 2, Relaxed) ^ cell.fetch_and(!9, Relaxed) ^ cell.swap(a & 3, SeqCst),
            (cell.compare_exchange(1, b, AcqRel, Acquire)).unwrap_or_else(|old| !old),
            (cell.try_update(SeqCst, SeqCst, |old| old.checked_mul(9))).unwrap_or(5),
            cell.update(Relaxed, Relaxed, |old| old / 3) ^ cell.compare_and_swap(0, 4, Release),
            cell.load(SeqCst) ^ cells.map($Atomic::into_inner)[0],
        ];
        olds.iter()
            .fold(0u64, |h, &old| h.rotate_left(11) ^ old as u64)
    }};
}

pub fn case(x: u64) -> u64 {
    let mut flag = AtomicBool::from(x & 1 == 0);
    let first = flag.fetch_nand(x & 2 == 0, SeqCst) ^ flag.fetch_or(x & 12 == 0, Relaxed);
    let second =
        flag.fetch_not(Relaxed) ^ flag.compare_exchange(true, first, SeqCst, Relaxed).is_ok();
    fence(Acquire);
    let mut words = [x, x >> 7, 3];
    let pointer = AtomicPtr::<u64>::default();
    pointer.store(words.as_mut_ptr(), Release);
    pointer.fetch_ptr_add(2, Relaxed);
    pointer.fetch_byte_sub(x as usize & 8, Relaxed);
    let tag = pointer.fetch_or(1, Relaxed).addr() ^ pointer.fetch_and(!1, Relaxed).addr();
    // SAFETY: it points to one of the last two words.
    let word = unsafe { AtomicU64::from_ptr(pointer.load(Acquire)) }.swap(1, Relaxed);
    let flags = u64::from(second) << 1 | u64::from(*flag.get_mut()) << 2 | tag as u64;
    let sizes = size_of::<(AtomicU8, Option<AtomicBool>, AtomicI32)>() as u64;
    let narrow = exercise!(AtomicI8, i8, x) ^ exercise!(AtomicU16, u16, x) << 1;
    narrow ^ exercise!(AtomicIsize, isize, x) << 2 ^ word ^ words[1] << 3 ^ flags ^ sizes << 9
}
