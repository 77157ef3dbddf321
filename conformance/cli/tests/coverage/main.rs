//! Fails if the simulated cases of `cargo test` leave a statement of a shipped kernel unrun.
//!
//! It counts statements and not lines, so that the layout of a kernel changes nothing. It is
//! ignored by default, since it compiles every kernel again with counters, and it needs `clang++`.
//! The simulator's checks stay on, so `.ci/run` runs these cases only here.

mod excused;
#[path = "../kernel_text/mod.rs"]
mod kernel_text;
mod statements;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use excused::EXCUSED;
use kernel_text::{File, find};
use libtest_mimic::{Arguments, Failed, Trial};
use rayon::prelude::*;
use statements::statements;
use upsweep_conformance::{Check, Verdict};
use upsweep_conformance_cli::simulated_suites;
use upsweep_sim::{Config, Coverage, Position, Sim};

fn main() -> ExitCode {
    let trials = vec![
        Trial::test("statements_are_found_in_the_text", statements_are_found_in_the_text),
        Trial::test("unrun_and_stale_are_both_reported", unrun_and_stale_are_both_reported),
        Trial::test("every_statement_runs", every_statement_runs).with_ignored_flag(true),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn every_statement_runs() -> Result<(), Failed> {
    let complaints = complaints(&kernel_text::files(), &run_the_suite()?, EXCUSED);
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n").into()) }
}

/// Every place in the kernels that some case runs.
fn run_the_suite() -> Result<BTreeSet<Position>, Failed> {
    let kernels = Arc::new(Mutex::new(BTreeMap::<u64, Coverage>::new()));
    let totals = Arc::clone(&kernels);
    let counted = move |config, run: &dyn Fn(&Sim) -> Check| {
        let compiler = Some("clang++".into());
        let sim = Sim::new(Config { coverage: true, compiler, ..config })?;
        run(&sim)?;
        for counts in sim.coverage() {
            let mut totals = totals.lock().unwrap();
            totals.entry(counts.kernel()).and_modify(|total| total.add(&counts)).or_insert(counts);
        }
        Ok(())
    };
    for (suite, names) in simulated_suites(counted) {
        let cases = suite.cases().par_iter().filter(|case| names.contains(case.name()));
        cases.try_for_each(|case| match suite.run(case) {
            Verdict::Pass => Ok(()),
            verdict => Err(format!("{}/{}: {verdict:?}", suite.name(), case.name())),
        })?;
    }
    let kernels = kernels.lock().unwrap();
    let positions = kernels.par_iter().map(|(_, counts)| counts.positions_run());
    Ok(positions.try_reduce(BTreeSet::new, |mut all, more| {
        all.extend(more);
        Ok(all)
    })?)
}

/// The statements that neither ran nor have an excuse, and the excuses that fit no one statement.
fn complaints(files: &[File], ran: &BTreeSet<Position>, excused: &[(&str, &str)]) -> Vec<String> {
    let position = |file: &File, offset: usize| {
        let lines = Vec::from_iter(file.text[..offset].split('\n'));
        let (line, column) = (lines.len(), lines[lines.len() - 1].len() + 1);
        Position { file: file.name.clone(), line: line as u32, column: column as u32 }
    };
    let mut unrun: Vec<(&File, Range<usize>)> = Vec::new();
    for file in files {
        for statement in statements(&file.text) {
            let places = position(file, statement.start)..position(file, statement.end);
            if ran.range(places).next().is_none() {
                unrun.push((file, statement));
            }
        }
    }
    let mut complaints = Vec::new();
    for &(name, text) in excused {
        let fits = |(file, statement): &mut (&File, Range<usize>)| {
            file.name == name && find(&file.text, text).iter().any(|it| it.end == statement.end)
        };
        let count = unrun.extract_if(.., fits).count();
        if count != 1 {
            complaints
                .push(format!("{name}: `{text}` must excuse one unrun statement, not {count}"));
        }
    }
    complaints.extend(unrun.into_iter().map(|(file, statement)| {
        let line = position(file, statement.start).line;
        format!("{}:{line}: no case runs `{}`", file.name, &file.text[statement])
    }));
    complaints
}

fn statements_are_found_in_the_text() -> Result<(), Failed> {
    let source = "
        #define HIDDEN(x) \\
            void hidden() { x(); }
        constexpr u32 twice(u32 n) { return 2 * n; }
        struct alignas(8) Part {
            u32 words[2] = {1, 2};
            union alignas(16) { u32 a, b; };
            DEVICE void nothing() const {}
        };
        template <class T> DEVICE auto work(T* items) -> u32 {
            constexpr u32 N = twice(2);  // commented();
            alignas(16) u32 local[N];
            UNROLL for (u32 i = 0; i < N; i++)
                if constexpr (N > 1) first(); else { count++; }
            switch (kind) { case Kind::One: break; default: last(); }
            each([&] { inner(); });
            return 1;
        }";
    let found = Vec::from_iter(statements(source).into_iter().map(|at| &source[at]));
    let expected = "{}|first();|count++;|break;|last();|each([&] { inner(); });|inner();|return 1;";
    assert_eq!(found.join("|"), expected);
    Ok(())
}

fn unrun_and_stale_are_both_reported() -> Result<(), Failed> {
    let text = "void f() {\n    a(); b();\n    if (x)\n        c(1,\n 2);\n}".into();
    let files = [File { name: "f.cuh".into(), text }];
    let ran = BTreeSet::from([Position { file: "f.cuh".into(), line: 2, column: 5 }]);
    let expected =
        ["f.cuh: `a();` must excuse one unrun statement, not 0", "f.cuh:2: no case runs `b();`"];
    assert_eq!(
        complaints(&files, &ran, &[("f.cuh", "if (x) c(1, 2);"), ("f.cuh", "a();")]),
        expected
    );
    Ok(())
}
