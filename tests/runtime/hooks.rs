//! Printing, scratch memory, backtraces and the hooks of a panic.

use std::fmt;

use kernel_rt::prelude::*;
use kernel_suite::{child_argument, devices, on_each_device, panic_of, run_in_child};

/// What `run` prints to standard output and error on `device`. It runs in a child process.
fn printed(device: &Device, run: impl FnOnce(&Device)) -> [String; 2] {
    const MARK: &str = "\u{1}";
    if let Some(name) = child_argument() {
        print!("{MARK}");
        run(&Device::named(&name).unwrap());
        println!("{MARK}");
        std::process::exit(0);
    }
    let [out, error] = run_in_child(device.name(), |_| ());
    [out.split(MARK).nth(1).unwrap().to_owned(), error]
}

#[derive(Debug)]
#[allow(dead_code, reason = "the fields are only printed")]
enum Reading {
    Missing,
    Pair { low: i8, high: (f32, char) },
}

#[kernel]
fn chatty(x: &[u32]) {
    let value = x[index()];
    let reading = if value > 5 {
        Reading::Pair {
            low: -3,
            high: (1.5, 'é'),
        }
    } else {
        Reading::Missing
    };
    println!(
        "{{{value:#06x}}} {:>6.2} {} {:?} {reading:?} {}",
        value as f64 / 3.0,
        value > 5,
        ["a\"", "b"],
        u128::MAX
    );
    eprintln!("thread {}", index());
}

#[test]
fn a_kernel_prints_what_rustcs_build_does_even_before_a_panic() {
    let run = |device: &Device| {
        let launch = chatty::launch(device, 2, &device.upload(&[3, 70]).unwrap());
        launch.and_then(|()| device.synchronize()).unwrap();
    };
    for device in devices() {
        let texts = printed(&device, |device| {
            run(device);
            assert_eq!(
                panic_of(device, last_words::launch(device, 1, 7)).message,
                "gone"
            );
        });
        let [out, error] = texts.each_ref().map(|text| {
            let mut lines: Vec<_> = text.lines().collect();
            lines.sort();
            lines
        });
        let most = u128::MAX;
        let expected = [
            "last 7".to_owned(),
            format!(r#"{{0x0003}}   1.00 false ["a\"", "b"] Missing {most}"#),
            format!(
                r#"{{0x0046}}  23.33 true ["a\"", "b"] Pair {{ low: -3, high: (1.5, 'é') }} {most}"#
            ),
        ];
        assert_eq!(out, expected, "on {}", device.name());
        assert_eq!(error, ["thread 0", "thread 1"], "on {}", device.name());
    }
}

#[kernel]
fn last_words(x: u32) {
    macro_rules! say {
        ($value:expr) => {
            let x = $value + 1;
            println!("last {x}");
        };
    }
    say!(x - 1);
    panic!("gone");
}

/// Its `Display` only forwards to that of its fields.
enum Problem<'a> {
    Plain,
    At(u32, Span),
    Named(&'a str),
}

struct Span(f32, std::ops::Range<u8>);

impl fmt::Display for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Problem::Plain => f.pad("{plain}"),
            Problem::At(line, span) => write!(f, "line {line:*^+#7x} of {}: {span:#.1?}", u8::MAX),
            Problem::Named(name) => name.fmt(f),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Span")
            .field("at", &self.0)
            .field("bytes", &Some(&self.1))
            .finish()
    }
}

/// Its impl runs on the device, and prints by itself.
struct Countdown(u32);

#[allow(clippy::print_in_format_impl, reason = "its order is tested")]
impl fmt::Debug for Countdown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 2 {
            print!("!");
        }
        (0..self.0).rev().try_for_each(|n| writeln!(f, "{n}"))
    }
}

/// Its `Debug` has the attribute that other crates' derives emit, and fails for an even number.
#[allow(dead_code, reason = "rustc ignores what a derived `Debug` reads")]
struct Secret(u32);

#[automatically_derived]
impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 % 2 {
            0 => Err(fmt::Error),
            _ => f.write_str("hidden"),
        }
    }
}

