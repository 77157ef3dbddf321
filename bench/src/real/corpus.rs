//! Real text, read from files.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Result, about};

/// Some files' text, and where its words and its lines are. Empty lines are left out.
#[derive(Default)]
pub(crate) struct Corpus {
    pub(super) text: Vec<u8>,
    pub(super) words: Vec<Range<usize>>,
    pub(super) lines: Vec<Range<usize>>,
}

impl Corpus {
    /// Reads these files and folders, or with none the repository that the benchmark was built in.
    /// Inside a folder it skips hidden names, `target`, and files that are not UTF-8.
    pub(crate) fn read(paths: &[PathBuf]) -> Result<Self> {
        let repository = [Path::new(env!("CARGO_MANIFEST_DIR")).join("..")];
        let wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "target")
        };
        let mut text = Vec::new();
        for path in if paths.is_empty() { &repository } else { paths } {
            for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(wanted) {
                let entry = entry.map_err(|error| format!("{error}; name text with --text"))?;
                if entry.path().is_file() {
                    let bytes = fs::read(entry.path()).map_err(about(entry.path()))?;
                    if entry.depth() == 0 || str::from_utf8(&bytes).is_ok() {
                        text.extend(bytes);
                        text.push(b'\n');
                    }
                }
            }
        }
        let words = spans(&text, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        if words.is_empty() {
            return Err("the text has no words; name other files with --text".into());
        }
        Ok(Self { words, lines: spans(&text, |byte| matches!(byte, b'\n' | b'\r')), text })
    }
}

/// The ranges of `text` that lie between separators and are not empty.
fn spans(text: &[u8], is_separator: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let mut next = 0;
    let spans = text.split(is_separator).map(|piece| {
        let start = next;
        next += piece.len() + 1;
        start..start + piece.len()
    });
    spans.filter(|span| !span.is_empty()).collect()
}
