use super::*;
use crate::group::Group;
use crate::report::{Figures, Record, Target};

const SIZES: [(&str, usize); 2] =
    [("sort/u32/uniform/2^20", 1 << 20), ("sort/u32/uniform/2^22", 1 << 22)];
const REAL: [(&str, usize); 3] = [("short", 1 << 12), ("long", 1 << 20), ("longer", 1 << 24)];
const OLD_PAGE: &str = "Before.\n<!-- sort-real -->\nOld.\n<!-- /sort-real -->\nAfter.\n";

fn rows_of(family: Family) -> Vec<Row> {
    let row = |&(name, len): &(&str, usize)| Row {
        name: name.into(),
        ..Row::cpu("", len, Target::Parity, |_| Err("not measured".into())).in_group(Group::Text)
    };
    match family {
        Family::SortSizes => SIZES.iter().map(row).collect(),
        Family::SortReal => REAL.iter().map(row).collect(),
        _ => Vec::new(),
    }
}

/// A run of some rows, each with the peer's time and ours.
fn run(family: Family, times: &[(&str, f64, f64)]) -> Report {
    let record = |&(name, peer_ms, ours_ms): &(&str, f64, f64)| {
        let outcome =
            Ok(Figures { ours_ms, peer: Some(("cub".into(), peer_ms)), ..Figures::default() });
        Record { family, name: name.into(), len: 0, target: Target::Parity, group: None, outcome }
    };
    let records = times.iter().map(record).collect();
    Report {
        device: "cuda:0 (A<B)".into(),
        cub_version: "3.5.0".into(),
        records,
        ..Report::default()
    }
}

struct Docs(tempfile::TempDir);

impl Docs {
    fn new() -> Self {
        let docs = Self(tempfile::tempdir().unwrap());
        fs::write(docs.0.path().join(DATA), data::HEADER).unwrap();
        fs::write(docs.0.path().join(PAGE), OLD_PAGE).unwrap();
        docs
    }

    fn publish(&self, runs: &[Report]) -> Result<Vec<String>> {
        publish(self.0.path(), runs, &rows_of)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_family_is_summed_up_once_its_runs_have_covered_every_row() {
    let docs = Docs::new();
    let first =
        run(Family::SortReal, &[("short", 9.0, 1.0), ("long", 2.0, 1.0), ("gone", 1.0, 1.0)]);
    let notes = docs.publish(&[first]).unwrap();
    assert!(notes.contains(&"sort-real: 2 of 3 rows have figures, so it is left as it was".into()));
    assert_eq!(docs.read(PAGE), OLD_PAGE);

    docs.publish(&[run(Family::SortReal, &[("short", 0.5, 1.0), ("longer", 8.0, 1.0)])]).unwrap();
    let expected = "Before.
<!-- sort-real -->
![The ratio of each row of sort-real](charts/sort-real.svg)

The mean of these 3 rows is 2.00x, and 1 is under 1x. Measured on A<B, CUB 3.5.0.

| Group | Mean | Mean from 2^20 | Under 1x | Worst row | Its ratio |
|---|--:|--:|--:|---|--:|
| 32- and 64-byte text | 2.00x | 4.00x | 1 of 3 | `short` | 0.50x |

| Slowest rows | Peer | Peer, ms | upsweep, ms | Ratio | Share of limit |
|---|---|--:|--:|--:|--:|
| `short` | cub | 0.500 | 1.00 | 0.50x |  |
<!-- /sort-real -->
After.
";
    assert_eq!(docs.read(PAGE), expected);
    let data = docs.read(DATA);
    assert_eq!(data.lines().count(), 4, "{data}");
    assert!(data.ends_with("sort-real\tlonger\tcub\t8.00\t1.00\t8.00x\t\t\t\tA<B, CUB 3.5.0\n"));

    // The axis runs from 0.5x to 8x.
    let svg = docs.read("charts/sort-real.svg");
    assert!(
        ["220.0", "515.0", "810.0"].iter().all(|x| svg.contains(&format!("cx='{x}'"))),
        "{svg}"
    );
}

#[test]
fn a_failed_row_or_a_damaged_file_changes_nothing() {
    let (docs, good) = (Docs::new(), run(Family::SortReal, &[("short", 1.0, 1.0)]));
    let mut failed = good.clone();
    failed.records[0].outcome = Err("MISMATCH".into());
    let error = docs.publish(&[good.clone(), failed.clone()]).unwrap_err();
    assert_eq!(error.to_string(), "short failed: MISMATCH");
    assert_eq!(docs.read(DATA), data::HEADER);
    docs.publish(&[failed, good]).unwrap();

    let damaged = docs.read(DATA) + "sort\tcut short\n";
    fs::write(docs.0.path().join(DATA), &damaged).unwrap();
    assert_eq!(docs.publish(&[]).unwrap_err().to_string(), "line 3 of the data file is damaged");
    assert_eq!(docs.read(DATA), damaged);
}

#[test]
fn the_sort_chart_plots_items_a_second() {
    let docs = Docs::new();
    docs.publish(&[run(Family::SortSizes, &[(SIZES[0].0, 1.05, 0.525), (SIZES[1].0, 2.1, 1.05)])])
        .unwrap();
    let svg = docs.read("sort.svg");
    // upsweep does about 2 and 4 billion, and the peer 1 and 2, on an axis of 4 that is 200 high.
    assert!(svg.contains("points='0.0,100.1 350.0,0.3'"), "{svg}");
    assert!(svg.contains("points='0.0,150.1 350.0,100.1'"), "{svg}");
    assert!(svg.contains("A&lt;B"), "{svg}");
}
