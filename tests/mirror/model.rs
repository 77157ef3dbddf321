//! The state table as a plain `Vec`, with the elements that each operation must move.

use std::ops::Range;

use upsweep_spec::MirrorState::{self, Both, Device, Host};

/// Devices are numbered, and this one runs on the host.
pub(crate) const HOST_BACKEND: usize = 2;

/// Elements moved to and from simulated devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traffic {
    pub(crate) up: usize,
    pub(crate) down: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) elements: Vec<u32>,
    pub(crate) state: MirrorState,
    pub(crate) device: Option<usize>,
    /// For each element, whether the stale side lacks it.
    lacking: Vec<bool>,
    pub(crate) traffic: Traffic,
}

impl Model {
    pub(crate) fn new(elements: Vec<u32>, device: Option<usize>) -> Self {
        let (lacking, traffic) = (vec![true; elements.len()], Traffic::default());
        let state = if device.is_some() { Device } else { Host };
        let mut model = Self { elements, state, device, lacking, traffic };
        model.upload(model.elements.len());
        model
    }

    fn simulated(&self) -> bool {
        self.device.is_some_and(|device| device != HOST_BACKEND)
    }

    fn upload(&mut self, elements: usize) {
        self.traffic.up += if self.simulated() { elements } else { 0 };
    }

    /// Makes `side` readable.
    pub(crate) fn read(&mut self, side: MirrorState) {
        if self.state == side || self.state == Both {
            return;
        }
        let lacking = self.lacking.iter().filter(|&&lacking| lacking).count();
        match side {
            Device => self.upload(lacking),
            _ => self.traffic.down += if self.simulated() { lacking } else { 0 },
        }
        self.lacking.fill(false);
        self.state = Both;
    }

    pub(crate) fn write(&mut self, side: MirrorState, range: Range<usize>, values: &[u32]) {
        self.read(side);
        self.state = side;
        self.lacking[range.clone()].fill(true);
        self.elements[range].copy_from_slice(values);
    }

    pub(crate) fn set_device(&mut self, device: Option<usize>) {
        if device != self.device {
            self.write(Host, 0..self.elements.len(), &self.elements.clone());
            self.device = device;
        }
    }

    /// Puts `new` after the first `kept` elements on `side`. A device is sent `sent` elements.
    fn edit(&mut self, side: MirrorState, kept: usize, new: &[u32], sent: usize) {
        if side == Device {
            self.upload(sent + if self.state == Host { kept } else { 0 });
        }
        self.elements.splice(kept.., new.iter().copied());
        self.lacking = vec![true; self.elements.len()];
        self.state = side;
    }

    fn repeat(&mut self, side: MirrorState, kept: usize, value: u32, len: usize) {
        self.edit(side, kept, &vec![value; len], usize::from(value != 0 && len > 0));
    }

    fn overwritten_side(&self) -> MirrorState {
        if self.state == Host { Host } else { Device }
    }

    pub(crate) fn fill(&mut self, value: u32) {
        self.repeat(self.overwritten_side(), 0, value, self.elements.len());
    }

    pub(crate) fn copy_from_slice(&mut self, values: &[u32]) {
        self.edit(self.overwritten_side(), 0, values, values.len());
    }

    pub(crate) fn resize(&mut self, len: usize, value: u32) {
        let old = self.elements.len();
        let on_device = self.state == Device || (old == 0 && self.device.is_some());
        if len != old {
            let side = if on_device { Device } else { Host };
            self.repeat(side, old.min(len), value, len.saturating_sub(old));
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.device = self.device.or(source.device);
        self.take(0, source);
    }

    pub(crate) fn extend_from(&mut self, source: &Self) {
        self.take(self.elements.len(), source);
    }

    fn take(&mut self, kept: usize, source: &Self) {
        let on_host = self.device.is_none() || (self.state == Host && source.state != Device);
        let within_device = !on_host && self.device == source.device && source.state != Host;
        let crossing = if within_device { 0 } else { source.elements.len() };
        if source.state == Device && source.simulated() {
            self.traffic.down += crossing;
        }
        self.edit(if on_host { Host } else { Device }, kept, &source.elements, crossing);
    }
}
