//! Every primitive on a simulated GPU whose allocations, transfers, compiles and launches each fail
//! in turn.

mod compiles;
mod data;
mod deferred;
mod toolbox;
mod waits;

use data::{Contents, Data};
use upsweep::gpu::{Gpu, Options};
use upsweep::prelude::*;
use upsweep::{Error, Result, driver::Driver};
use upsweep_sim::{Config, Operation, Profile, Sim};

/// Several tiles of the simulated device.
const LEN: usize = 1201;

type Call = fn(&Device, &mut Data) -> Result<()>;

/// Fails each operation of `call` in turn, on a fresh device each time, so that what a device sets
/// up on its first use fails too.
fn survives(len: usize, call: Call) {
    let (cpu, mut errors) = (Device::cpu(), 0);
    let before = Data::new(&cpu, len).contents();
    let expected = outcome_of(call, &cpu, len);
    for operation in Operation::ALL {
        for successes in 0.. {
            let context = format!("after {successes} of {operation:?}");
            let sim = Sim::new(Config { profile: Profile::TINY, ..Config::default() }).unwrap();
            // With a pool, the driver would not see most allocations.
            let options = Options { pool_bytes: 0, seed: 1, ..Options::for_limits(&sim.limits()) };
            let dev = Device::from(Gpu::with_options(sim.clone(), options.with_small_tiles()));
            let mut data = Data::new(&dev, len);

            sim.fail_after(operation, successes);
            let outcome = call(&dev, &mut data);
            let struck = !sim.cancel_faults();
            match (outcome.map_err(Error::without_call), operation) {
                // A call may recover from a failed allocation by using less memory, but from no
                // other failure.
                (Ok(()), _) if !struck || operation == Operation::Allocation => {
                    assert!(data.contents() == expected, "a wrong result {context}");
                }
                (Err(Error::OutOfMemory { .. }), Operation::Allocation)
                | (Err(Error::Driver { .. }), Operation::Transfer | Operation::Launch)
                | (Err(Error::Compile { .. }), Operation::Compile)
                    if struck =>
                {
                    data.contents().assert_survived(&before, &context);
                    errors += 1;
                }
                (outcome, _) => panic!("{outcome:?} {context}"),
            }

            assert!(outcome_of(call, &dev, len) == expected, "a wrong result of a retry {context}");
            drop((data, dev));
            assert_eq!(sim.check_leaks(), Ok(()), "{context}");
            assert_eq!(sim.finding(), None, "{context}");
            if !struck {
                break;
            }
        }
    }
    assert!(errors > 0, "nothing failed");
}

fn outcome_of(call: Call, dev: &Device, len: usize) -> Contents {
    let mut data = Data::new(dev, len);
    call(dev, &mut data).unwrap();
    data.contents()
}

#[test]
fn upload_and_download() {
    survives(LEN, |dev, data| {
        data.output = dev.upload(&data.input.try_clone()?.to_vec()?)?;
        data.second_output = dev.zeros(LEN)?;
        Ok(())
    });
}

#[test]
fn transform() {
    survives(LEN, |dev, data| {
        let input = data.input.gather(&data.indices);
        dev.transform_into(input, func!(|x: u32| x / 3), &mut data.output).map(drop)
    });
}

#[test]
fn fill_with_a_value_too_wide_for_an_argument() {
    survives(3, |dev, data| {
        let mut wide = dev.zeros(2)?;
        dev.fill(&mut wide, [7u32; 2000])?;
        data.host_result = wide.get(1)?[1999] as usize;
        Ok(())
    });
}

#[test]
fn scatter() {
    survives(LEN, |dev, data| dev.scatter(&data.input, &data.indices, &mut data.target));
}

#[test]
fn scatter_of_tuples() {
    survives(LEN, |dev, data| {
        data.output = dev.zeros(LEN)?;
        let input = (&data.input, &data.indices);
        dev.scatter(input, &data.indices, (&mut data.target, &mut data.output))
    });
}

#[test]
fn reduce() {
    survives(LEN, |dev, data| {
        data.host_result = dev.reduce(&data.input, 0, Add)? as usize;
        Ok(())
    });
}

#[test]
fn scans() {
    survives(LEN, |dev, data| {
        dev.inclusive_scan_into(&data.input, Add, &mut data.output)?;
        dev.exclusive_scan_in_place(&mut data.target, 5, Add)
    });
}

#[test]
fn reduce_by_key() {
    survives(LEN, |dev, Data { input, keys, output, second_output, host_result, .. }| {
        *host_result = dev.reduce_by_key_into(&*keys, &*input, Add, output, second_output)?;
        Ok(())
    });
}

#[test]
fn select() {
    survives(LEN, |dev, data| {
        data.host_result =
            dev.select_into(&data.input, func!(|x: u32| x & 1 == 1), &mut data.output)?;
        Ok(())
    });
}

#[test]
fn pack_and_unpack() {
    survives(LEN, |dev, data| {
        dev.copy(&data.indices, &mut data.packed)?;
        let mut reloaded = dev.upload_packed(&data.packed.to_bytes()?, LEN, data::ALPHABET)?;
        dev.scatter(data.indices.slice(..99), data.indices.slice(99..198), &mut reloaded)?;
        dev.copy(&reloaded, &mut data.output).map(drop)
    });
}

/// Lengths for one block, and for more than fit in one.
const SORT_LENS: [usize; 2] = [101, 2501];

#[test]
fn sort() {
    for len in SORT_LENS {
        survives(len, |dev, data| dev.sort(&mut data.lone_keys, Ascending));
    }
}

#[test]
fn sorted_pairs() {
    for len in SORT_LENS {
        survives(len, |dev, data| dev.sorted_pairs(&data.keys, &data.values, Ascending).map(drop));
    }
}

#[test]
fn sort_pairs() {
    for len in SORT_LENS {
        survives(len, |dev, data| dev.sort_pairs(&mut data.keys, &mut data.values, Ascending));
    }
}

#[test]
fn sort_pairs_by_a_comparator() {
    for len in SORT_LENS {
        survives(len, |dev, data| {
            let order = ByLess(func!(|a: u32, b: u32| a / 10 > b / 10));
            dev.sort_pairs(&mut data.keys, &mut data.values, order)
        });
    }
}

#[test]
fn sort_pairs_with_wide_keys() {
    for len in [101, LEN] {
        survives(len, |dev, Data { tags, wide, second_tags, .. }| {
            dev.sort_pairs(wide, (tags, second_tags), Ascending)
        });
    }
}

#[test]
fn sort_pairs_with_wide_values_in_two_vectors() {
    for len in [101, LEN] {
        survives(len, |dev, Data { tags, wide, second_tags, .. }| {
            dev.sort_pairs(tags, (wide, second_tags), Descending)
        });
    }
}
