use upsweep_gpu::cuda::{Compiler, Shape};
use upsweep_spec::Error;

use crate::drivers::probe::probe;

pub(crate) fn every_architecture_gives_a_cubin_and_its_shape() {
    let compiler = Compiler::new().unwrap();
    // A run that is meant for an old NVRTC must not pass with a newer one that it found first.
    if let Ok(major) = std::env::var("UPSWEEP_TEST_NVRTC") {
        assert_eq!(compiler.version().0.to_string(), major);
    }
    assert!(compiler.architectures().contains(&75));
    for &architecture in compiler.architectures().iter().filter(|&&known| known >= 75) {
        let compiled = compiler.compile(&probe(1000), architecture).unwrap();
        assert_eq!(compiled.shape, Shape { threads: 64, shared_bytes: 1000, argument_bytes: 16 });
        assert!(compiled.image.starts_with(b"\x7fELF"));
    }
}

pub(crate) fn the_cache_tells_headers_apart() {
    let compiler = Compiler::new().unwrap();
    for bytes in [400, 800, 400] {
        assert_eq!(compiler.compile(&probe(bytes), 75).unwrap().shape.shared_bytes as usize, bytes);
    }
}

pub(crate) fn bad_source_is_an_error() {
    let compiler = Compiler::new().unwrap();
    let cases = [
        ("int x = missing;", 75, "probe.cu(1): error: identifier \"missing\" is undefined"),
        ("__global__ void probe() {}", 75, "does not use the KERNEL macro"),
        ("\0", 75, "zero byte"),
        ("", 1, "--gpu-architecture"),
    ];
    for (text, architecture, expected) in cases {
        let mut program = probe(4);
        program.text = text.into();
        match compiler.compile(&program, architecture) {
            Err(Error::Compile { log, .. }) => assert!(log.contains(expected), "{log}"),
            other => panic!("{text:?} gave {other:?}"),
        }
    }
}