/// Handles the error of its last field.
struct Fallback(Secret, Secret);

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.0)?;
        match f.alternate() {
            true => write!(f, "{:?}", self.1).or(Ok(())),
            false => write!(f, "{:?}", self.1).or_else(|_| f.write_str("fallback")),
        }
    }
}

#[kernel]
fn own_formats(n: u32) {
    println!(
        "{:?} {1} {1:#}",
        Secret(n + 1),
        Fallback(Secret(n + 1), Secret(n))
    );
    let problems = [
        Problem::Plain,
        Problem::At(n, Span(0.25, 1..9)),
        Problem::Named("é"),
    ];
    let (width, all) = (n as usize + 7, [n; 100]);
    for problem in &problems {
        println!("{problem:>9} {:width$.2$} {:3?}", 1.5, (), n as usize);
    }
    println!(
        "a{:#?}b{:x?}",
        (Some(Countdown(n)), [(); 0], (n,)),
        &all[n as usize..]
    );
    let mixed: [_; 9] = std::array::from_fn(|at| (at as u32).checked_sub(n).map(Err::<u8, _>));
    println!(
        "{mixed:?} {:#?}",
        (Some(Countdown(n)), mixed[3], Some(Secret(1)))
    );
    let half = kernel_rt::half::f16::from_bits(0x3e00 + n as u16);
    let parsed = ["2.5", "x"][n as usize % 2].parse::<kernel_rt::half::bf16>();
    println!("{half:9.1e} {half:E} {half:#x} {half:X} {half:o} {half:b} {parsed:?}");
}

#[kernel]
fn lines_of_threads() {
    println!("{} {:?}", index(), &[index(); 9][index() % 9..]);
}

#[test]
fn a_print_uses_any_impl_and_is_not_mixed_with_another_threads() {
    let run = |device: &Device| {
        own_formats::launch(device, 1, 2).unwrap();
        print!("threads");
        lines_of_threads::launch(device, 200).unwrap();
    };
    let parts = |device: &Device| {
        let [out, _] = printed(device, run);
        let (single, threads) = out.split_once("threads").unwrap();
        let mut lines: Vec<_> = threads.lines().map(str::to_owned).collect();
        lines.sort();
        (single.to_owned(), lines)
    };
    let want = parts(&Device::named("reference").unwrap());
    for device in devices() {
        assert_eq!(parts(&device), want, "on {}", device.name());
    }
}

#[kernel]
fn own_messages(which: u32) {
    let span = Span(which as f32 / 3.0, 1..which as u8);
    match which {
        0 => panic!("{:>9}", Problem::Plain),
        1 => panic!("{}.", Problem::At(which + 9, span)),
        2 => which.checked_sub(3).map(drop).ok_or(span).unwrap(),
        3 => panic!(
            "{:2$?} {:#?}",
            which,
            (which, [Reading::Missing]),
            which as usize
        ),
        4 => panic!("{:1$}", 0, which as usize * 20_000),
        5 => panic!("{}", "-".parse::<bool>().unwrap_err()),
        _ => panic!("{:?}", &Countdown(which) as &dyn fmt::Debug),
    }
}

#[test]
fn a_panic_shows_an_impl_that_only_passes_fields_on_and_a_trait_object() {
    let reference = Device::named("reference").unwrap();
    for device in devices() {
        for which in 0..7 {
            let message = |device| panic_of(device, own_messages::launch(device, 1, which)).message;
            assert_eq!(
                message(&device),
                message(&reference),
                "on {}",
                device.name()
            );
        }
    }
}

#[test]
fn output_past_the_limit_is_reported_as_lost() {
    #[kernel]
    fn flood() {
        println!("{}", index());
    }
    let device = Device::named("cpu").unwrap();
    let run = |device: &Device| flood::launch(device, 70_000).unwrap();
    let [out, error] = printed(&device, run);
    assert_eq!(out.lines().count(), (1 << 20) / 16);
    assert!(error.contains("the rest is lost"), "{error}");
}

#[kernel]
fn sieve(len: usize, out: &mut u32) {
    *out = with_scratch(len + index() % 2, |marks: &mut [u32]| {
        (0..marks.len()).step_by(3).for_each(|at| marks[at] += 1);
        marks.iter().sum()
    });
}

