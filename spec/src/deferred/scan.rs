//! Scans, of a whole input and by key.

use super::composed::planned;
use super::output::{Output, given};
use super::{Bounded, Scope, Start};
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{
    Accumulation, Equal, Equality, Item, Operator, ResultLength, Sink, Source, Target,
};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::plan::Length;
use crate::primitives::scan::write_scan;
use crate::primitives::scan_by_key::write_scan_by_key;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ScanOps::inclusive_scan`].
    #[track_caller]
    pub fn inclusive_scan<S: Source>(
        &self,
        input: S,
        operator: impl Operator<S::Item>,
    ) -> Result<Bounded<S::Item>> {
        self.call("inclusive_scan", || {
            self.collected::<S::Item, _>(|output| {
                self.scan(input, None::<S::Item>, operator, output)
            })
        })
    }

    /// The deferred form of [`ScanOps::inclusive_scan_into`].
    #[track_caller]
    pub fn inclusive_scan_into<S: Source>(
        &self,
        input: S,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("inclusive_scan_into", || {
            self.scan(input, None::<S::Item>, operator, given(output)).map(drop)
        })
    }

    /// The deferred form of [`ScanOps::inclusive_scan_in_place`].
    #[track_caller]
    pub fn inclusive_scan_in_place<T: Target>(
        &self,
        target: T,
        operator: impl Operator<T::Item>,
    ) -> Result<()> {
        self.call("inclusive_scan_in_place", || {
            self.scan_in_place(target, None::<T::Item>, operator)
        })
    }

    /// The deferred form of [`ScanByKeyOps::inclusive_scan_by_key`].
    #[track_caller]
    pub fn inclusive_scan_by_key<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        operator: impl Operator<V::Item>,
    ) -> Result<Bounded<V::Item>> {
        self.call("inclusive_scan_by_key", || {
            self.collected::<V::Item, _>(|output| {
                self.scan_by_key(keys, values, None::<V::Item>, operator, Equal, output)
            })
        })
    }

    /// The deferred form of [`ScanByKeyOps::inclusive_scan_by_key_into`].
    #[track_caller]
    pub fn inclusive_scan_by_key_into<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        operator: impl Operator<V::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<()> {
        self.call("inclusive_scan_by_key_into", || {
            self.scan_by_key(keys, values, None::<V::Item>, operator, Equal, given(output))
                .map(drop)
        })
    }

    /// The deferred form of [`ScanByKeyOps::inclusive_scan_by_key_with`].
    #[track_caller]
    pub fn inclusive_scan_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<Bounded<V::Item>> {
        self.call("inclusive_scan_by_key_with", || {
            self.collected::<V::Item, _>(|output| {
                self.scan_by_key(keys, values, None::<V::Item>, operator, equality, output)
            })
        })
    }

    /// The deferred form of [`ScanByKeyOps::inclusive_scan_by_key_with_into`].
    #[track_caller]
    pub fn inclusive_scan_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<()> {
        self.call("inclusive_scan_by_key_with_into", || {
            self.scan_by_key(keys, values, None::<V::Item>, operator, equality, given(output))
                .map(drop)
        })
    }

    /// The deferred form of [`ScanOps::exclusive_scan`].
    #[track_caller]
    pub fn exclusive_scan<S: Source>(
        &self,
        input: S,
        init: impl Start<S::Item>,
        operator: impl Operator<S::Item>,
    ) -> Result<Bounded<S::Item>> {
        self.call("exclusive_scan", || {
            self.collected::<S::Item, _>(|output| self.scan(input, Some(init), operator, output))
        })
    }

    /// The deferred form of [`ScanOps::exclusive_scan_into`].
    #[track_caller]
    pub fn exclusive_scan_into<S: Source>(
        &self,
        input: S,
        init: impl Start<S::Item>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("exclusive_scan_into", || {
            self.scan(input, Some(init), operator, given(output)).map(drop)
        })
    }

    /// The deferred form of [`ScanOps::exclusive_scan_in_place`].
    #[track_caller]
    pub fn exclusive_scan_in_place<T: Target>(
        &self,
        target: T,
        init: impl Start<T::Item>,
        operator: impl Operator<T::Item>,
    ) -> Result<()> {
        self.call("exclusive_scan_in_place", || self.scan_in_place(target, Some(init), operator))
    }

    /// The deferred form of [`ScanByKeyOps::exclusive_scan_by_key`].
    #[track_caller]
    pub fn exclusive_scan_by_key<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        init: impl Start<V::Item>,
        operator: impl Operator<V::Item>,
    ) -> Result<Bounded<V::Item>> {
        self.call("exclusive_scan_by_key", || {
            self.collected::<V::Item, _>(|output| {
                self.scan_by_key(keys, values, Some(init), operator, Equal, output)
            })
        })
    }

    /// The deferred form of [`ScanByKeyOps::exclusive_scan_by_key_into`].
    #[track_caller]
    pub fn exclusive_scan_by_key_into<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        init: impl Start<V::Item>,
        operator: impl Operator<V::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<()> {
        self.call("exclusive_scan_by_key_into", || {
            self.scan_by_key(keys, values, Some(init), operator, Equal, given(output)).map(drop)
        })
    }

    /// The deferred form of [`ScanByKeyOps::exclusive_scan_by_key_with`].
    #[track_caller]
    pub fn exclusive_scan_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        init: impl Start<V::Item>,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<Bounded<V::Item>> {
        self.call("exclusive_scan_by_key_with", || {
            self.collected::<V::Item, _>(|output| {
                self.scan_by_key(keys, values, Some(init), operator, equality, output)
            })
        })
    }

    /// The deferred form of [`ScanByKeyOps::exclusive_scan_by_key_with_into`].
    #[track_caller]
    pub fn exclusive_scan_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        init: impl Start<V::Item>,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<()> {
        self.call("exclusive_scan_by_key_with_into", || {
            self.scan_by_key(keys, values, Some(init), operator, equality, given(output)).map(drop)
        })
    }

    fn scan<S: Source>(
        &self,
        input: S,
        init: Option<impl Start<S::Item>>,
        operator: impl Operator<S::Item>,
        output: Output<impl Sink<S::Item>>,
    ) -> Result<ResultLength> {
        let (input, length) = self.input(input)?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        init.map_or(Ok(()), |init| self.check_start(init))?;
        // SAFETY: the arguments are checked, and a scan writes every item.
        unsafe {
            self.write_each(output, length, |length, output| {
                self.run_scan(input, length, init, accumulation, output)
            })
        }
    }

    fn scan_in_place<T: Target>(
        &self,
        target: T,
        init: Option<impl Start<T::Item>>,
        operator: impl Operator<T::Item>,
    ) -> Result<()> {
        let slots = target.slots();
        let (input, length) = self.input(slots.reader)?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        init.map_or(Ok(()), |init| self.check_start(init))?;
        if length.known() == Some(0) {
            return Ok(());
        }
        // SAFETY: the arguments are checked, and item `i` is read from place `i`.
        unsafe { self.run_scan(input, &length, init, accumulation, slots.writer) }
    }

    /// # Safety
    ///
    /// As for [`Backend::run_scan`], for `length` items, and `init` is checked.
    unsafe fn run_scan<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        length: &Length,
        init: Option<impl Start<T>>,
        accumulation: Accumulation<T, impl Operator<T>>,
        output: impl Writer<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe {
            let Some(queued) = self.queued() else {
                let init = init.map(|init| init.fetch(self.backend)).transpose()?;
                return write_scan(self.backend, input, init, accumulation, output);
            };
            let start = init.map(|init| accumulation.reader(init.start_reader()).plan());
            queued.deferral.queue_scan(
                &planned(accumulation.reader(input), length),
                start.as_ref(),
                &accumulation.operator().plan(),
                &accumulation.writer(output).plan(),
            )
        }
    }

    fn scan_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        init: Option<impl Start<V::Item>>,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: Output<impl Sink<V::Item>>,
    ) -> Result<ResultLength> {
        let (keys, length) = self.input(keys)?;
        let (values, length) = self.beside(length, values)?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        equality.check(self.memory())?;
        init.map_or(Ok(()), |init| self.check_start(init))?;
        let backend = self.backend;
        // SAFETY: the arguments are checked, and a scan writes every item.
        unsafe {
            self.write_each(output, length, |length, output| {
                let Some(queued) = self.queued() else {
                    let init = init.map(|init| init.fetch(backend)).transpose()?;
                    return write_scan_by_key(
                        backend,
                        keys,
                        values,
                        equality,
                        init,
                        accumulation,
                        output,
                    );
                };
                let start = init.map(|init| accumulation.reader(init.start_reader()).plan());
                queued.deferral.queue_scan_by_key(
                    [&planned(keys, length), &planned(accumulation.reader(values), length)],
                    equality.plan().as_ref(),
                    start.as_ref(),
                    &accumulation.operator().plan(),
                    &accumulation.writer(output).plan(),
                )
            })
        }
    }
}
