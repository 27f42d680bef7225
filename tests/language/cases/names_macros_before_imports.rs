//! A macro call sees the imports and modules that come later in its block, and those that later calls make.

#[allow(unused_macros)]
mod adding {
    macro_rules! step {
        ($x:ident) => {
            $x = $x.wrapping_add(1)
        };
    }
    macro_rules! items {
        ($($item:item)*) => { $($item)* };
    }
    pub(crate) use {items, step};
}

#[allow(unused_imports)]
use adding::step;

adding::items! {
    macro_rules! triple {
        ($x:ident) => { $x = $x.wrapping_mul(3) };
    }
}

pub fn case(mut x: u64) -> u64 {
    step!(x);
    again!(x);
    triple!(x);
    let () = step!(x);
    use halving::step;
    adding::items!(
        use self::adding::step as again;
    );
    adding::items! {
        mod halving {
            macro_rules! step {
                ($x:ident) => {
                    $x /= 2
                };
            }
            pub(crate) use step;
        }
    }
    x
}
