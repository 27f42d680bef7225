//! One more use of the macro, from another file.

identical_kernels!(ten 10);
