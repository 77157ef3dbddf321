//! A source that a function has captured, and can index.

use std::sync::Arc;

use super::{Reader, Source, checked_with_any_length};
use crate::argument::Item;
use crate::error::Result;
use crate::function::capture::{Captured, Lookup};
use crate::function::ir::CaptureType;
use crate::function::lower::Lowering;
use crate::function::native::{Fetched, Host, Indexed};
use crate::function::plan::Capture;
use crate::memory::Memory;
use crate::seal::Seal;

/// A captured source.
#[derive(Clone, Copy)]
pub struct CapturedSource<R>(R);

impl<R: Reader> Captured for CapturedSource<R> {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        checked_with_any_length(self.0, memory).map(drop)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture(CaptureType::Source(R::Output::ITEM_TYPE));
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        let source = self.0.length_plan().indexed(self.0.plan());
        captures.push(Capture::Source(source, self.0.length() as u64));
    }
}

/// The kinds of [`Lookup`] that capture a source.
pub enum AsSource {}
pub enum AsVector {}
pub enum AsUniqueVector {}

#[diagnostic::do_not_recommend]
impl<S: Source> Lookup<'_, AsSource> for S {
    const SEAL: Seal = Seal;

    type Kept = CapturedSource<S::Reader>;
    fn capture(&self) -> Self::Kept {
        CapturedSource(self.reader())
    }
}

#[diagnostic::do_not_recommend]
impl<'a, V: 'a> Lookup<'a, AsVector> for V
where
    &'a V: Source,
{
    const SEAL: Seal = Seal;

    type Kept = CapturedSource<<&'a V as Source>::Reader>;
    fn capture(&'a self) -> Self::Kept {
        CapturedSource(self.reader())
    }
}

#[diagnostic::do_not_recommend]
impl<'a, V: 'a> Lookup<'a, AsUniqueVector> for &mut V
where
    &'a V: Source,
{
    const SEAL: Seal = Seal;

    type Kept = CapturedSource<<&'a V as Source>::Reader>;
    fn capture(&'a self) -> Self::Kept {
        CapturedSource(Source::reader(&**self))
    }
}

impl<R: Reader> Indexed for CapturedSource<R> {
    const SEAL: Seal = Seal;

    type Place<'a>
        = Fetched<R::Output>
    where
        R: 'a;

    #[inline(always)]
    fn length(&self) -> usize {
        self.0.length()
    }

    #[inline(always)]
    fn at(&self, index: usize, host: Host) -> Fetched<R::Output> {
        if !host.in_range(index, self.0.length()) {
            return Fetched(Item::zeroed());
        }
        // SAFETY: `host` vouches for the check, and the index is in range.
        Fetched(unsafe { self.0.read(index, host.0) })
    }
}
