//! The `func!` macro.

/// Turns a closure into a [`Func`](crate::Func), which runs on any backend.
#[macro_export]
macro_rules! func {
    ($($closure:tt)*) => {
        $crate::func::runtime::expand_func!($crate $($closure)*)
    };
}

// The macro alone, where `crate::func` would name the module too.
pub use func;
