//! Pointers whose targets stay where they are.

use crate::cmp::Ordering;
use crate::hash::{Hash, Hasher};
use crate::ops::{Deref, DerefMut};

#[derive(Clone, Copy)]
#[repr(transparent)]
#[coerce_unsized]
pub struct Pin<Ptr> {
    /// Public for `pin!`, since a call would not extend the lifetime of its temporary.
    pub __pointer: Ptr,
}

#[macro_export]
macro_rules! __pin {
    ($value:expr $(,)?) => {
        $crate::pin::Pin {
            __pointer: &mut ($value,).0,
        }
    };
}

pub use crate::__pin as pin;

impl<Ptr: Deref> Pin<Ptr> {
    pub fn new(pointer: Ptr) -> Self {
        Pin { __pointer: pointer }
    }
    pub unsafe fn new_unchecked(pointer: Ptr) -> Self {
        Pin::new(pointer)
    }
    pub fn into_inner(pin: Self) -> Ptr {
        pin.__pointer
    }
    pub unsafe fn into_inner_unchecked(pin: Self) -> Ptr {
        pin.__pointer
    }
    pub fn as_ref(&self) -> Pin<&Ptr::Target> {
        Pin::new(&*self.__pointer)
    }
}

impl<Ptr: DerefMut> Pin<Ptr> {
    pub fn as_mut(&mut self) -> Pin<&mut Ptr::Target> {
        Pin::new(&mut *self.__pointer)
    }
    pub fn as_deref_mut(self: Pin<&mut Self>) -> Pin<&mut Ptr::Target> {
        Pin::new(&mut *self.__pointer.__pointer)
    }
    pub fn set(&mut self, value: Ptr::Target)
    where
        Ptr::Target: Sized,
    {
        *self.__pointer = value;
    }
}

impl<'a, T: ?Sized> Pin<&'a T> {
    pub fn static_ref(reference: &'a T) -> Self {
        Pin::new(reference)
    }
    pub fn get_ref(self) -> &'a T {
        self.__pointer
    }
    pub unsafe fn map_unchecked<U: ?Sized, F: FnOnce(&T) -> &U>(self, f: F) -> Pin<&'a U> {
        Pin::new(f(self.__pointer))
    }
}

impl<'a, T: ?Sized> Pin<&'a mut T> {
    pub fn static_mut(reference: &'a mut T) -> Self {
        Pin::new(reference)
    }
    pub fn into_ref(self) -> Pin<&'a T> {
        Pin::new(&*self.__pointer)
    }
    pub fn get_mut(self) -> &'a mut T {
        self.__pointer
    }
    pub unsafe fn get_unchecked_mut(self) -> &'a mut T {
        self.__pointer
    }
    pub unsafe fn map_unchecked_mut<U: ?Sized, F: FnOnce(&mut T) -> &mut U>(
        self,
        f: F,
    ) -> Pin<&'a mut U> {
        Pin::new(f(self.__pointer))
    }
}

impl<Ptr: Deref> Deref for Pin<Ptr> {
    type Target = Ptr::Target;
    fn deref(&self) -> &Ptr::Target {
        &*self.__pointer
    }
}

impl<Ptr: DerefMut> DerefMut for Pin<Ptr> {
    fn deref_mut(&mut self) -> &mut Ptr::Target {
        &mut *self.__pointer
    }
}

macro_rules! compare_targets {
    ($($method:ident -> $Result:ty,)*) => {$(
        fn $method(&self, other: &Pin<Q>) -> $Result {
            (*self.__pointer).$method(&*other.__pointer)
        }
    )*};
}

impl<Ptr: Deref, Q: Deref> PartialEq<Pin<Q>> for Pin<Ptr>
where
    Ptr::Target: PartialEq<Q::Target>,
{
    compare_targets! { eq -> bool, ne -> bool, }
}

impl<Ptr: Deref<Target: Eq>> Eq for Pin<Ptr> {}

impl<Ptr: Deref, Q: Deref> PartialOrd<Pin<Q>> for Pin<Ptr>
where
    Ptr::Target: PartialOrd<Q::Target>,
{
    compare_targets! { partial_cmp -> Option<Ordering>, lt -> bool, le -> bool, gt -> bool, ge -> bool, }
}

impl<Ptr: Deref<Target: Ord>> Ord for Pin<Ptr> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&*self.__pointer, &*other.__pointer)
    }
}

impl<Ptr: Deref<Target: Hash>> Hash for Pin<Ptr> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Hash::hash(&*self.__pointer, state)
    }
}

impl<Ptr: crate::fmt::Debug> crate::fmt::Debug for Pin<Ptr> {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        Ptr::fmt(&self.__pointer, f)
    }
}
