//! What a function keeps of the things outside it: items, sources and other functions.

#![allow(missing_docs, reason = "only the macro's output calls these methods")]

use std::sync::Arc;

use super::ir::CaptureType;
use super::lower::Lowering;
use super::{Body, Func, Params};
use crate::limits::check_items;
use crate::plan::{Capture, Value};
use crate::source::{Reader, checked};
use crate::{Element, Item, Memory, Result, Source};

/// One thing that a function keeps.
pub trait Captured: Copy + Send + Sync {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()>;
    fn declare(&self, lowering: &mut Lowering);
    fn plan(&self, captures: &mut Vec<Capture>);
}

/// All that a function keeps, as nested pairs that end in `()`.
pub trait Captures: Copy + Send + Sync {
    fn check(&self, _memory: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }
    fn declare(&self, _lowering: &mut Lowering) {}
    fn plan(&self, _captures: &mut Vec<Capture>) {}
}

impl Captures for () {}

impl<First: Captured, Rest: Captures> Captures for (First, Rest) {
    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.0.check(memory)?;
        self.1.check(memory)
    }

    fn declare(&self, lowering: &mut Lowering) {
        self.0.declare(lowering);
        self.1.declare(lowering);
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        self.0.plan(captures);
        self.1.plan(captures);
    }
}

impl<T: Item> Captured for T {
    #[inline]
    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        check_items::<T>(0)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture(CaptureType::Value(T::ITEM_TYPE));
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        captures.push(Capture::Value(Value::of(self)));
    }
}

/// A captured source.
#[derive(Clone, Copy)]
pub struct Table<R>(pub(super) R);

impl<R: Reader> Captured for Table<R> {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        checked(self.0, memory).map(drop)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture(CaptureType::Source(R::Output::ITEM_TYPE));
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        captures.push(Capture::Source(self.0.plan(), self.0.length() as u64));
    }
}

impl<P: Params, R: Item, B: Body<P, R>> Captured for Func<P, R, B> {
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.body.check(memory)
    }

    fn declare(&self, lowering: &mut Lowering) {
        lowering.capture_helper(self.body.plan().function);
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        captures.extend(self.body.plan().captures);
    }
}

/// Captures a name that the function uses as a value.
#[inline]
pub fn value<T: Item>(item: &T) -> T {
    *item
}

/// Something outside a function that it can index. `Kind` keeps the blanket impls apart.
#[diagnostic::on_unimplemented(
    message = "a function cannot index `{Self}`",
    note = "it can index an array, a `DeviceVec`, a `PackedVec` or any source; upload host data first"
)]
pub trait Lookup<'a, Kind> {
    type Kept;
    fn capture(&'a self) -> Self::Kept;
}

pub enum AsArray {}
pub enum AsSource {}
pub enum AsVector {}
pub enum AsUniqueVector {}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Lookup<'_, AsArray> for [T; N] {
    type Kept = Self;
    fn capture(&self) -> Self {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Lookup<'_, AsArray> for &[T; N] {
    type Kept = [T; N];
    fn capture(&self) -> [T; N] {
        **self
    }
}

#[diagnostic::do_not_recommend]
impl<S: Source> Lookup<'_, AsSource> for S {
    type Kept = Table<S::Reader>;
    fn capture(&self) -> Self::Kept {
        Table(self.reader())
    }
}

#[diagnostic::do_not_recommend]
impl<'a, V: 'a> Lookup<'a, AsVector> for V
where
    &'a V: Source,
{
    type Kept = Table<<&'a V as Source>::Reader>;
    fn capture(&'a self) -> Self::Kept {
        Table(self.reader())
    }
}

#[diagnostic::do_not_recommend]
impl<'a, V: 'a> Lookup<'a, AsUniqueVector> for &mut V
where
    &'a V: Source,
{
    type Kept = Table<<&'a V as Source>::Reader>;
    fn capture(&'a self) -> Self::Kept {
        Table(Source::reader(&**self))
    }
}

/// Something outside a function that it can call.
#[diagnostic::on_unimplemented(
    message = "a function cannot call `{Self}`, which exists only on the host",
    note = "write it as `let name = func!(|x: u32| ...);` and call that"
)]
pub trait Helper {
    type Kept;
    fn capture(&self) -> Self::Kept;
}

#[diagnostic::do_not_recommend]
impl<P, R, B: Copy> Helper for Func<P, R, B> {
    type Kept = Self;
    fn capture(&self) -> Self {
        *self
    }
}
