//! The conformance suite's checks, on data that the fuzzer chooses.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use upsweep_conformance::{Case, Suite};

use crate::device::{Tiles, describe, on_device};
use crate::input::{read_input, reading};

/// A limit on an input's bytes, since thousands of the widest items would take the simulator
/// minutes.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Area {
    Scan,
    Packed,
    Others,
}

/// Scans and reductions, by key too.
pub fn scan(data: &[u8]) {
    reading(data, |bytes| run(Area::Scan, bytes));
}

/// The other primitives, and the suite's sorts.
pub fn others(data: &[u8]) {
    reading(data, |bytes| run(Area::Others, bytes));
}

pub(crate) fn run(area: Area, bytes: &mut Unstructured) -> Result<()> {
    static SUITE: LazyLock<Suite> =
        LazyLock::new(|| Suite::around("fuzz", |case, check| on_device(case.seed(), check)));

    // A family is chosen first, so that one with few cases is tried as often as one with many.
    let (family_pick, case_pick) = bytes.arbitrary()?;
    let cases = || SUITE.cases().iter().filter(|case| area_of(case) == Some(area));
    let family = choose(cases(), Case::family_seed, family_pick)?.family();
    let case = choose(cases().filter(|case| case.family() == family), Case::seed, case_pick)?;

    let input = read_input(bytes)?;
    let most = if Tiles::of(input.seed) == Tiles::Real { 24_000 } else { 6000 };
    if let Some(Err(failure)) = SUITE.run_on(case, &input, most.min(MAX_BYTES / item_bytes(case))) {
        panic!("{}, on {input:?}\nand {}\n{failure}", case.name(), describe(input.seed));
    }
    Ok(())
}

/// Chooses by rendezvous hashing on a hash of each name. An input then keeps its case when others
/// are added or removed, unless a new one happens to win.
fn choose<'a>(
    cases: impl Iterator<Item = &'a Case>,
    name_hash: fn(&Case) -> u64,
    pick: u16,
) -> Result<&'a Case> {
    let score = |case: &&Case| fastrand::Rng::with_seed(name_hash(case) ^ u64::from(pick)).u64(..);
    cases.max_by_key(score).ok_or(arbitrary::Error::EmptyChoose)
}

/// The size that a family of wide items has in its name, or else one.
fn item_bytes(case: &Case) -> usize {
    let bytes = case.family().split('/').find_map(|part| part.strip_prefix("bytes="));
    bytes.and_then(|bytes| bytes.parse().ok()).unwrap_or(1)
}

fn area_of(case: &Case) -> Option<Area> {
    let primitive = case.family().split('/').next()?;
    let is = |word| primitive.contains(word);
    if !case.takes_input() || is("mirror") || case.family() == "pack/scattered_often" {
        return None;
    }
    Some(match () {
        () if is("scan") || is("reduce") => Area::Scan,
        () if is("pack") => Area::Packed,
        () => Area::Others,
    })
}
