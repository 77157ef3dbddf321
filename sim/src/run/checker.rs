//! Checks what the running thread does to memory.

use std::{mem, ptr};

use super::hooks::Link;
use crate::check::{Access, BlockOrder, HappensBefore, Region, Space, Stamp, State};
use crate::finding::{Checked, Kind, RawFinding, RawPlace};
use crate::heap::Heap;
use crate::mapped::AccessLog;
use crate::span::Span;

/// The CUDA port rounds a prefetch inwards to 16 bytes, so a shorter range could come to nothing.
const MIN_PREFETCH: usize = 32;

/// Specialises a check for the common widths, so that the compiler can remove its loops over bytes.
macro_rules! by_width {
    ($bytes:ident, $check:expr, $($width:literal)*) => {
        match $bytes {
            $($width => {
                let $bytes = $width;
                $check
            })*
            _ => $check,
        }
    };
}
pub(super) use by_width;

/// What an atomic does, in the bits of `port/hooks.h`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Atomic(u32);

impl Atomic {
    const LOAD: u32 = 1;
    const USE: u32 = 2;
    const STORE: u32 = 4;
    const ACQUIRE: u32 = 8;
    const RELEASE: u32 = 16;
    const GLOBAL: u32 = 32;

    fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }
}

/// The memory and the order of one resident block.
pub(super) struct Resident {
    pub shared: Region,
    pub order: BlockOrder,
    /// For each thread, the target, source and length of its unfinished asynchronous copies.
    pub copies: Vec<Vec<(usize, usize, usize)>>,
}

pub(super) struct Checker<'a> {
    pub enabled: bool,
    pub link: &'a Link,
    pub image: Span,
    pub heap: &'a mut Heap,
    pub mapped: &'a mut AccessLog,
    pub order: HappensBefore,
    pub residents: Vec<Resident>,
    /// The resident whose thread is running.
    pub slot: usize,
    /// The return address of the call being checked, as an offset into `image`.
    pub call: usize,
    /// The states of the bytes that a copy is moving.
    pub carried: Vec<State>,
}

/// A range of shared or global memory that has passed the checks which every access needs.
struct Touched<'a> {
    region: &'a mut Region,
    offset: usize,
    bytes: usize,
}

impl Touched<'_> {
    #[inline(always)]
    fn states(&mut self) -> &mut [State] {
        &mut self.region.states[self.offset..][..self.bytes]
    }

    /// Whether some byte is initialised, or in flight.
    #[inline(always)]
    fn holds(&mut self, state: State) -> bool {
        // With no early exit, the compiler tests all the bytes at once.
        self.states().iter().fold(0, |all, &byte| all | byte as u8) & state as u8 != 0
    }

    /// Fails if none of the bytes is initialised. Some may be uninitialised, as in padding or in a
    /// word at the edge of an array.
    #[inline(always)]
    fn require_value(&mut self, access: Access) -> Checked {
        if self.holds(State::Initialised) || !self.region.is_poisoned(self.offset, self.bytes) {
            return Ok(());
        }
        Err(self.mistake(Kind::Uninitialised, access, "which nothing has written"))
    }

    #[cold]
    fn mistake(&self, kind: Kind, access: Access, why: &str) -> Box<RawFinding> {
        let range = self.region.describe(self.region.start + self.offset, self.bytes);
        kind.because(format!("{access} of {range}, {why}"))
    }

    #[cold]
    fn race(&self, access: Access, earlier: Access, stamp: Stamp, block: u32) -> Box<RawFinding> {
        let why = format!("which is not ordered after {earlier} by another thread");
        let mut mistake = self.mistake(Kind::Race, access, &why);
        mistake.other = Some(RawPlace { block, thread: stamp.thread(), calls: vec![stamp.call()] });
        mistake
    }
}

