//! Which cases run on which simulated devices.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use upsweep_conformance::{Case, Check, Suite, Tier};
use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::port::Mode;

use crate::simulation::{Simulation, Tiles};

const CARDS: [(&str, Profile, u32); 4] = [
    ("sim-64kb-warp32", Profile::SMALL, 32),
    ("sim-64kb-warp64", Profile::SMALL, 64),
    ("sim-h100-warp32", Profile::LARGE, 32),
    ("sim-h100-warp64", Profile::LARGE, 64),
];

/// Sorts that one level of small tiles does not finish. They try the merge sort too.
const OUTLAST_ONE_LEVEL: [&str; 5] = [
    "sort/wide_keys/key=tuple/data=duplicates/len=3001",
    "sort_pairs/stable/len=12289",
    "sort_pairs/by_less/key=u32/len=9001",
    "sort_pairs/invalid_comparator/len=3001",
    "sort_pairs/cyclic_comparator/len=9001",
];

/// Lengths that cross several tiles of a card, and that the simulator gets through in a second.
const SEVERAL_TILES: RangeInclusive<usize> = 40_000..=131_073;
/// The shortest input that a sort gives tiles of full length.
const LONG_SORT: usize = 262_145;
/// A family whose ordinary inputs are all shorter than this has wide items. Few of those fill a
/// tile, and a medium input of them would take minutes.
const FEWEST_NARROW_ITEMS: usize = 1000;

/// A few cases of each family that has ordinary ones: its longest ordinary input, which fills about
/// one tile of a card, and a medium one that crosses several.
#[must_use]
pub fn across_real_tiles(cases: &[Case]) -> Vec<&Case> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        families.entry(case.family()).or_default().push(case);
    }
    let mut chosen = Vec::new();
    for family in families.into_values() {
        // Among inputs of one length the seed decides, so that families differ in their data.
        let size = |case: &&Case| (case.items(), case.seed());
        let (ordinary, longer): (Vec<_>, Vec<_>) = family.into_iter().partition(is_ordinary);
        let Some(longest) = ordinary.into_iter().max_by_key(size) else { continue };
        chosen.push(longest);
        if longest.items() >= FEWEST_NARROW_ITEMS {
            let crossing = longer.iter().filter(|case| SEVERAL_TILES.contains(&case.items()));
            chosen.extend(crossing.copied().min_by_key(size));
            chosen.extend(longer.iter().find(|case| case.items() == LONG_SORT));
        }
    }
    chosen
}

/// Whether `cargo test` runs this case in this mode, on a backend that has time for one ordinary
/// case in `one_in` beside the plain ones. The case's name decides, and the modes get different
/// cases.
#[must_use]
pub fn is_in_share(case: &Case, mode: Mode, one_in: u64) -> bool {
    // The low bits of the seed choose the simulator's policy.
    is_ordinary(&case) && (case.seed() >> 16) % one_in == mode as u64
}

/// The simulated devices of `cargo test`, each as a suite with the names of the cases that it runs.
/// `around` is as for [`Simulation::suite_around`].
pub fn simulated_suites(
    around: impl Fn(Config, &dyn Fn(&Sim) -> Check) -> Check + Clone + Send + Sync + 'static,
) -> Vec<(Suite, HashSet<String>)> {
    let mut suites = Vec::new();
    let mut add = |name, simulation: Simulation, choose: &dyn Fn(&Suite) -> Vec<&Case>| {
        let suite = simulation.suite_around(name, around.clone());
        let names = choose(&suite).into_iter().map(|case| case.name().to_owned()).collect();
        suites.push((suite, names));
    };
    add("sim", Simulation::default(), &|suite| suite.cases().iter().filter(is_ordinary).collect());

    for mode in [Mode::Deferred, Mode::Replayed] {
        add("sim", Simulation { mode, ..Simulation::default() }, &|suite| {
            suite.cases().iter().filter(|case| is_in_share(case, mode, 24)).collect()
        });
    }

    let one_level = Simulation { tiles: Tiles::SmallWithOneLevel, ..Simulation::default() };
    add("sim-one-level", one_level, &|suite| {
        OUTLAST_ONE_LEVEL.iter().flat_map(|filter| suite.select(filter)).collect()
    });

    let merging = Simulation { tiles: Tiles::SmallWithMerging, ..Simulation::default() };
    add("sim-merging", merging, &|suite| {
        OUTLAST_ONE_LEVEL.iter().flat_map(|filter| suite.select(filter)).collect()
    });

    // Each family runs on only one of the cards, since every card compiles its own kernels.
    for (index, (name, profile, warp)) in CARDS.into_iter().enumerate() {
        add(name, Simulation::card(profile, warp), &|suite| {
            let cases = across_real_tiles(suite.cases()).into_iter();
            cases.filter(|case| case.family_seed() as usize % CARDS.len() == index).collect()
        });
    }
    suites
}

fn is_ordinary(case: &&Case) -> bool {
    Tier::Ordinary.includes(case.tier())
}
