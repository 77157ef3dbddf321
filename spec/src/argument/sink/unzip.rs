//! A tuple of sinks takes tuples, one field each.

use std::sync::Arc;

use super::{Sink, Writer};
use crate::argument::Item;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SinkPlan;
use crate::memory::Memory;
use crate::seal::Seal;

macro_rules! tuple_sink {
    ($($T:ident $K:ident $i:tt),*) => {
        #[allow(unused, reason = "the empty tuple has no fields")]
        impl<$($T: Item, $K: Sink<$T>),*> Sink<($($T,)*)> for ($($K,)*) {
            const SEAL: Seal = Seal;

            type Writer = ($($K::Writer,)*);
            const GROWTH: usize = 0 $(+ $K::GROWTH)*;

            fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
                Ok(usize::MAX$(.min(self.$i.room(memory)?))*)
            }

            fn open(&mut self, len: usize) -> Result<Self::Writer> {
                Ok(($(self.$i.open(len)?,)*))
            }

            unsafe fn close(&mut self, len: usize) {
                // SAFETY: what was written to this sink was written to each field's.
                unsafe { $(self.$i.close(len);)* }
            }
        }

        #[allow(unused, reason = "the empty tuple has no fields")]
        impl<$($T: Item, $K: Writer<$T>),*> Writer<($($T,)*)> for ($($K,)*) {
            const SEAL: Seal = Seal;

            #[inline]
            unsafe fn write(&self, index: usize, item: &($($T,)*), faults: &Faults) {
                // SAFETY: the caller's promises hold for each field's sink.
                unsafe { $(self.$i.write(index, &item.$i, faults);)* }
            }

            fn plan(&self) -> SinkPlan {
                SinkPlan::Unzip(vec![$(self.$i.plan()),*])
            }
        }
    };
}
tuple_sink!();
for_tuples!(tuple_sink);
