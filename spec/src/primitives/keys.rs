//! The keys of an argsort, which may hold strings, and the orders that fit them.
//!
//! A backend sorts only items of a fixed size. So a column of strings becomes a source of spans,
//! and the direction that was given for it becomes an order that reads the column's bytes.

use super::offsets::StringCheck;
use crate::argument::source::Reader;
use crate::argument::{
    AsSlice, Ascending, Descending, Directed, Direction, Item, Order, Source, Span, Strings,
};
use crate::error::Result;
use crate::item::Index;
use crate::seal::Seal;

/// What [`argsort`](super::ArgsortOps::argsort) takes as keys: a [`Source`], a borrowed column of
/// [`Strings`], or a tuple of those.
///
/// Tuples may nest, as long as the first column of strings in each is directly inside it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source, a column of strings, or a tuple of them",
    note = "borrow a device vector or `Strings`, as in `&column`",
    note = "put host data on the device with `upload` or `upload_strings`",
    note = "a tuple has at most six columns: nest any more, as in `((a, b, c, d), (e, f, g))`",
    note = "in nested tuples, the first column of strings must be directly inside the outer one"
)]
pub trait Keys: Copy {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The item that a backend sorts.
    #[doc(hidden)]
    type Key: Item;

    /// Whether any column holds strings.
    #[doc(hidden)]
    const HAS_STRINGS: bool = true;

    #[doc(hidden)]
    fn key_reader(self) -> impl Reader<Output = Self::Key>;

    /// Refuses bad offsets in any column of strings.
    #[doc(hidden)]
    fn check_offsets(self, check: &impl StringCheck) -> Result<()>;
}

/// An order for the [`Keys`] `K`. For a source, that is any [`Order`] on its items. For keys that
/// hold strings, it is one direction for them all, or a tuple with an order for each column.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an order for the keys `{K}`",
    note = "use `Ascending`, `Descending`, a `Direction`, or a tuple of one order for each column",
    note = "`ByKey` and `ByLess` wrap a `func!`, and are for columns that are not strings"
)]
pub trait OrderOf<K: Keys>: Copy {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The order that a backend gets.
    ///
    /// # Safety
    ///
    /// The result compares only items of `keys`.
    #[doc(hidden)]
    unsafe fn key_order(self, keys: K) -> impl Order<K::Key>;
}

/// The orders that fit any keys, strings too.
pub trait IsDirection: Copy + Into<Direction> {}
impl IsDirection for Ascending {}
impl IsDirection for Descending {}
impl IsDirection for Direction {}

#[diagnostic::do_not_recommend]
impl<S: Source> Keys for S {
    const SEAL: Seal = Seal;

    type Key = S::Item;
    const HAS_STRINGS: bool = false;

    #[inline]
    fn key_reader(self) -> impl Reader<Output = S::Item> {
        self.reader()
    }

    #[inline]
    fn check_offsets(self, _: &impl StringCheck) -> Result<()> {
        Ok(())
    }
}

impl<S: Source, O: Order<S::Item>> OrderOf<S> for O {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn key_order(self, _: S) -> impl Order<S::Item> {
        self
    }
}

impl<O: AsSlice<Element: Index>, B: AsSlice<Element = u8>> Keys for &Strings<O, B> {
    const SEAL: Seal = Seal;

    type Key = Span<O::Element>;

    fn key_reader(self) -> impl Reader<Output = Self::Key> {
        self.spans()
    }

    fn check_offsets(self, check: &impl StringCheck) -> Result<()> {
        check.check_strings(self.offsets(), self.bytes().len())
    }
}

#[diagnostic::do_not_recommend]
impl<'a, O, B, D: IsDirection> OrderOf<&'a Strings<O, B>> for D
where
    O: AsSlice<Element: Index>,
    B: AsSlice<Element = u8>,
{
    const SEAL: Seal = Seal;

    unsafe fn key_order(self, keys: &'a Strings<O, B>) -> impl Order<Span<O::Element>> {
        // SAFETY: the caller compares only spans of these offsets.
        Directed::new(unsafe { keys.span_order() }, self.into())
    }
}

/// Implements both traits for the tuples whose first column of strings comes after the columns in
/// the first brackets, and then for those where it comes later. A tuple of sources alone is itself
/// a source, so no two impls overlap.
macro_rules! tuple_keys {
    ([$($before:tt)*] []) => {};
    (
        [$($S:ident $OS:ident $s:tt)*]
        [$_T:ident $OT:ident $t:tt $($K:ident $OK:ident $k:tt)*]
    ) => {
        #[diagnostic::do_not_recommend]
        impl<'a, O, B, $($S: Source,)* $($K: Keys),*> Keys for ($($S,)* &'a Strings<O, B>, $($K),*)
        where
            O: AsSlice<Element: Index>,
            B: AsSlice<Element = u8>,
        {
            const SEAL: Seal = Seal;

            type Key = ($($S::Item,)* Span<O::Element>, $($K::Key),*);

            fn key_reader(self) -> impl Reader<Output = Self::Key> {
                ($(self.$s,)* self.$t.key_reader(), $(self.$k.key_reader()),*).reader()
            }

            fn check_offsets(self, check: &impl StringCheck) -> Result<()> {
                self.$t.check_offsets(check)?;
                $(self.$k.check_offsets(check)?;)*
                Ok(())
            }
        }

        impl<'a, O, B, $($S: Source, $OS: Order<$S::Item>,)* $OT, $($K: Keys, $OK: OrderOf<$K>),*>
            OrderOf<($($S,)* &'a Strings<O, B>, $($K),*)> for ($($OS,)* $OT, $($OK),*)
        where
            O: AsSlice<Element: Index>,
            B: AsSlice<Element = u8>,
            $OT: OrderOf<&'a Strings<O, B>>,
        {
            const SEAL: Seal = Seal;

            unsafe fn key_order(
                self,
                keys: ($($S,)* &'a Strings<O, B>, $($K),*),
            ) -> impl Order<($($S::Item,)* Span<O::Element>, $($K::Key),*)> {
                // SAFETY: the caller's promise covers each column.
                unsafe {
                    ($(self.$s,)* self.$t.key_order(keys.$t), $(self.$k.key_order(keys.$k)),*)
                }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, O, B, D, $($S: Source,)* $($K: Keys),*>
            OrderOf<($($S,)* &'a Strings<O, B>, $($K),*)> for D
        where
            O: AsSlice<Element: Index>,
            B: AsSlice<Element = u8>,
            D: IsDirection $(+ Order<$S::Item>)* $(+ OrderOf<$K>)*,
        {
            const SEAL: Seal = Seal;

            unsafe fn key_order(
                self,
                keys: ($($S,)* &'a Strings<O, B>, $($K),*),
            ) -> impl Order<($($S::Item,)* Span<O::Element>, $($K::Key),*)> {
                let direction: Direction = self.into();
                let orders = ($(repeat!(self, $S),)* direction, $(repeat!(self, $K)),*);
                // SAFETY: the caller's promise is the same.
                unsafe { orders.key_order(keys) }
            }
        }

        tuple_keys!([$($S $OS $s)* $_T $OT $t] [$($K $OK $k)*]);
    };
}

/// The expression, once for each name in a repetition.
macro_rules! repeat {
    ($expression:expr, $_name:ident) => {
        $expression
    };
}

macro_rules! tuples_of_keys {
    ($($K:ident $O:ident $i:tt),*) => {
        tuple_keys!([] [$($K $O $i)*]);
    };
}
for_tuples!(tuples_of_keys);
