//! A kernel that calls a method which `paste!` names.

struct Cell(u64);

/// Its method yields to the inherent one.
#[expect(dead_code)]
trait Size {
    fn size_of_x(&self) -> u64 {
        1
    }
}

impl Size for Cell {}

paste::paste! {
    impl Cell {
        fn [<size_of_ x>](&self) -> u64 {
            self.0 / 2
        }
    }
}

fn inherent_method(x: u64) -> u64 {
    Cell(x).size_of_x()
}

kernel_crates::agree!(inherent_method);
