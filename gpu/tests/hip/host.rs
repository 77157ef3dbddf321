//! The host's side of transfers, compiles and launches.

use std::thread;

use upsweep_gpu::hip::HipDriver;
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Memory};

use crate::code_object::Descriptor;
use crate::drivers::probe::{probe, run_probe};
use crate::drivers::{self, pattern, unpooled};
use crate::fake::{self, GFX942, GFX1100};

const MIB: usize = 1 << 20;

pub(crate) fn transfers_of_every_size_arrive_whole() {
    drivers::transfer_every_size(&unpooled(HipDriver::new(GFX942).unwrap()));
}

pub(crate) fn memory_that_the_user_pinned_arrives_whole() {
    let gpu = unpooled(HipDriver::new(GFX942).unwrap());
    drivers::transfer_around_pinned_memory(&gpu, fake::register, fake::unregister);
}

pub(crate) fn everything_is_given_back() {
    let driver = HipDriver::new(GFX1100).unwrap();
    run_probe(&driver);
    let gpu = unpooled(driver);
    let vector = gpu.upload(&pattern(0, 9 * MIB)).unwrap();
    let fill = gpu.record(gpu.zeros::<u32>(9).unwrap(), |gpu, vector| gpu.fill(vector, 7));
    fill.unwrap().replay().unwrap();
    // The stand-in loses the device if this memory is freed before its zeroing has run.
    drop(gpu.zeros::<u8>(9));
    assert_eq!(gpu.synchronize(), Ok(()));
    assert!(fake::resources(GFX1100) > 0);
    drop((gpu, vector));
    assert_eq!(fake::resources(GFX1100), 0);
}

pub(crate) fn the_threads_device_and_last_error_are_left_alone() {
    let gpu = unpooled(HipDriver::new(GFX1100).unwrap());
    thread::scope(|scope| {
        scope.spawn(|| {
            // Asking whether this memory is pinned fails, and so does the allocation.
            gpu.upload(&pattern(0, 9 * MIB)).unwrap();
            gpu.zeros::<u8>(1024 * MIB).unwrap_err();
            assert_eq!(fake::thread_state(), (0, 0));
        });
    });
    assert_eq!(fake::resources(GFX942), 0);
}

pub(crate) fn what_does_not_fit_is_refused() {
    let driver = HipDriver::new(GFX942).unwrap();
    // The driver refuses the first of these, and the compiler the second.
    for bytes in [driver.limits().shared_per_block + 4, (64 << 10) + 4] {
        assert!(matches!(driver.compile(&probe(bytes)), Err(Error::Compile { .. })), "{bytes}");
    }

    let kernel = driver.compile(&probe(4)).unwrap();
    // SAFETY: the stand-in runs no kernel.
    let launch = |blocks, arguments| unsafe { driver.launch(&kernel, blocks, arguments) };
    assert_eq!(
        launch(1, &[0; 8]).unwrap_err().to_string(),
        "launching a kernel failed: probe takes 16 bytes of arguments, not 8"
    );
    assert_eq!(launch((1 << 26) - 1, &[0; 16]), Ok(()));
    let what = "67108864 blocks of 64 threads: HIP allows under 2^32 in all".into();
    assert_eq!(launch(1 << 26, &[0; 16]), Err(Error::Unsupported { what }));
    assert_eq!(driver.wait(), Ok(()));
}

pub(crate) fn bad_source_is_an_error() {
    let driver = HipDriver::new(GFX942).unwrap();
    let cases = [
        ("int x = missing;", "probe.cu:1:9: error: use of undeclared identifier 'missing'"),
        ("__global__ void probe() {}", "does not use the KERNEL macro"),
        ("\0", "zero byte"),
    ];
    for (text, expected) in cases {
        let mut program = probe(4);
        program.text = text.into();
        match driver.compile(&program) {
            Err(Error::Compile { log, .. }) => assert!(log.contains(expected), "{log}"),
            other => panic!("{text:?} gave {other:?}"),
        }
    }
}

/// With its loop vectoriser on, hipRTC 6.3 ends the process on this kernel.
pub(crate) fn a_scan_of_three_byte_items_compiles() {
    let gpu = unpooled(HipDriver::new(GFX942).unwrap());
    let combine = func!(|a: [u8; 3], b: [u8; 3]| [a[0], b[1], a[2] + b[2]]);
    let sums = gpu.inclusive_scan(&gpu.zeros::<[u8; 3]>(9).unwrap(), combine);
    assert_eq!(sums.map(|sums| sums.len()), Ok(9));
}

pub(crate) fn the_cache_tells_architectures_apart() {
    fake::take_images();
    for (ordinal, lanes) in [(GFX942, 64), (GFX1100, 32), (GFX942, 64)] {
        HipDriver::new(ordinal).unwrap().compile(&probe(400)).unwrap();
        let kernel = Descriptor::of(&fake::take_images()[0]);
        assert_eq!((&*kernel.name, kernel.lanes), ("probe", lanes));
    }
}

/// The tests of the templates rest on these numbers, so they are checked on a kernel that must have
/// each of them.
pub(crate) fn a_code_object_shows_its_shared_memory_and_its_spills() {
    let mut program = probe(4);
    program.text = r#"
        #include "port.cuh"
        struct Args { u32* words; };
        struct Shared { u32 words[1000]; };
        KERNEL(probe, Args, Shared, 1024, 1) {
            u32 held[300];
            UNROLL
            for (u32 i = 0; i < 300; i++) held[i] = load_relaxed(args.words + thread_index() + i);
            shared.words[thread_index() % 1000] = sync_block_any(held[0]);
            UNROLL
            for (u32 i = 0; i < 300; i++) store_relaxed(args.words + i, held[i] + shared.words[i]);
        }"#
    .into();
    fake::take_images();
    HipDriver::new(GFX942).unwrap().compile(&program).unwrap();
    let kernel = Descriptor::of(&fake::take_images()[0]);
    // The port header adds a vote for each of 16 warps.
    assert_eq!(kernel.shared_bytes, 4000 + 16 * 4);
    assert!(kernel.spilled_registers > 150 && kernel.scratch_bytes > 600, "{kernel:?}");
}
