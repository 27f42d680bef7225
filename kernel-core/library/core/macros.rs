//! The macros that the compiler does not lower by itself.

/// The compiler picks the arm.
#[intrinsic]
#[macro_export]
macro_rules! cfg_select {
    () => {};
}

#[macro_export]
macro_rules! dbg {
    () => {
        $crate::eprintln!("[{}:{}:{}]", $crate::file!(), $crate::line!(), $crate::column!())
    };
    ($value:expr $(,)?) => {
        match $value {
            value => {
                $crate::eprint!("[{}:{}:{}] {} = {:#?}\n",
                    $crate::file!(), $crate::line!(), $crate::column!(), $crate::stringify!($value), value);
                value
            }
        }
    };
    ($($value:expr),+ $(,)?) => {
        ($($crate::dbg!($value),)+)
    };
}

/// What `option_env!` gives for a variable that is not set.
pub const UNSET_VARIABLE: Option<&'static str> = None;
