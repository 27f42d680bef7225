//! Each module's `case` must give on a device what it gives on the host.

#![allow(unused, non_local_definitions, non_upper_case_globals, non_snake_case)]

use kernel_rt::prelude::*;

mod destructors {
    #[::core::prelude::v1::derive(library::Commit)]
    struct ByPath<'a>(&'a mut u64);
    #[derive(library::Commit)]
    struct Derived<'a>(&'a mut u64);
    struct Called<'a>(&'a mut u64);
    struct ByRules<'a>(&'a mut u64);
    struct InBody<'a>(&'a mut u64);
    struct ByRulesInBody<'a>(&'a mut u64);
    struct ByAnother<'a>(&'a mut u64);
    struct InMethod<'a>(&'a mut u64);

    macros::commit_on_drop!(Called);
    library::commit_on_drop!(ByRules);

    mod elsewhere {
        use super::*;

        fn never_called() {
            macros::commit_on_drop!(InBody);
            library::commit_on_drop!(ByRulesInBody);
        }

        fn nor_this() {
            #[derive(macros::Items)]
            #[items(macros::commit_on_drop!(ByAnother);)]
            struct Other;
        }

        struct Owner;
        impl Owner {
            #[macros::replaced(fn f() { macros::commit_on_drop!(InMethod); })]
            fn f() {}
        }
    }

    pub fn case(mut x: u64) -> u64 {
        ByPath(&mut x);
        Derived(&mut x);
        Called(&mut x);
        ByRules(&mut x);
        InBody(&mut x);
        ByRulesInBody(&mut x);
        ByAnother(&mut x);
        InMethod(&mut x);
        x
    }
}

mod methods {
    use macros::{Default, Items};

    trait Weight {
        fn weight(&self) -> u64 {
            1
        }
        fn size(&self) -> u64 {
            2
        }
        #[macros::doubled]
        fn provided(&self) -> u64 {
            3
        }
    }

    #[derive(Default, Items)]
    #[items(impl Part { fn size(&self) -> u64 { 20 } })]
    #[items(impl Weight for Part { macros::same! { fn weight(&self) -> u64 { 10 } } })]
    struct Part(u64);

    pub fn case(x: u64) -> u64 {
        let part = Part::default();
        x + part.0 + part.weight() * 100 + part.size() * 10_000 + part.provided() * 1_000_000
    }
}

mod names {
    mod outer {
        pub const FROM_CALL: u64 = 1;
        pub const FROM_DERIVE: u64 = 2;
        pub const FROM_ATTRIBUTE: u64 = 3;
    }
    use outer::*;

    made_later!(
        const FROM_CALL: u64 = 10;
        const limit: u64 = 7;
        fn size_of<T>() -> usize {
            99
        }
    );
    macros::parsed!("use macros::same as made_later; macro_rules! five { () => { 5 } }");

    #[derive(macros::Items)]
    #[items(const FROM_DERIVE: u64 = 20;)]
    struct Unused;

    #[macros::replaced(const FROM_ATTRIBUTE: u64 = 30;)]
    fn gone() {}

    pub fn case(x: u64) -> u64 {
        let matched = match x {
            limit => 1000,
            _ => five!(),
        };
        matched
            + FROM_CALL
            + FROM_DERIVE
            + FROM_ATTRIBUTE
            + size_of::<u8>() as u64
            + library::exported!(x)
    }
}

mod positions {
    use macros::*;

    #[columns]
    struct Plain;

    mod conditional {
        #[cfg_attr(all(), macros::columns)]
        struct Conditional;
    }

    #[derive(Clone, Columns)]
    struct Derived;

