//! The host's side: the queue, its mistakes, faults and the trace.

use std::ptr;
use std::sync::Arc;

use upsweep_sim::{Config, Event, Kind, Operation, Profile, Sim};
use upsweep_spec::driver::{Command, Driver};
use upsweep_spec::{Address, Buffer, Error, Memory, Result};

use crate::{BYTES, Test, WORDS, launch, named, program, read, run, sim, with_compiler, zeros};

pub(crate) const TESTS: &[Test] = named![
    mistakes_of_the_host,
    the_host_sees_nothing_before_it_waits,
    capacity_and_leaks,
    each_call_fails_in_turn_and_the_device_goes_on,
    the_trace_lists_every_call,
    bad_launches_and_settings_are_errors,
    a_graph_finds_nothing_left_in_its_scratch,
];

/// Makes calls on a zeroed allocation and a host buffer of the same size, which outlives them.
fn finding_after(calls: impl Fn(&Sim, Address, *mut u8) -> Result<()>) -> Option<Kind> {
    let (sim, mut host) = (sim(Config::default()), vec![0; BYTES]);
    let outcome = calls(&sim, zeros(&sim), host.as_mut_ptr()).and_then(|()| sim.wait());
    assert_eq!(outcome.is_err(), sim.finding().is_some());
    if outcome.is_err() {
        assert!(matches!(sim.allocate(1), Err(Error::DeviceLost { .. })));
    }
    sim.finding().map(|finding| finding.kind)
}

fn mistakes_of_the_host() {
    type Calls<'a> = &'a dyn Fn(&Sim, Address, *mut u8) -> Result<()>;
    // SAFETY: host ranges are valid, and the simulator checks the device's before it uses them.
    let cases: [(Option<Kind>, Calls); 11] = unsafe {
        [
            (None, &|sim, device, host| {
                sim.upload(device, host, BYTES)?;
                sim.upload(device, host, BYTES)?;
                sim.free(device, BYTES);
                Ok(())
            }),
            (Some(Kind::HostBufferInFlight), &|sim, device, host| {
                sim.upload(device, host, BYTES).map(|()| host.write(1))
            }),
            (Some(Kind::HostBufferInFlight), &|sim, device, host| {
                sim.download(host, device, BYTES).map(|()| host.add(9).write(1))
            }),
            (Some(Kind::HostBufferInFlight), &|sim, device, host| {
                sim.download(host, device, 8).and_then(|()| sim.upload(device, host.add(7), 1))
            }),
            (Some(Kind::OutOfBounds), &|sim, device, host| sim.upload(device + 1, host, BYTES)),
            (Some(Kind::OutOfBounds), &|sim, device, _| sim.zero(device, usize::MAX)),
            (Some(Kind::Race), &|sim, device, _| sim.copy(device + 4, device, 8)),
            (Some(Kind::Uninitialised), &|sim, device, host| {
                sim.copy(device + 100, sim.allocate(1)?, 1)?;
                sim.download(host, device, BYTES)
            }),
            (Some(Kind::UseAfterFree), &|sim, device, host| {
                sim.free(device, BYTES);
                sim.download(host, device, 1)
            }),
            (Some(Kind::UseAfterFree), &|sim, device, _| {
                sim.free(device, BYTES);
                sim.free(device, BYTES);
                Ok(())
            }),
            (Some(Kind::UseAfterFree), &|sim, device, _| {
                sim.free(device, BYTES);
                sim.wait()?;
                launch(sim, &sim.compile(&program("data[t] = 7;"))?, 1, [device, zeros(sim), 0])
            }),
        ]
    };
    for (index, (expected, calls)) in cases.into_iter().enumerate() {
        assert_eq!(finding_after(calls), expected, "case {index}");
    }
}

fn the_host_sees_nothing_before_it_waits() {
    let sim = sim(Config::default());
    let kernel = sim.compile(&program("if (t == 0) data[0] = data[1] + 7;")).unwrap();
    let (mapped, mut word) = (sim.allocate_mapped(16).unwrap(), 0u32);
    let (slots, word) = (mapped.host.cast::<u32>(), ptr::from_mut(&mut word));
    // SAFETY: every range is valid, and the simulator works only inside `wait`.
    unsafe {
        slots.add(1).write(30);
        launch(&sim, &kernel, 1, [mapped.address, 0, 0]).unwrap();
        sim.download(word.cast(), mapped.address, 4).unwrap();
        assert!(slots.read() == 0 && word.read() != 37);
        sim.wait().unwrap();
        assert_eq!((slots.read(), word.read()), (37, 37));
    }
}

