//! The traits of function pointers. The compiler provides the `Fn` traits.

/// Stands for every function pointer type: by its parameters, its result, and its safety and ABI.
#[any_fn_pointer]
type FnPtr<P, R, H>;

pub fn fn_addr_eq<T, U>(f: T, g: U) -> bool {
    address(&f) == address(&g)
}

fn address<F>(pointer: &F) -> usize {
    *(pointer as *const F as *const usize)
}

macro_rules! traits {
    () => {
        impl<P, R, H> Copy for FnPtr<P, R, H> {}
        impl<P, R, H> crate::clone::TrivialClone for FnPtr<P, R, H> {}
        impl<P, R, H> Clone for FnPtr<P, R, H> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<P, R, H> Eq for FnPtr<P, R, H> {}
        impl<P, R, H> PartialEq for FnPtr<P, R, H> {
            fn eq(&self, other: &Self) -> bool {
                address(self) == address(other)
            }
        }
        impl<P, R, H> PartialOrd for FnPtr<P, R, H> {
            fn partial_cmp(&self, other: &Self) -> Option<crate::cmp::Ordering> {
                Some(Ord::cmp(self, other))
            }
        }
        impl<P, R, H> Ord for FnPtr<P, R, H> {
            fn cmp(&self, other: &Self) -> crate::cmp::Ordering {
                Ord::cmp(&address(self), &address(other))
            }
        }
        impl<P, R, H> crate::hash::Hash for FnPtr<P, R, H> {
            fn hash<S: crate::hash::Hasher>(&self, state: &mut S) {
                state.write_usize(address(self))
            }
        }
        impl<P, R, H> crate::fmt::Debug for FnPtr<P, R, H> {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                crate::fmt::Pointer::fmt(&(address(self) as *const ()), f)
            }
        }
    };
}

#[wanted_by(fn)]
traits!();
