//! Bindings to the library of peers, which is built from `peers/`. A peer is another library's
//! implementation of a job, such as CUB's. The library also generates and compares data on the
//! device.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use libloading::Library;
use upsweep_spec::port::Address;

use crate::error::{Result, about};
use crate::input::Recipe;

/// The most inputs, and the most outputs, that a job has.
pub(crate) const COLUMNS: usize = 4;

/// The arguments of a peer. `peers/peer.cuh` describes them.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Call {
    pub(crate) scratch: Address,
    pub(crate) scratch_bytes: usize,
    pub(crate) inputs: [Address; COLUMNS],
    pub(crate) outputs: [Address; COLUMNS],
    pub(crate) device_result: Address,
    pub(crate) host_result: [u64; 2],
    pub(crate) len: u32,
    pub(crate) bits: u32,
    pub(crate) input_lens: [u32; COLUMNS],
}

/// One way to do a job. Only the library makes these.
#[repr(C)]
pub(crate) struct Peer {
    job: *const c_char,
    name: *const c_char,
    run: *const c_void,
}

impl Peer {
    fn job(&self) -> &str {
        // SAFETY: it is a string literal of the library, which is never unloaded.
        unsafe { CStr::from_ptr(self.job) }.to_str().unwrap_or_default()
    }

    pub(crate) fn name(&self) -> &str {
        // SAFETY: as in `job`.
        unsafe { CStr::from_ptr(self.name) }.to_str().unwrap_or_default()
    }
}

/// Null, or the text of an error.
#[repr(transparent)]
struct Status(*const c_char);

impl Status {
    fn check(self) -> Result<()> {
        if self.0.is_null() {
            return Ok(());
        }
        // SAFETY: the text lasts until this thread's next call.
        Err(format!("peers: {}", unsafe { CStr::from_ptr(self.0) }.to_string_lossy()).into())
    }
}

/// The library's functions. Each returns once the device has done its work.
///
/// For the unsafe methods, every range must be valid, and upsweep must have no work queued on it.
pub(crate) struct Peers {
    cub_version: extern "C" fn() -> u32,
    at: extern "C" fn(usize) -> Option<&'static Peer>,
    start: extern "C" fn() -> Status,
    run: unsafe extern "C" fn(&Peer, &mut Call) -> Status,
    generate: unsafe extern "C" fn(Address, &Recipe) -> Status,
    copy: unsafe extern "C" fn(Address, Address, usize) -> Status,
    fill: unsafe extern "C" fn(Address, u8, usize) -> Status,
    compare: unsafe extern "C" fn(Address, Address, usize, &mut usize) -> Status,
    pin: unsafe extern "C" fn(Address, usize) -> Status,
    unpin: unsafe extern "C" fn(Address) -> Status,
}

impl Peers {
    /// Loads the library, which is never unloaded. This needs no GPU.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(about(path))?;
        // SAFETY: the user names a library built from `peers/`, whose functions have these types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(&path)?));
            Ok(Self {
                cub_version: *library.get("peers_cub_version")?,
                at: *library.get("peers_at")?,
                start: *library.get("peers_start")?,
                run: *library.get("peers_run")?,
                generate: *library.get("peers_generate")?,
                copy: *library.get("peers_copy")?,
                fill: *library.get("peers_fill")?,
                compare: *library.get("peers_compare")?,
                pin: *library.get("peers_pin")?,
                unpin: *library.get("peers_unpin")?,
            })
        }
    }

    pub(crate) fn cub_version(&self) -> String {
        let version = (self.cub_version)();
        format!("{}.{}.{}", version / 100_000, version / 100 % 1000, version % 100)
    }

    /// The ways to do `job`, of which there is at least one.
    pub(crate) fn for_job(&self, job: &str) -> Result<Vec<&'static Peer>> {
        let all = (0..).map_while(|index| (self.at)(index));
        let found: Vec<_> = all.filter(|peer| peer.job() == job).collect();
        if found.is_empty() {
            return Err(format!("the library has no peer for {job}").into());
        }
        Ok(found)
    }

    /// Opens the first GPU, which the methods below need.
    pub(crate) fn start(&self) -> Result<()> {
        (self.start)().check()
    }

    pub(crate) unsafe fn run(&self, peer: &Peer, call: &mut Call) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { (self.run)(peer, call) }.check()
    }

    pub(crate) unsafe fn generate(&self, to: Address, recipe: &Recipe) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { (self.generate)(to, recipe) }.check()
    }

    /// Copies bytes. Either range may be in host memory.
    pub(crate) unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges.
        unsafe { (self.copy)(to, from, bytes) }.check()
    }

    pub(crate) unsafe fn fill(&self, to: Address, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { (self.fill)(to, byte, bytes) }.check()
    }

    /// Where two ranges first differ, to within a word.
    pub(crate) unsafe fn compare(
        &self,
        a: Address,
        b: Address,
        bytes: usize,
    ) -> Result<Option<usize>> {
        let mut offset = 0;
        // SAFETY: the caller vouches for the ranges.
        unsafe { (self.compare)(a, b, bytes, &mut offset) }.check()?;
        Ok((offset < bytes).then_some(offset))
    }

    /// Runs `work` while a range of the host is pinned.
    pub(crate) unsafe fn pinned<T>(
        &self,
        host: Address,
        bytes: usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the caller vouches for the range.
        unsafe { (self.pin)(host, bytes) }.check()?;
        let outcome = work();
        // SAFETY: it was pinned above.
        unsafe { (self.unpin)(host) }.check().and(outcome)
    }
}
