//! Type identity.

use crate::hash::{Hash, Hasher};
use crate::intrinsics;

/// Only equality has the host's meaning, so ordering and hashing are host-only.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeId(u64);

impl TypeId {
    pub fn of<T: ?Sized>() -> TypeId {
        TypeId(intrinsics::type_id::<T>())
    }
}

impl PartialOrd for TypeId {
    fn partial_cmp(&self, other: &Self) -> Option<crate::cmp::Ordering>;
}

impl Ord for TypeId {
    fn cmp(&self, other: &Self) -> crate::cmp::Ordering;
}

impl Hash for TypeId {
    fn hash<H: Hasher>(&self, state: &mut H);
}

pub trait Any {
    fn type_id(&self) -> TypeId;
}

impl<T: ?Sized> Any for T {
    fn type_id(&self) -> TypeId {
        TypeId::of::<T>()
    }
}

macro_rules! downcasts {
    ($($object:ty),*) => {$(
        impl $object {
            pub fn is<T: Any>(&self) -> bool {
                <Self as Any>::type_id(self) == TypeId::of::<T>()
            }
            pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
                if self.is::<T>() { Some(&*(self as *const Self as *const T)) } else { None }
            }
            pub fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
                if self.is::<T>() { Some(&mut *(self as *mut Self as *mut T)) } else { None }
            }
        }
        impl crate::fmt::Debug for $object {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                f.debug_struct("Any").finish_non_exhaustive()
            }
        }
    )*};
}

#[wanted_by(dyn)]
downcasts!(dyn Any, dyn Any + Send, dyn Any + Send + Sync);

pub fn type_name<T: ?Sized>() -> &'static str {
    intrinsics::type_name::<T>()
}

pub fn type_name_of_val<T: ?Sized>(_: &T) -> &'static str {
    type_name::<T>()
}
