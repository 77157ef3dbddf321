//! Times copies between the host and the device, against a pageable and a pinned `cudaMemcpy`.

use upsweep::prelude::*;
use upsweep_spec::port::Address;

use crate::bench::Bench;
use crate::column::Column;
use crate::error::Result;
use crate::input::{Distribution, Input};
use crate::report::Figures;
use crate::timing::{median_of_runs, time};

#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) upload: bool,
    /// Whether it goes through a `HostDeviceVec`, and not a plain slice.
    pub(crate) mirrored: bool,
    /// The number of `u32`s.
    pub(crate) len: usize,
}

pub(crate) fn measure(bench: &Bench, transfer: Transfer) -> Result<Figures> {
    let Transfer { upload, mirrored, len } = transfer;
    let (peers, bytes) = (&bench.peers, len * size_of::<u32>());
    let mut original = Column::new(&bench.dev, u32::TYPE, len, 0)?;
    original.generate(peers, &Input::of::<u32>().recipe(Distribution::Uniform, len, 0))?;
    let mut landing = Column::new(&bench.dev, u32::TYPE, len, 0)?;
    let mut host = vec![0u32; len];
    let on_host = host.as_mut_ptr() as Address;

    // SAFETY: every range that is copied or compared here holds `len` items, and is idle.
    let copy = |to, from| unsafe { peers.copy(to, from, bytes) };
    // This also maps the host's pages, and so warms the peer.
    copy(on_host, original.address())?;
    let (to, from) =
        if upload { (landing.address(), on_host) } else { (on_host, original.address()) };
    let memcpy = || median_of_runs(bench.budget, None, || time(|| copy(to, from)));
    let pageable = memcpy()?;
    // SAFETY: the range is the vector's.
    let pinned = unsafe { peers.pinned(on_host, bytes, memcpy)? };

    landing.poison(peers)?;
    if !upload {
        host.fill(0);
    }
    let warm_median = |run: &mut dyn FnMut() -> Result<f64>| {
        run()?;
        median_of_runs(bench.budget, None, run)
    };
    let ours_ms = match (mirrored, upload) {
        (false, true) => {
            warm_median(&mut || time(|| Ok(landing.write().copy_from_slice(&host)?)))?
        }
        (false, false) => {
            let millis =
                warm_median(&mut || time(|| Ok(original.read().copy_to_slice(&mut host)?)))?;
            copy(landing.address(), host.as_ptr() as Address)?;
            millis
        }
        (true, true) => {
            let mut mirror = HostDeviceVec::from(host);
            mirror.set_device(&bench.dev)?;
            let millis = warm_median(&mut || {
                mirror.host_mut()?;
                time(|| Ok(mirror.device().and_then(|_| bench.dev.synchronize())?))
            })?;
            copy(landing.address(), mirror.device()?.address())?;
            millis
        }
        (true, false) => {
            let mut mirror = HostDeviceVec::from(host);
            mirror.set_device(&bench.dev)?;
            let millis = warm_median(&mut || {
                let on_device = mirror.device_mut()?.address();
                bench.dev.synchronize()?;
                copy(on_device, original.address())?;
                time(|| Ok(mirror.host().map(drop)?))
            })?;
            copy(landing.address(), mirror.host()?.as_ptr() as Address)?;
            millis
        }
    };

    // SAFETY: as for `copy`.
    if let Some(at) = unsafe { peers.compare(landing.address(), original.address(), bytes)? } {
        return Err(format!("MISMATCH at byte {at} of {bytes}").into());
    }
    let peer = Some(("pageable".into(), pageable));
    Ok(Figures { ours_ms, peer, limit_ms: Some(pinned), ..Figures::default() })
}
