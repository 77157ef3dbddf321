//! Mapped memory: host bytes that kernels can write. The host and the device each have a copy, so
//! that the host never sees a store earlier than it could on a GPU.

use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::check::{Access, Region};
use crate::finding::{Checked, Kind, RawPlace};
use crate::span::Span;

#[derive(Default)]
#[repr(C, align(16))]
struct Chunk([AtomicU64; 2]);

/// The host's copy of a mapped allocation. Only changed words are copied across, since other host
/// threads may be using the rest.
pub(crate) struct HostCopy {
    pub address: usize,
    host: Vec<Chunk>,
    /// The bytes as they were when the two copies were last synchronised.
    synced: Vec<u8>,
}

impl HostCopy {
    pub(crate) fn new(device: &Region) -> Self {
        let host = (0..device.len().div_ceil(16)).map(|_| Chunk::default()).collect();
        Self { address: device.start, host, synced: vec![0; device.len()] }
    }

    pub(crate) fn host(&self) -> NonNull<u8> {
        NonNull::from(self.host.as_slice()).cast()
    }

    /// Shows the device what the host has written.
    pub(crate) fn send(&mut self, device: &mut [u8]) {
        for ((host, synced), device) in self.words().zip(device.chunks_mut(8)) {
            let word = &host.load(Relaxed).to_ne_bytes()[..synced.len()];
            if word != synced {
                synced.copy_from_slice(word);
                device.copy_from_slice(word);
            }
        }
    }

    /// Shows the host what the device has written.
    pub(crate) fn receive(&mut self, device: &[u8]) {
        if self.synced == device {
            return;
        }
        for ((host, synced), device) in self.words().zip(device.chunks(8)) {
            if device != synced {
                synced.copy_from_slice(device);
                let mut word = [0; 8];
                word[..device.len()].copy_from_slice(device);
                host.store(u64::from_ne_bytes(word), Relaxed);
            }
        }
    }

    /// Shows the host one aligned store, if it is to this memory.
    fn receive_store(&mut self, address: usize, value: &[u8]) {
        let offset = address.wrapping_sub(self.address);
        let Some((host, synced)) = self.words().nth(offset / 8) else { return };
        synced[offset % 8..][..value.len()].copy_from_slice(value);
        // The host may be writing to the other half of the word.
        host.update(Relaxed, Relaxed, |word| {
            let mut word = word.to_ne_bytes();
            word[offset % 8..][..value.len()].copy_from_slice(value);
            u64::from_ne_bytes(word)
        });
    }

    /// Whether the host has changed a byte of `range` since the copies were last synchronised.
    fn host_changed(&self, range: Span) -> bool {
        let start = range.start.wrapping_sub(self.address);
        let host_byte =
            |at: usize| self.host[at / 16].0[at / 8 % 2].load(Relaxed).to_ne_bytes()[at % 8];
        start < self.synced.len()
            && (start..start + range.bytes).any(|at| host_byte(at) != self.synced[at])
    }

    fn words(&mut self) -> impl Iterator<Item = (&AtomicU64, &mut [u8])> {
        self.host.iter().flat_map(|chunk| &chunk.0).zip(self.synced.chunks_mut(8))
    }
}

/// One access of a kernel to mapped memory.
struct MappedAccess {
    range: Span,
    access: Access,
    raw_place: RawPlace,
    /// For an atomic write, the bytes that it left.
    stored: [u8; 8],
}

/// What one launch did to mapped memory, in order.
///
/// The host can reach all other memory only through the queue, so this is all that it can see of a
/// running launch. The simulator therefore runs a launch to its end, and replays this log to a host
/// that polls. To that host, the launch is still running until the whole log has been replayed.
#[derive(Default)]
pub(crate) struct AccessLog {
    accesses: Vec<MappedAccess>,
    /// How many of them have happened, as the host sees it.
    played: usize,
}

impl AccessLog {
    /// Adds an access that is about to happen.
    ///
    /// # Safety
    ///
    /// The range stays allocated until the log is [closed](Self::close).
    #[cold]
    pub(crate) unsafe fn record(&mut self, range: Span, access: Access, raw_place: RawPlace) {
        self.close();
        self.accesses.push(MappedAccess { range, access, raw_place, stored: [0; 8] });
    }

    /// Notes what the last access stored, which is known only once it has happened.
    pub(crate) fn close(&mut self) {
        let Some(last) = self.accesses.last_mut() else { return };
        if last.access == Access::AtomicWrite {
            let (from, to) = (last.range.start, &mut last.stored[..last.range.bytes]);
            // SAFETY: the caller of `record` keeps the range allocated, and `to` is as long.
            unsafe { to.as_mut_ptr().copy_from(ptr::with_exposed_provenance(from), to.len()) };
        }
    }

    /// Plays on to the next `store_for_host` and shows it to the host. Returns false if none is
    /// left.
    pub(crate) fn play_next_store(&mut self, host_copies: &mut [HostCopy]) -> bool {
        while let Some(next) = self.accesses.get(self.played) {
            self.played += 1;
            if next.access == Access::AtomicWrite {
                let value = &next.stored[..next.range.bytes];
                host_copies
                    .iter_mut()
                    .for_each(|host_copy| host_copy.receive_store(next.range.start, value));
                return true;
            }
        }
        false
    }

    /// Checks that the host has left alone what the launch has yet to use. A plain write counts
    /// until the launch ends, since nothing makes it reach the host sooner.
    pub(crate) fn check_host(&self, host_copies: &[HostCopy]) -> Checked {
        let (played, to_come) = self.accesses.split_at(self.played);
        let mut pending = played.iter().filter(|it| it.access == Access::Write).chain(to_come);
        let Some(MappedAccess { range, access, raw_place, .. }) =
            pending.find(|it| host_copies.iter().any(|host_copy| host_copy.host_changed(it.range)))
        else {
            return Ok(());
        };
        let mut mistake = Kind::HostBufferInFlight.because(format!(
            "the host changed mapped memory before a running kernel had made {access} of {} bytes there",
            range.bytes
        ));
        mistake.place = Some(raw_place.clone());
        Err(mistake)
    }
}
