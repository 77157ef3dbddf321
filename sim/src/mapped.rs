//! Host bytes that kernels can write. Each side has a copy, so that the host sees nothing early.

use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Kind;
use crate::check::{Access, Region};
use crate::finding::{Checked, Spot};
use crate::run::Span;

#[derive(Default)]
#[repr(C, align(16))]
struct Chunk([AtomicU64; 2]);

/// The host's copy. Only words that changed cross over, since other threads may be using the rest.
pub(crate) struct Mirror {
    pub address: usize,
    host: Vec<Chunk>,
    /// What both sides held when they last agreed.
    agreed: Vec<u8>,
}

impl Mirror {
    pub(crate) fn new(device: &Region) -> Self {
        let host = (0..device.len().div_ceil(16)).map(|_| Chunk::default()).collect();
        Self { address: device.start, host, agreed: vec![0; device.len()] }
    }

    pub(crate) fn host(&self) -> NonNull<u8> {
        NonNull::from(self.host.as_slice()).cast()
    }

    /// Shows the device what the host has written.
    pub(crate) fn send(&mut self, device: &mut [u8]) {
        for ((host, agreed), device) in self.words().zip(device.chunks_mut(8)) {
            let word = &host.load(Relaxed).to_ne_bytes()[..agreed.len()];
            if word != agreed {
                agreed.copy_from_slice(word);
                device.copy_from_slice(word);
            }
        }
    }

    /// Shows the host what the device has written.
    pub(crate) fn receive(&mut self, device: &[u8]) {
        if self.agreed == device {
            return;
        }
        for ((host, agreed), device) in self.words().zip(device.chunks(8)) {
            if device != agreed {
                agreed.copy_from_slice(device);
                let mut word = [0; 8];
                word[..device.len()].copy_from_slice(device);
                host.store(u64::from_ne_bytes(word), Relaxed);
            }
        }
    }

    /// Shows the host one aligned store, if it is to this memory.
    fn receive_store(&mut self, address: usize, value: &[u8]) {
        let offset = address.wrapping_sub(self.address);
        let Some((host, agreed)) = self.words().nth(offset / 8) else { return };
        agreed[offset % 8..][..value.len()].copy_from_slice(value);
        // The host may be writing to the other half of the word.
        host.update(Relaxed, Relaxed, |word| {
            let mut word = word.to_ne_bytes();
            word[offset % 8..][..value.len()].copy_from_slice(value);
            u64::from_ne_bytes(word)
        });
    }

    /// Whether the host has changed a byte of `range` since the two sides last agreed.
    fn host_changed(&self, range: Span) -> bool {
        let start = range.start.wrapping_sub(self.address);
        let host_byte =
            |at: usize| self.host[at / 16].0[at / 8 % 2].load(Relaxed).to_ne_bytes()[at % 8];
        start < self.agreed.len()
            && (start..start + range.bytes).any(|at| host_byte(at) != self.agreed[at])
    }

    fn words(&mut self) -> impl Iterator<Item = (&AtomicU64, &mut [u8])> {
        self.host.iter().flat_map(|chunk| &chunk.0).zip(self.agreed.chunks_mut(8))
    }
}

/// One access of a kernel to mapped memory.
struct MappedAccess {
    range: Span,
    access: Access,
    spot: Spot,
    /// For an atomic write, the bytes that it left.
    stored: [u8; 8],
}

/// What one launch did to mapped memory, in order.
///
/// Everything else that a kernel uses is behind the queue, so this is all that the host can see of a
/// launch on its way. The simulator therefore runs a launch whole, and plays this log to a host that
/// polls. To that host, the launch is still running until the log has been played to its end.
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
    pub(crate) unsafe fn record(&mut self, range: Span, access: Access, spot: Spot) {
        self.close();
        self.accesses.push(MappedAccess { range, access, spot, stored: [0; 8] });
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

    /// Plays on to the next `store_for_host` and shows it to the host. Returns false if none is left.
    pub(crate) fn play_next_store(&mut self, mirrors: &mut [Mirror]) -> bool {
        while let Some(next) = self.accesses.get(self.played) {
            self.played += 1;
            if next.access == Access::AtomicWrite {
                let value = &next.stored[..next.range.bytes];
                mirrors.iter_mut().for_each(|mirror| mirror.receive_store(next.range.start, value));
                return true;
            }
        }
        false
    }

    /// Checks that the host has left alone what the launch has yet to use. A plain write counts
    /// until the launch ends, since nothing makes it reach the host sooner.
    pub(crate) fn check_host(&self, mirrors: &[Mirror]) -> Checked {
        let (played, to_come) = self.accesses.split_at(self.played);
        let mut pending = played.iter().filter(|it| it.access == Access::Write).chain(to_come);
        let Some(MappedAccess { range, access, spot, .. }) =
            pending.find(|it| mirrors.iter().any(|mirror| mirror.host_changed(it.range)))
        else {
            return Ok(());
        };
        let mut mistake = Kind::HostBufferInFlight.because(format!(
            "the host changed mapped memory before a running kernel had made {access} of {} bytes there",
            range.bytes
        ));
        mistake.place = Some(spot.clone());
        Err(mistake)
    }
}