    pub fn case(x: u64) -> u64 {
        let x = x + COLUMN + 100 * conditional::COLUMN + 10_000 * Derived::COLUMN;
        same!(let y: same!(u64) = x + 1; fn local() -> u64 { 4 });
        let same!((a, r#fn)) = (y, same!(concat!(same!("a"), "bc")).len() as u64);
        assert!(a > 0, same!("{}"), a);
        let lines = same!(line!()) * 1000 + parsed!("line!()");
        let literals = same!(br#"a"b"#[1] as u64 + 'é' as u64 + 1.5e1f32 as u64)
            + parsed!("b'a' as u64 + r#\"xy\"#.len() as u64 + 0x1_0u8 as u64");
        a + r#fn + local() + lines as u64 + literals + minus_three!().abs() as u64 + prints!(x)
    }
}

mod hygiene {
    use macros::*;

    macro_rules! inner {
        ($outer:ident, $sum:expr) => {{
            let x = 100;
            parsed!("x") + x_at!(+) + x_at!($outer) + rebuilt!($sum * 2) + same!(($sum) * 2)
        }};
    }

    pub fn case(x: u64) -> u64 {
        let mixed = parsed!("{ let mixed_x = 5; mixed_x * x }");
        // In the macro's edition, an array's `into_iter` gives references.
        let old = parsed!("*[x].into_iter().next().unwrap()");
        mixed + old + inner!(x, x + 1)
    }
}

mod inputs {
    use macros::{doubled, seen, Input};

    /// Its "documentation".
    #[derive(Clone)]
    #[cfg(all())]
    #[cfg_attr(all(), derive(Copy, Input), helper(1))]
    #[doubled]
    #[derive(PartialEq)]
    #[rustfmt::skip]
    pub(crate) struct Derived {
        /** More. */
        #[cfg_attr(all(), helper, helper = "2")]
        #[cfg(all())]
        kept: [u8; 1],
        #[cfg(any())]
        removed: u8,
    }

    /// Before.
    #[cfg_attr(all(), inline, seen(a + 1))]
    #[doubled]
    fn attributed() -> u64 {
        #[cfg(any())]
        return 1;
        2
    }

    #[derive(PartialEq, Input)]
    #[macros::replaced(struct Grown { a: u64, b: u64 })]
    struct Grown {
        a: u64,
    }

    pub fn case(x: u64) -> u64 {
        let is_equal = Grown { a: x, b: 1 } == Grown { a: x, b: 2 };
        let sum = x + size_of::<Derived>() as u64 + attributed() + is_equal as u64;
        Derived::INPUT ^ Grown::INPUT ^ SEEN ^ sum
    }
}

mod attributes {
    use macros::doubled;

    #[doubled]
    mod scaled {
        #[macros::doubled]
        pub const N: u64 = 1;
    }

    struct Counter;

    #[doubled]
    impl Counter {
        #[doubled]
        #[doubled]
        fn get() -> u64 {
            5
        }
    }

    #[macros::zeroed(x.pow(2))]
    #[inline]
    fn old(x: u64) -> u64 {
        x + x.pow(2)
    }

    pub fn case(x: u64) -> u64 {
        let x = new(x);
        #[doubled]
        fn local() -> u64 {
            300
        }
        x + scaled::N + Counter::get() + local()
    }
}

mod texts {
    #[derive(macros::Printed)]
    struct Array(u8, [u8; 4]);
    #[derive(macros::Printed)]
    struct Pair((u8, u16));

    pub fn case(x: u64) -> u64 {
        let texts = [
            macros::last_text!(1 (a.b(c), [d; 2])),
            macros::last_text!((Option<[f32;3]>,new(0.0, -1.0))),
            macros::joined!(mov a, b),
            macros::joined!(a, (b, c); d),
        ];
        let bytes = texts.into_iter().flat_map(str::bytes);
        let hash = bytes.fold(x, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte));
        hash ^ (Array::TEXT + 10 * Pair::TEXT)
    }
}

mod surroundings {
    pub fn case(x: u64) -> u64 {
        library::Owned(x).0 ^ macros::surroundings!() ^ library::surroundings().rotate_left(1)
    }
}

#[macros::doubled]
#[kernel]
fn under(x: &mut u64) {
    *x += 1;
}

#[kernel]
#[macros::doubled]
fn over(x: &mut u64) {
    *x += 10;
}

macros::parsed!("#[kernel] fn made(x: &mut u64) { *x += 100; }");

macro_rules! check {
    ($device:ident: $($module:ident)*) => {$({
        #[kernel]
        fn $module(x: &mut u64) {
            *x = self::$module::case(*x);
        }
        let inputs = [0, 7, 1000];
        let mut x = $device.upload(&inputs)?;
        $module::launch(&$device, inputs.len(), &mut x)?;
        assert_eq!(x.to_vec()?, inputs.map(self::$module::case), stringify!($module));
    })*};
}

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    check!(device: destructors methods names positions hygiene inputs attributes texts surroundings);
    let mut x = device.upload(&[0u64])?;
    under::launch(&device, 1, &mut x)?;
    over::launch(&device, 1, &mut x)?;
    made::launch(&device, 1, &mut x)?;
    assert_eq!(x.to_vec()?, [122]);
    Ok(())
}
