//! Every public method of `Scope` is called by a deferred case.

use std::fs;
use std::path::Path;

/// The text of each file in a folder of the workspace.
fn texts(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_call_of_a_scope_has_a_deferred_case() {
    let (scope, cases) = (texts("spec/src/deferred"), texts("conformance/src/cases/deferred"));
    // Each public method logs itself under its own name.
    let logged = scope.iter().flat_map(|text| text.split("self.call(\"").skip(1));
    let mut names = Vec::from_iter(logged.map(|rest| rest.split('"').next().unwrap()));
    assert!(names.contains(&"select_into"), "the methods were not found");

    let is_called = |name: &str, text: &String| {
        text.contains(&format!("dev.{name}(")) || text.contains(&format!("dev.{name}::<"))
    };
    names.retain(|name| !cases.iter().any(|text| is_called(name, text)));
    assert_eq!(names, [""; 0], "these need a line in cases/deferred/calls.rs");
}
