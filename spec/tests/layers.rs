//! Each layer of the source imports only from those before it.

use std::fs;
use std::path::Path;

const LAYERS: [&str; 9] = [
    "seal",
    "error",
    "item",
    "memory",
    "function",
    "argument",
    "backend",
    "primitives",
    "deferred",
];

/// The lines of shipped code under `path` that name anything but the `allowed` layers.
fn violations(path: &Path, allowed: &[&str]) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return entries.flat_map(|entry| violations(&entry, allowed)).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let shipped = text.lines().take_while(|line| *line != "#[cfg(test)]");
    // A doc link may point anywhere, and a macro's output names the public paths.
    let code = shipped.filter(|line| !line.contains("//") && !line.contains("$crate"));
    let is_allowed = |path: &str| allowed.iter().any(|layer| path.starts_with(layer));
    code.filter(|line| !line.split("crate::").skip(1).all(is_allowed))
        .map(|line| format!("{}: {line}", path.display()))
        .collect()
}

#[test]
fn imports_go_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (number, layer) in LAYERS.iter().enumerate().skip(2) {
        assert_eq!(violations(&source.join(layer), &LAYERS[..=number]), [""; 0]);
    }
}