fn capacity_and_leaks() {
    let sim = sim(Config { capacity: 2 * BYTES, ..Config::default() });
    let (first, second) = (zeros(&sim), zeros(&sim));
    for bytes in [1, usize::MAX] {
        assert!(matches!(sim.allocate(bytes), Err(Error::OutOfMemory { .. })));
    }
    // SAFETY: each allocation is freed once.
    let free = |address| unsafe { sim.free(address, BYTES) };
    free(first);
    let third = zeros(&sim);
    free(second);
    let leak = sim.check_leaks().unwrap_err();
    assert_eq!((leak.kind, sim.live_bytes()), (Kind::Leak, BYTES));
    assert_eq!(read(&sim, third).unwrap(), [0; WORDS]);
    free(third);
    sim.check_leaks().unwrap();
}

fn each_call_fails_in_turn_and_the_device_goes_on() {
    let sim = sim(Config::default());
    let (data, kernel) = (zeros(&sim), sim.compile(&program("")).unwrap());
    for operation in Operation::ALL {
        let call = || match operation {
            Operation::Allocation => sim.allocate(1).map(drop),
            Operation::Transfer => read(&sim, data).map(drop),
            Operation::Compile => sim.compile(&program("")).map(drop),
            Operation::Launch => launch(&sim, &kernel, 1, [0; 3]),
        };
        sim.take_trace();
        sim.fail_after(operation, 2);
        assert_eq!([(); 4].map(|()| call().is_ok()), [true, true, false, true]);
        let accepted = sim.take_trace().into_iter().filter(|it| it.operation() == Some(operation));
        assert_eq!(accepted.count(), 3);
        assert!(!sim.cancel_faults());
        sim.fail_after(operation, 0);
        assert!(sim.cancel_faults() && call().is_ok());
    }
}

fn the_trace_lists_every_call() {
    let sim = sim(Config::default());
    run(&sim, "", 3, false).unwrap();
    let trace: Vec<_> = sim.take_trace().iter().map(Event::to_string).collect();
    let expected = "compile test, allocate 2048, zero 2048, allocate 2048, launch test x3, \
        download 2048, wait";
    assert_eq!(trace.join(", "), expected);
}

fn bad_launches_and_settings_are_errors() {
    let sim = sim(Config::default());
    let kernel = sim.compile(&program("")).unwrap();
    // SAFETY: the kernel does nothing.
    let short = unsafe { sim.launch(&kernel, 1, &[0; 8]) };
    for outcome in [short, launch(&sim, &kernel, 0, [0; 3]), launch(&sim, &kernel, 1 << 31, [0; 3])]
    {
        assert!(matches!(outcome, Err(Error::Driver { operation: "launch", .. })));
    }
    sim.wait().unwrap();

    for config in [
        Config { warp: 48, ..Config::default() },
        Config { profile: Profile { processors: 0, ..Profile::TINY }, ..Config::default() },
        Config {
            profile: Profile { threads_per_block: 2048, ..Profile::TINY },
            ..Config::default()
        },
        with_compiler("no-such-compiler"),
    ] {
        assert!(matches!(Sim::new(config), Err(Error::BadSetting { .. })));
    }
}

/// On a GPU, the second order would work from its second launch on.
fn a_graph_finds_nothing_left_in_its_scratch() {
    for (writes_first, expected) in [(true, None), (false, Some(Kind::Uninitialised))] {
        let finding = finding_after(|sim, device, host| {
            let memory: Arc<dyn Memory> = Arc::new(sim.clone());
            let scratch = [Buffer::new(&memory, BYTES)?];
            let (from, bytes) = (scratch[0].address(), BYTES);
            let mut commands =
                [Command::Zero { to: from, bytes }, Command::Copy { to: device, from, bytes }];
            if !writes_first {
                commands.reverse();
            }
            // SAFETY: every range is a whole allocation, and the host's outlives the wait.
            unsafe {
                let graph = sim.build_graph(&commands, &scratch)?.expect("it has graphs");
                graph.launch()?;
                graph.launch()?;
                sim.download(host, device, bytes)
            }
        });
        assert_eq!(finding, expected);
    }
}
