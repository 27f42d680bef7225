//! Privacy steers lookup: a private field or method is passed over for one reached by `Deref`.

mod shell {
    pub struct Core {
        pub size: u64,
    }

    impl Core {
        pub fn weight(&self) -> u64 {
            self.size % 11
        }
    }

    pub struct Shell {
        size: u64,
        core: Core,
    }

    impl Shell {
        pub fn new(x: u64) -> Self {
            Shell {
                size: x >> 60,
                core: Core { size: x & 0xfff },
            }
        }
        fn weight(&self) -> u64 {
            self.size + 100
        }
        pub(in super::shell) fn own(&self) -> u64 {
            self.weight()
        }
    }

    impl ::core::ops::Deref for Shell {
        type Target = Core;
        fn deref(&self) -> &Core {
            &self.core
        }
    }

    pub fn inside(shell: &Shell) -> u64 {
        shell.own() + shell.size
    }
}

pub fn case(x: u64) -> u64 {
    let shell = shell::Shell::new(x);
    shell.size << 24 | shell.weight() << 16 | shell::inside(&shell)
}
