//! Host bytes that kernels can write. Each side has a copy, so that the host sees nothing early.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::check::Region;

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

    fn words(&mut self) -> impl Iterator<Item = (&AtomicU64, &mut [u8])> {
        self.host.iter().flat_map(|chunk| &chunk.0).zip(self.agreed.chunks_mut(8))
    }
}
