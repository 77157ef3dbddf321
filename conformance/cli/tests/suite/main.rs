//! The suite itself: it catches each of many subtle bugs, and tells its verdicts apart.
//!
//! These tests are not in the suite's own package, which is optimised: every case would be optimised
//! too, for the wrong backends, and that takes minutes.

mod laws;
mod memory;
mod scope_calls;
mod wrong;

use std::collections::HashSet;

use upsweep_conformance::{Clause, Input, Stretch, Suite, Tier, Verdict};
use wrong::{Bug, Wrong};

fn suite(bug: Option<Bug>) -> Suite {
    Suite::new("wrong", move || Ok(Wrong::new(bug)))
}

fn verdict(suite: &Suite, name: &str) -> Verdict {
    suite.run(suite.select(name)[0])
}

#[test]
fn each_bug_fails_the_clause_that_it_breaks() {
    let sound = suite(None);
    for &(bug, clause) in Bug::ALL {
        // A failure that is expected is not shrunk.
        let suite = suite(Some(bug)).known_failures([clause.name()]);
        // Any other large case would take minutes to pass.
        let (filter, tier) = match clause {
            Clause::Lengths => ("reduce/long", Tier::Large),
            _ => (clause.name(), Tier::Ordinary),
        };
        let mut cases = suite.select(filter);
        cases.retain(|case| case.clause() == clause && tier.includes(case.tier()));
        let caught = cases.into_iter().find(|it| matches!(suite.run(it), Verdict::KnownFailure(_)));
        let case = caught.unwrap_or_else(|| panic!("no case of {clause} catches {bug:?}"));
        // Only a bug makes short work of a large case, so a shorter one of its family stands in.
        let case = if tier == Tier::Large { sound.select(case.family())[0] } else { case };
        assert_eq!(sound.run(case), Verdict::Pass, "{} fails without {bug:?}", case.name());
    }
}

#[test]
fn each_clause_has_a_case() {
    let suite = suite(None);
    for &clause in Clause::ALL {
        let cases = suite.select(clause.name());
        assert!(!cases.is_empty() && cases.iter().all(|case| case.clause() == clause), "{clause}");
    }
}

#[test]
fn names_are_unique_and_need_no_quotes_in_a_shell() {
    let (suite, mut seen) = (suite(None), HashSet::new());
    for name in suite.cases().iter().map(|case| case.name()) {
        assert!(seen.insert(name), "{name} is there twice");
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "/=_".contains(c)), "{name}");
    }
}

#[test]
fn a_filter_matches_whole_parts_in_order() {
    let suite = suite(None);
    let names = |filter| Vec::from_iter(suite.select(filter).iter().map(|case| case.name()));
    assert_eq!(names("copy/item=u32/len=1"), ["copy/item=u32/len=1"]);
    assert_eq!(names("discard/le*"), ["discard/less"]);
    assert_eq!(names("sort/key=u32/len=1"), ["sort/ascending/key=u32/len=1"]);
    assert!(names("len=1/sort").is_empty() && names("sor").is_empty());
}

#[test]
fn a_failure_shows_its_clause_and_the_first_difference() {
    let name = "reduce_by_key/equality=steps/len=3001";
    let Verdict::Fail(report) = verdict(&suite(Some(Bug::KeepsTheLastKey)), name) else { panic!() };
    assert!(report.starts_with("clause runs.equality: An equality is applied"), "{report}");
    assert!(report.contains("the keys first differs at index"), "{report}");
}

#[test]
fn a_failure_is_shrunk_to_the_least_length_that_shows_it() {
    let name = "reduce/op=compose/item=struct/len=20011";
    let Verdict::Fail(report) = verdict(&suite(Some(Bug::SwapsTiles)), name) else { panic!() };
    assert!(report.contains(&format!("shrunk to a length of {}, ", wrong::TILE + 1)), "{report}");
    assert!(report.contains("an input starts with [("), "{report}");
}

#[test]
fn a_random_failure_is_shrunk_to_few_and_small_numbers() {
    let name = "sort_pairs/descending/key=u8/value=u8/random=6";
    let verdict = verdict(&suite(Some(Bug::ReversesToDescend)), name);
    let Verdict::Fail(report) = verdict else { panic!() };
    let (_, shrunk) = report.split_once("shrunk to a length of ").unwrap();
    assert!(shrunk.starts_with("3, ") && shrunk.contains("starts with [0, 2, 2]\n"), "{report}");
}

#[test]
fn an_input_that_a_case_cannot_use_is_no_failure() {
    let suite = suite(Some(Bug::KeepsTheLastKey));
    let run_on = |name, len| {
        let input = Input { seed: 0, stretches: vec![Stretch { len, ..Stretch::default() }] };
        suite.run_on(suite.select(name)[0], &input, len).map(|check| check.is_ok())
    };
    assert_eq!([run_on("pack/read", 2), run_on("pack/read", 9)], [None, Some(true)]);
    assert_eq!(run_on("reduce_by_key/equality=steps/len=3001", 0), Some(true));
}

#[test]
fn expectations_change_verdicts_and_go_stale() {
    let (broken, fine) = ("reduce_by_key/equality=steps/len=3001", "discard/less");
    let known = suite(Some(Bug::KeepsTheLastKey)).known_failures([broken, fine, "no/such/case"]);
    assert!(matches!(verdict(&known, broken), Verdict::KnownFailure(_)));
    assert_eq!(verdict(&known, fine), Verdict::Stale);
    assert_eq!(known.unmatched_expectations(), ["no/such/case"]);

    let excused = suite(Some(Bug::KeepsTheLastKey)).unsupported([broken, fine]);
    assert!(matches!(verdict(&excused, broken), Verdict::Fail(_)));
    assert_eq!(verdict(&excused, fine), Verdict::Stale);
}

#[test]
fn unsupported_is_neither_a_pass_nor_a_failure() {
    let suite = suite(Some(Bug::CannotSort));
    let mut cases = suite.select("sort_pairs");
    // A sort of fewer than two items never reaches a backend.
    cases.retain(|case| Tier::Ordinary.includes(case.tier()) && case.items() > 1);
    for case in cases {
        assert_eq!(suite.run(case), Verdict::Unsupported("sorting".into()), "{}", case.name());
    }
}

#[test]
fn a_panic_is_a_failure() {
    let suite = suite(Some(Bug::Panics));
    let verdict = verdict(&suite, "sort/ascending/key=u32/len=2");
    assert!(matches!(verdict, Verdict::Fail(report) if report.ends_with("panicked: no sort yet")));
}
