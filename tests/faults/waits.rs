//! A call that returns nothing to the host waits for the device only if it can fail on its data.

use upsweep::prelude::*;
use upsweep_sim::Event;

use crate::data::Data;
use crate::deferred::simulated;
use crate::{Call, SORT_LENS};

fn waits(call: Call) -> bool {
    let (sim, dev) = simulated();
    let mut data = Data::new(&dev, SORT_LENS[1]);
    sim.take_trace();
    call(&dev, &mut data).unwrap();
    sim.take_trace().contains(&Event::Wait)
}

#[test]
fn a_division_waits_only_if_its_divisor_can_be_zero() {
    assert!(!waits(|dev, data| {
        let width = data.input.len() as u32;
        dev.transform_in_place(&mut data.target, func!(|x: u32| x / 10 % width))
    }));
    assert!(waits(|dev, data| dev.transform_in_place(&mut data.keys, func!(|x: u32| 10 / x))));
}

#[test]
fn fills_and_scans_do_not_wait() {
    assert!(!waits(|dev, _| dev.fill(&mut dev.zeros(2)?, [7u32; 2000])));
    assert!(!waits(|dev, data| dev.exclusive_scan_in_place(&mut data.target, 5, Add)));
}

#[test]
fn sorts_do_not_wait() {
    assert!(!waits(|dev, data| dev.sort_pairs(&mut data.keys, &mut data.values, Ascending)));
    assert!(!waits(|dev, Data { tags, wide, second_tags, .. }| {
        dev.sort_pairs(wide, (tags, second_tags), Ascending)
    }));
}
