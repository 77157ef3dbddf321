//! The whole suite, as tests named `tiled/...`.

use upsweep_conformance::Suite;
use upsweep_port::Tiled;

fn main() -> std::process::ExitCode {
    upsweep_conformance::test([Suite::new("tiled", || Ok(Tiled::new()))])
}
