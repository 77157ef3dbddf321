//! Host bytes that kernels can write. Each side has a copy, so that the host sees nothing early.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::check::Region;

#[derive(Default)]
#[repr(C, align(16))]
struct Chunk([AtomicU8; 16]);

/// The host's copy. Only bytes that changed cross over, since other threads may be using the rest.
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
        let host = self.host.iter().flat_map(|chunk| &chunk.0);
        for ((host, agreed), device) in host.zip(&mut self.agreed).zip(device) {
            let byte = host.load(Relaxed);
            if byte != *agreed {
                (*agreed, *device) = (byte, byte);
            }
        }
    }

    /// Shows the host what the device has written.
    pub(crate) fn receive(&mut self, device: &[u8]) {
        if self.agreed == device {
            return;
        }
        let host = self.host.iter().flat_map(|chunk| &chunk.0);
        for ((host, agreed), &byte) in host.zip(&mut self.agreed).zip(device) {
            if byte != *agreed {
                *agreed = byte;
                host.store(byte, Relaxed);
            }
        }
    }
}
