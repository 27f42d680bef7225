use kernel_rt::prelude::*;

struct Holder;

impl Holder {
    #[kernel]
    fn method(&self) {}

    #[kernel]
    fn associated(out: &mut u32) {
        *out = 1;
    }

    #[kernel]
    fn with_other_faults<T>(_: Self, _: T) -> u32 {
        1
    }

    fn holds_a_free_function() {
        #[kernel]
        fn free(_: &mut u32) {}
    }
}

trait Step {
    #[kernel]
    fn provided(_: &mut u32) {}

    #[kernel]
    fn required(_: &mut u32);
}

macro_rules! implement {
    ($name:ident) => {
        impl Step for Holder {
            #[kernel]
            fn $name(_: &mut u32) {}
        }
    };
}

implement!(required);

fn main() {
    Holder::holds_a_free_function();
}
