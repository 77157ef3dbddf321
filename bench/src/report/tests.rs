use super::*;

fn record(family: Family, name: &str, len: usize, peer_ms: f64, ours_ms: f64) -> Record {
    let figures = Figures {
        ours_ms,
        peer: Some(("cub".into(), peer_ms)),
        limit_ms: Some(1.0),
        scratch_and_data_bytes: Some((110, 100)),
        stages: Vec::new(),
    };
    Record {
        family,
        name: name.into(),
        len,
        target: Target::Ratio(1.5),
        group: None,
        outcome: Ok(figures),
    }
}

fn report() -> Report {
    let failed = Err("MISMATCH".into());
    let records = vec![
        record(Family::Sort, "fast", 1, 16.0, 2.0),
        record(Family::Sort, "slow", 1, 2.0, 4.0),
        Record { outcome: failed, ..record(Family::Sort, "wrong", 1, 1.0, 1.0) },
    ];
    Report {
        device: "A<B".into(),
        cub_version: "3.5.0".into(),
        copy_bytes_per_ms: 3e9,
        cpu: None,
        records,
    }
}

#[test]
fn a_summary_counts_failures_and_names_the_worst_row() {
    assert_eq!(
        summary(&report().families()[&Family::Sort]),
        "1 of 3 rows meet their target, 1 FAILED; geometric mean 2.00x; worst 0.50x at `slow`",
    );
}

#[test]
fn each_kind_of_target_has_its_own_measure() {
    let row = |target| Record { target, ..record(Family::Sort, "", 1, 16.0, 2.0) };
    let targets = [Target::Ratio(4.0), Target::Share(1.0), Target::Millis(20.0)];
    assert_eq!(targets.map(|target| row(target).attainment()), [2.0, 0.5, 10.0]);
}

#[test]
fn only_a_short_row_may_fall_a_little_short_of_parity() {
    let meets = |(peer_ms, ours_ms)| {
        Record { target: Target::Parity, ..record(Family::SortReal, "", 1, peer_ms, ours_ms) }
            .meets_target()
    };
    let times = [(0.048, 0.05), (0.047, 0.05), (0.99, 1.0), (1.0, 1.0)];
    assert_eq!(times.map(meets), [true, false, false, true]);
}

#[test]
fn a_group_has_its_means_and_its_worst_row_beside_their_targets() {
    let row = |name, len, peer_ms| Record {
        group: Some(Group::Text),
        ..record(Family::SortReal, name, len, peer_ms, 1.0)
    };
    let failed = Record { outcome: Err("MISMATCH".into()), ..row("wrong", 1, 1.0) };
    let rows =
        [&row("short", 1 << 12, 0.5), &row("a", 1 << 20, 2.0), &row("b", 1 << 24, 8.0), &failed];
    let line = "| 32- and 64-byte text | 4 | 2.00x | 4.00x | 4x | 1 | 2 | 0.50x | 1.5x | `short` |";
    assert_eq!(groups::table(&rows).lines().last(), Some(line));
    assert_eq!(groups::table(&report().families()[&Family::Sort]), "");
}

#[test]
fn a_line_marks_a_miss_and_a_failure_has_no_times() {
    let words = |index: usize| {
        text::line(&report().records[index]).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(words(0), "fast 16.0 2.00 8.00x 1.5x 50% 1.10x cub");
    assert_eq!(words(1), "slow 2.00 4.00 0.50x 1.5x! 25% 1.10x cub");
    assert_eq!(words(2), "wrong FAILED: MISMATCH");
}

#[test]
fn a_program_shows_its_stages() {
    let stages = vec![("sort".into(), 1.5), ("offsets".into(), 0.25)];
    let outcome = Ok(Figures { ours_ms: 2.0, stages, ..Figures::default() });
    let record = Record { outcome, ..record(Family::Programs, "csr", 1, 1.0, 1.0) };
    assert_eq!(text::line(&record).lines().nth(1), Some("    sort 1.50; offsets 0.250"));
}

#[test]
fn times_have_three_digits() {
    assert_eq!(
        [0.02149, 0.965, 6.423, 168.4].map(three_digits),
        ["0.0215", "0.965", "6.42", "168"]
    );
}

#[test]
fn json_keeps_everything() {
    let json = serde_json::to_string(&report()).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report());
}