#[test]
fn scratch_memory_is_private_zeroed_and_bounded() {
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        for _ in 0..2 {
            sieve::launch(device, 64, 30, &mut out)?;
            assert_eq!(out.to_vec()?, [10, 11].repeat(32));
        }
        let mut one = device.zeros(1)?;
        let panic = panic_of(device, sieve::launch(device, 1, (2 << 20) + 1, &mut one));
        assert_eq!(
            panic.message,
            "the launch's scratch memory has no room for 8388612 bytes more"
        );
        assert_eq!(panic.file, file!());
        Ok(())
    });
}

fn inner(x: &[u32], at: usize) -> u32 {
    x[at]
}

fn outer(x: &[u32]) -> u32 {
    inner(x, 5) + 1
}

#[kernel(always_inline)]
fn reaches_past(x: &[u32], out: &mut u32) {
    *out = outer(x);
}

#[test]
fn a_debug_build_gives_the_inlined_calls_of_a_panic() {
    on_each_device(|device| {
        let panic = panic_of(
            device,
            reaches_past::launch(device, 1, &device.zeros(2)?, &mut device.zeros(1)?),
        );
        let functions: Vec<_> = panic
            .backtrace
            .iter()
            .map(|frame| frame.split(' ').next().unwrap())
            .collect();
        let has_frames = cfg!(debug_assertions) && device.name() != "reference";
        assert_eq!(
            functions,
            if has_frames {
                &["inner", "outer", "reaches_past"][..]
            } else {
                &[]
            }
        );
        assert!(
            panic
                .backtrace
                .iter()
                .all(|frame| panic.to_string().contains(frame))
        );
        Ok(())
    });
}

mod narrating {
    use kernel_rt::hooks;
    use kernel_rt::prelude::*;

    #[overlay(hooks::report_exception_name)]
    fn name(name: &str) {
        println!("name {name}");
    }

    #[overlay(hooks::report_exception)]
    fn message(message: &str) {
        // Slicing can panic too, which must not call the hooks again.
        println!("message {}", &message[..19]);
    }

    #[overlay(hooks::report_exception_frame)]
    fn frame(index: u32, function: &str, file: &str, line: u32) {
        println!("frame {index} {function} {file} {}", line > 0);
    }

    #[overlay(hooks::signal_exception)]
    fn signal() {
        println!("signal");
    }
}

#[kernel(unsafe(overlays = narrating))]
fn narrated(x: &[u32], out: &mut u32) {
    *out = outer(x);
}

#[test]
fn a_panic_goes_through_the_hooks_in_order() {
    let run = |device: &Device| {
        let (x, mut out) = (device.zeros(2).unwrap(), device.zeros(1).unwrap());
        let panic = panic_of(device, narrated::launch(device, 1, &x, &mut out));
        assert_eq!(
            panic.message,
            "index out of bounds: the len is 2 but the index is 5"
        );
    };
    let frames = ["inner", "outer", "narrated"].iter().enumerate();
    let frames: String = frames
        .map(|(at, name)| format!("frame {at} {name} {} true\n", file!()))
        .collect();
    for device in devices()
        .iter()
        .filter(|device| device.name() != "reference")
    {
        let [out, _] = printed(device, run);
        assert_eq!(
            out,
            format!("name bounds\nmessage index out of bounds\n{frames}signal\n")
        );
    }
}

mod out_of_memory {
    use kernel_rt::prelude::*;

    #[overlay(kernel_rt::hooks::allocate)]
    fn allocate(_: usize) -> *mut u8 {
        std::ptr::null_mut()
    }

    #[overlay(kernel_rt::hooks::report_out_of_memory)]
    fn report(size: usize) -> ! {
        panic!("not even {size}")
    }
}

#[test]
fn the_allocator_and_its_failure_can_be_replaced() {
    #[kernel(unsafe(overlays = out_of_memory))]
    fn refused() {
        with_scratch::<u16, _>(4, |_| ());
    }
    for device in devices()
        .iter()
        .filter(|device| device.name() != "reference")
    {
        assert_eq!(
            panic_of(device, refused::launch(device, 1)).message,
            "not even 8"
        );
    }
}
