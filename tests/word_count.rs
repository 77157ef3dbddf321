//! The word count example, against counts made in the plainest way.

#[allow(dead_code, reason = "its main is not called")]
#[path = "../examples/word_count.rs"]
mod example;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use clap::Parser;
use upsweep::Device;

fn run(top: usize, paths: &[&Path]) -> anyhow::Result<String> {
    let options = ["word_count".into(), format!("--top={top}").into()];
    let paths = paths.iter().map(|path| path.as_os_str().to_owned());
    let arguments = example::Arguments::try_parse_from(options.into_iter().chain(paths))?;
    let mut out = Vec::new();
    example::run(&Device::auto()?, &arguments, &mut out)?;
    Ok(String::from_utf8(out)?)
}

/// The output for a folder that holds `files`.
fn run_on(top: usize, files: &[&[u8]]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (i, file) in files.iter().enumerate() {
        fs::write(folder.path().join(i.to_string()), file).unwrap();
    }
    run(top, &[folder.path()]).unwrap()
}

fn ranking(output: &str) -> Vec<&str> {
    output.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_digit())).collect()
}

#[test]
fn counts_match_a_hash_map() {
    let text = [include_str!("../LICENSE-APACHE"), include_str!("../Cargo.lock")].join("\n");
    let mut counts = HashMap::<String, usize>::new();
    for word in text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_lowercase().chars().take(32).collect()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(word, count)| (Reverse(*count), word.clone()));
    let expected: Vec<_> = counts.iter().map(|(word, count)| format!("{count} {word}")).collect();

    assert_eq!(ranking(&run_on(usize::MAX, &[text.as_bytes()])), expected);
    assert_eq!(ranking(&run_on(3, &[text.as_bytes()])), expected[..3]);
}

#[test]
fn words_do_not_join_across_files() {
    assert_eq!(ranking(&run_on(9, &[b"up", b"Sweep", b"UP"])), ["2 up", "1 sweep"]);
}

#[test]
fn long_words_are_cut_and_reported() {
    let word = "a".repeat(32);
    let output = run_on(9, &[format!("{word} {word}b {word}cd").as_bytes()]);
    assert_eq!(ranking(&output), [format!("3 {word}")]);
    assert!(output.contains("cut to 32 bytes: 2\n"), "{output}");
}

#[test]
fn any_encoding_gives_the_same_words() {
    let utf16: Vec<u8> = "\u{feff}café au".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [&[u8]; 3] = ["\u{feff}café\r\nau".as_bytes(), b"caf\xe9au", &utf16];
    assert_eq!(ranking(&run_on(9, &files)), ["3 au", "3 caf"]);
}

#[test]
fn no_words_is_a_normal_input() {
    let output = run_on(9, &[b"", b"1 + 2"]);
    assert!(output.contains("files: 2\nwords: 0, of which 0 distinct\n"), "{output}");
    assert_eq!(ranking(&output), [""; 0]);
}

#[test]
fn a_missing_file_is_named() {
    let error = run(1, &[Path::new("no/such file")]).unwrap_err();
    assert_eq!(error.to_string(), "cannot read no/such file");
}
