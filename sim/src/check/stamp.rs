//! The record that shadow memory keeps of one access.

/// The epoch, the thread and the call site of an access. Epoch 0 is before the launch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp {
    pub epoch: u32,
    thread_and_call: u32,
}

impl Stamp {
    const THREAD_BITS: u32 = 10;

    /// A call beyond the first 4 MiB of a kernel's code is kept as 0, which has no line.
    #[inline]
    pub(crate) fn new(epoch: u32, thread: u32, call: usize) -> Self {
        let call = if call >> (32 - Self::THREAD_BITS) == 0 { call as u32 } else { 0 };
        Self { epoch, thread_and_call: call << Self::THREAD_BITS | thread }
    }

    pub(crate) fn thread(self) -> u32 {
        self.thread_and_call & ((1 << Self::THREAD_BITS) - 1)
    }

    pub(crate) fn call(self) -> usize {
        (self.thread_and_call >> Self::THREAD_BITS) as usize
    }
}
