//! The command, as a user runs it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

/// The exit code, the output and the complaints of a run on the reference backend.
fn run(arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upsweep-conformance"));
    let output = command.args(["--backend", "reference"]).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_clean_run_sums_up_by_clause_and_writes_a_report() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (code, output, _) = run(&["discard", "--json", file.path().to_str().unwrap()]);
    let row = output.lines().find(|line| line.starts_with("all.discard")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace()), ["all.discard", "3", "0", "0", "0", "0"]);
    assert_eq!(code, 0);

    let report: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!((&report["backend"], &report["totals"]["pass"]), (&json!("reference"), &json!(3)));
    let first = &report["cases"][0];
    assert_eq!((&first["name"], &first["outcome"]), (&json!("discard/equal"), &json!("pass")));
}

#[test]
fn a_stale_known_failure_fails_the_run() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = ["discard", "--known-failures", file.path().to_str().unwrap()];
    fs::write(&file, "# Fixed by now.\n\ndiscard/less  # order\n").unwrap();
    let (code, _, complaints) = run(&arguments);
    assert_eq!(code, 1);
    assert!(complaints.starts_with("STALE discard/less\n"), "{complaints}");
    assert!(complaints.contains("upsweep-conformance --backend reference discard/less"));

    fs::write(&file, "discard/lesser\n").unwrap();
    assert_eq!(run(&arguments).0, 2);
}

#[test]
fn tiers_filters_and_skips_choose_the_cases() {
    let listed = |arguments: &[&str]| {
        let (_, output, _) = run(&[&["--list"], arguments].concat());
        Vec::from_iter(output.split_whitespace().skip(2).step_by(3).map(String::from))
    };
    let long = "reduce/long/len=131073";
    assert_eq!(listed(&["reduce/long", "--tier", "medium"]), [long]);
    assert_eq!(listed(&[long]), [long]);
    assert_eq!(
        listed(&["discard", "discard/less", "--skip", "equal"]),
        ["discard/less", "discard/reduce_by_key"]
    );
    assert!(listed(&["--tier", "basic"]).iter().all({
        let ordinary = listed(&[]);
        move |name| ordinary.contains(name)
    }));
}

#[test]
fn a_run_that_would_check_nothing_is_an_error() {
    for arguments in [&["no_such_case"][..], &["reduce/long"], &["discard", "--skip", "discard"]] {
        let (code, output, complaints) = run(arguments);
        assert_eq!((code, &*output), (2, ""));
        assert!(complaints.starts_with("error: "), "{complaints}");
    }
}

#[test]
fn a_case_that_outlasts_the_timeout_is_named() {
    let endless = "reduce/long/len=4294967297";
    let (code, _, complaints) = run(&[endless, "--timeout", "0"]);
    assert_eq!(code, 1);
    assert!(complaints.starts_with(&format!("FAIL {endless}\nstill running")), "{complaints}");
}

#[test]
fn no_gpu_is_older_than_compute_75() {
    let older = |architecture| run(&["discard", "--architecture", architecture]);
    assert_eq!(older("75").0, 0);
    let (code, _, complaints) = older("70");
    assert!(code == 2 && complaints.contains("70 is not in 75.."), "{complaints}");
}

#[test]
fn a_mode_is_reported_and_is_in_the_command_that_repeats_a_case() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "discard/reduce_by_key\n").unwrap();
    let path = file.path().to_str().unwrap();
    let (code, _, complaints) = run(&["discard", "--mode", "replayed", "--known-failures", path]);
    assert_eq!(code, 1);
    assert!(complaints.contains("--backend reference --mode replayed discard/reduce_by_key"));
}
