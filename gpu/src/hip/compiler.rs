//! Turns a program into a code object for one architecture, through the disk cache.

use std::ffi::c_int;
use std::time::Instant;

use upsweep_cache::DiskCache;
use upsweep_spec::port::driver::Program;
use upsweep_spec::{Error, Result};

use super::libraries;
use crate::driver::compiled::Compiled;
use crate::driver::rtc::{Output, Rtc, Vendor};

static AMD: Vendor = Vendor {
    name: "hipRTC",
    prefix: "hiprtc",
    port: ("port.cuh", include_str!("../../kernels/port/hip.cuh")),
    unusable: |reason| Error::NoHip { reason },
};

const OPTIONS: [&str; 8] = [
    "-std=c++17",
    "-O3",
    // These three keep floats to IEEE's rules. The last two are defaults.
    "-ffp-contract=off",
    "-fno-gpu-flush-denormals-to-zero",
    "-fhip-fp32-correctly-rounded-divide-sqrt",
    // Kernels use the same shared memory for one type after another.
    "-fno-strict-aliasing",
    // The vectorisers can make a vector of pointers to shared memory, on which LLVM ends the
    // process. Kernels make their own wide accesses.
    "-fno-vectorize",
    "-fno-slp-vectorize",
];

pub(super) struct Compiler {
    rtc: Rtc,
    code: Output,
    architecture: String,
    /// The version of HIP. hipRTC's own does not change from one release to the next.
    version: c_int,
    cache: DiskCache,
}

impl Compiler {
    pub(super) fn new(architecture: String, version: c_int) -> Result<Self> {
        // hipRTC crashes on an architecture that it does not know, so it must be of the same major
        // version as the runtime that named it.
        let major = version.cast_unsigned() / 10_000_000;
        // SAFETY: the library is hipRTC, and stays loaded.
        let (rtc, code) = libraries::load("libhiprtc", &[major], |library| unsafe {
            Ok((Rtc::find(library, &AMD)?, Output::find(library, "hiprtcGetCode")?))
        })?;
        Ok(Self { rtc, code, architecture, version, cache: DiskCache::for_user() })
    }

    pub(super) fn compile(&self, program: &Program) -> Result<Compiled> {
        let Self { architecture, version, .. } = self;
        let mut options = Vec::from(OPTIONS.map(String::from));
        options.push(format!("--offload-arch={architecture}"));
        let key = Compiled::cache_key(program, AMD.port, format!("hiprtc {version} {options:?}"));

        let (start, mut cached) = (Instant::now(), true);
        let entry = self.cache.get_or_build(key, || {
            cached = false;
            let [code] = self.rtc.compile(program, &options, [self.code], |_| {})?;
            Compiled::cache_entry(program, &code, &code)
        })?;
        tracing::debug!(kernel = program.name, architecture, cached, took = ?start.elapsed(), "compile");
        Ok(Compiled::from_entry(&entry))
    }
}
