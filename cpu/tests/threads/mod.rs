//! What a test needs to make a call run on several threads.

use rayon::ThreadPoolBuilder;
use upsweep_spec::Result;

/// A length that is too long to stay on the calling thread.
pub(crate) const LONG: usize = 300_007;

pub(crate) fn on_threads(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(work)
}