impl Checker<'_> {
    /// Checks bounds, alignment and races. Locals, arguments and constants have no region.
    #[inline(always)]
    fn touch(
        &mut self,
        address: usize,
        bytes: usize,
        alignment: usize,
        access: Access,
    ) -> Checked<Option<Touched<'_>>> {
        let aligned = address & (alignment - 1) == 0;
        let resident = &mut self.residents[self.slot];
        let (region, offset) = if let Some(offset) = resident.shared.offset_of(address, bytes) {
            (&mut resident.shared, offset)
        } else if self.link.stack.get().holds(address, bytes) {
            return private(aligned, alignment, access);
        } else if let Some((index, offset)) = self.heap.search(address, bytes) {
            if self.heap.region(index).space == Space::Mapped {
                let (block, thread) = (self.link.block.get(), self.link.thread.get());
                let raw_place = RawPlace { block, thread, calls: vec![self.call] };
                // SAFETY: the range is in mapped memory, which is never freed.
                unsafe { self.mapped.record(Span { start: address, bytes }, access, raw_place) };
            }
            (self.heap.region(index), offset)
        } else if !access.writes()
            && (self.link.arguments.holds(address, bytes) || self.image.holds(address, bytes))
        {
            return private(aligned, alignment, access);
        } else if resident.shared.is_near(address) {
            let range = resident.shared.describe(address, bytes);
            return Err(Kind::OutOfBounds.because(format!("{access} of {range}")));
        } else {
            return Err(self.heap.explain_miss(&access, address, bytes));
        };

        let shared = region.space == Space::Shared;
        let mut touched = Touched { region, offset, bytes };
        if !aligned {
            let why = format!("which needs an alignment of {alignment}");
            return Err(touched.mistake(Kind::Misaligned, access, &why));
        }
        if shared && touched.holds(State::InFlight) {
            let why = "where a copy has started and its thread has not waited for it";
            return Err(touched.mistake(Kind::CopyInFlight, access, why));
        }
        let view = self.order.view(&resident.order, self.link.thread.get(), self.call, shared);
        match touched.region.history.record(offset, bytes, access, &view) {
            Ok(()) => Ok(Some(touched)),
            Err((earlier, stamp)) => {
                Err(touched.race(access, earlier, stamp, self.order.block_of(stamp)))
            }
        }
    }

    /// A read of one number, which counts as a use of it.
    #[inline(always)]
    pub(super) fn load(&mut self, address: usize, bytes: usize) -> Checked {
        let touched = self.touch(address, bytes, bytes.min(8), Access::Read)?;
        touched.map_or(Ok(()), |mut touched| touched.require_value(Access::Read))
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: usize, bytes: usize) -> Checked {
        if let Some(mut touched) = self.touch(address, bytes, bytes.min(8), Access::Write)? {
            touched.states().fill(State::Initialised);
        }
        Ok(())
    }

    /// Checks a copy of a struct from or to a local. Locals have no shadow that could record
    /// uninitialised bytes, so reading only uninitialised bytes from global memory counts as a use
    /// of them.
    #[inline(always)]
    pub(super) fn whole(&mut self, address: usize, bytes: usize, access: Access) -> Checked {
        if !self.enabled || bytes == 0 {
            return Ok(());
        }
        match self.touch(address, bytes, 1, access)? {
            Some(mut touched) if access.writes() => touched.states().fill(State::Initialised),
            Some(mut touched) if touched.region.space != Space::Shared => {
                touched.require_value(access)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A prefetch reads no value, so it cannot race. Its range must still be in one allocation.
    #[inline(never)]
    pub(super) fn prefetch(&mut self, address: usize, bytes: usize) -> Checked {
        if !self.enabled {
            return Ok(());
        }
        if bytes < MIN_PREFETCH {
            let detail = format!("a prefetch of {bytes} bytes, and the least is {MIN_PREFETCH}");
            return Err(Kind::OutOfBounds.because(detail));
        }
        self.heap.find("a prefetch", address, bytes).map(drop)
    }

    /// Checks any other copy, which propagates the state of each byte.
    pub(super) fn copy(
        &mut self,
        to: usize,
        from: usize,
        bytes: usize,
        alignment: usize,
    ) -> Checked {
        if !self.enabled || bytes == 0 {
            return Ok(());
        }
        by_width!(bytes, self.carry(to, from, bytes, alignment), 16)
    }

    #[inline(always)]
    fn carry(&mut self, to: usize, from: usize, bytes: usize, alignment: usize) -> Checked {
        let mut carried = mem::take(&mut self.carried);
        carried.clear();
        match self.touch(from, bytes, alignment, Access::Read)? {
            Some(mut source) => carried.extend_from_slice(source.states()),
            None => carried.resize(bytes, State::Initialised),
        }
        if let Some(mut target) = self.touch(to, bytes, alignment, Access::Write)? {
            target.states().copy_from_slice(&carried);
        }
        self.carried = carried;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn start_copy(&mut self, to: usize, from: usize, bytes: usize) -> Checked {
        if self.enabled {
            let source = self.touch(from, bytes, bytes, Access::Read)?;
            let from_global = source.is_some_and(|source| source.region.space != Space::Shared);
            match self.touch(to, bytes, bytes, Access::Write)? {
                Some(mut target) if from_global && target.region.space == Space::Shared => {
                    target.states().fill(State::InFlight);
                }
                _ => {
                    let detail = "an asynchronous copy must go from global to shared memory";
                    return Err(Kind::OutOfBounds.because(detail));
                }
            }
        }
        self.residents[self.slot].copies[self.link.thread.get() as usize].push((to, from, bytes));
        Ok(())
    }

    /// Completes the thread's asynchronous copies. The bytes move only now, and both accesses are
    /// checked again, since hardware may make them this late.
    pub(super) fn finish_copies(&mut self) -> Checked {
        let thread = self.link.thread.get() as usize;
        while let Some((to, from, bytes)) = self.residents[self.slot].copies[thread].pop() {
            if self.enabled {
                let shared = &mut self.residents[self.slot].shared;
                shared.states[to - shared.start..][..bytes].fill(State::Uninitialised);
                self.copy(to, from, bytes, bytes)?;
            }
            let to = ptr::with_exposed_provenance_mut::<u8>(to);
            // SAFETY: both ranges were checked, or else the caller of `launch` vouches for them.
            unsafe { to.copy_from(ptr::with_exposed_provenance(from), bytes) };
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn atomic(&mut self, address: usize, bytes: usize, how: Atomic) -> Checked {
        if !self.enabled {
            return Ok(());
        }
        let thread = self.link.thread.get();
        if how.has(Atomic::ACQUIRE) {
            self.order.acquire(&mut self.residents[self.slot].order, thread, address);
        }
        let access = if how.has(Atomic::STORE) { Access::AtomicWrite } else { Access::AtomicRead };
        let Some(mut touched) = self.touch(address, bytes, bytes, access)? else {
            return Err(Kind::OutOfBounds.because(format!("{access} of a local or a constant")));
        };
        if how.has(Atomic::GLOBAL) && touched.region.space == Space::Shared {
            return Err(touched.mistake(Kind::OutOfBounds, access, "which must be global"));
        }
        if how.has(Atomic::USE) {
            touched.require_value(access)?;
        }
        if how.has(Atomic::STORE) {
            touched.states().fill(State::Initialised);
        }
        if !how.has(Atomic::LOAD) {
            self.order.overwrite(address);
        }
        if how.has(Atomic::RELEASE) {
            self.order.release(&mut self.residents[self.slot].order, thread, address);
        }
        Ok(())
    }
}

#[inline]
fn private<T>(aligned: bool, alignment: usize, access: Access) -> Checked<Option<T>> {
    if aligned {
        return Ok(None);
    }
    Err(Kind::Misaligned
        .because(format!("{access} of a local or a constant needs an alignment of {alignment}")))
}
