//! How the scalars of an element, or of a tuple, lie in a kernel's memory.

use super::{Element, Type, bytes_of};
use crate::seal::Seal;

/// What a function needs to know of an [`Item`](crate::Item). The same types have both traits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an item",
    note = "items are numbers, bools, arrays, structs with `#[derive(Element)]`, and tuples of up to six",
    note = "a reference is none, and neither is a byte string: write `*b\"...\"` for its array"
)]
pub trait Layout: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The structure of the type.
    const LAYOUT: Type;

    /// Writes the value to the start of `bytes`, as its [`Type`] lays it out.
    fn lay_out(&self, bytes: &mut [u8]);

    /// The native meaning of [`Op::Canonical`](crate::func::ir::Op), which leaves all but floats
    /// alone.
    #[doc(hidden)]
    #[inline(always)]
    fn canonical(item: Self) -> Self {
        item
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element> Layout for T {
    const SEAL: Seal = Seal;
    const LAYOUT: Type = T::TYPE;

    #[inline]
    fn lay_out(&self, bytes: &mut [u8]) {
        bytes[..size_of::<T>()].copy_from_slice(bytes_of(std::slice::from_ref(self)));
    }

    #[inline(always)]
    fn canonical(element: T) -> T {
        T::canonical_nan(element)
    }
}

macro_rules! tuple_layout {
    ($($T:ident $_other:ident $i:tt),*) => {
        #[allow(unused, reason = "the empty tuple has no fields")]
        impl<$($T: Layout),*> Layout for ($($T,)*) {
            const SEAL: Seal = Seal;
            const LAYOUT: Type = Type::Record(&[$($T::LAYOUT),*]);

            fn lay_out(&self, bytes: &mut [u8]) {
                let fields: &[Type] = const { &[$($T::LAYOUT),*] };
                $(self.$i.lay_out(&mut bytes[Type::offset(fields, $i)..]);)*
            }
        }
    };
}
tuple_layout!();
for_tuples!(tuple_layout);
