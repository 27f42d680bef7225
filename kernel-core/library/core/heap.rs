//! The heap's types. They can be named, so that code which never runs on a device still type-checks.

pub mod boxed {
    use crate::marker::PhantomData;

    #[host_only]
    #[heap_handle]
    #[coerce_unsized]
    pub struct Box<T: ?Sized>(PhantomData<T>);
}

pub mod rc {
    use crate::marker::PhantomData;

    #[host_only]
    #[heap_handle]
    #[coerce_unsized]
    pub struct Rc<T: ?Sized>(PhantomData<T>);
}

pub mod vec {
    use crate::marker::PhantomData;

    #[host_only]
    #[heap_handle]
    pub struct Vec<T>(PhantomData<T>);

    impl<T> FromIterator<T> for Vec<T> {
        fn from_iter<I: IntoIterator<Item = T>>(iter: I) -> Self;
    }
}

pub mod string {
    use crate::fmt::Display;

    #[host_only]
    #[heap_handle]
    pub struct String(());

    pub trait ToString {
        fn to_string(&self) -> String;
    }

    impl<T: Display + ?Sized> ToString for T {
        fn to_string(&self) -> String;
    }
}
