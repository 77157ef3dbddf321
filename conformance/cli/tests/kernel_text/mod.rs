//! The shipped kernel files as tokens, so that what the tests say of them outlasts a reformatting.

use std::fs;
use std::ops::Range;

use walkdir::WalkDir;

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../gpu/kernels");

/// A file under `gpu/kernels`.
pub(crate) struct File {
    /// The name that it is included by.
    pub(crate) name: String,
    pub(crate) text: String,
}

/// Every kernel file but the ports, which the simulator replaces with its own.
pub(crate) fn files() -> Vec<File> {
    let entries = WalkDir::new(KERNELS).sort_by_file_name().into_iter().map(Result::unwrap);
    let headers = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "cuh"));
    let files = headers.map(|entry| File {
        name: entry.path().strip_prefix(KERNELS).unwrap().display().to_string(),
        text: fs::read_to_string(entry.path()).unwrap(),
    });
    files.filter(|file| !file.name.starts_with("port/")).collect()
}

/// A word, a number, a string or one character of punctuation.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    /// Its offset in the file.
    pub(crate) start: usize,
}

/// The tokens of some C++, without its comments and preprocessor directives.
pub(crate) fn tokens(source: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let (len, is_token) = if rest.starts_with("//") || first == '#' {
            let mut ends = rest.match_indices('\n').map(|(end, _)| end);
            (ends.find(|&end| !rest[..end].ends_with('\\')), false)
        } else if rest.starts_with("/*") {
            (rest.find("*/").map(|end| end + 2), false)
        } else if first == '"' {
            (rest[1..].find('"').map(|end| end + 2), true)
        } else if is_word(first) {
            (rest.find(|c| !is_word(c)), true)
        } else {
            (Some(first.len_utf8()), !first.is_whitespace())
        };
        let text = &rest[..len.unwrap_or(rest.len())];
        if is_token {
            tokens.push(Token { text, start });
        }
        start += text.len();
    }
    tokens
}

/// The bytes of the file that some tokens span.
pub(crate) fn span(tokens: &[Token]) -> Range<usize> {
    let last = tokens[tokens.len() - 1];
    tokens[0].start..last.start + last.text.len()
}

/// Where `source` has the tokens of `pattern`, however they are spaced.
pub(crate) fn find(source: &str, pattern: &str) -> Vec<Range<usize>> {
    let (source, pattern) = (tokens(source), tokens(pattern));
    let matches = |found: &&[Token]| found.iter().zip(&pattern).all(|(a, b)| a.text == b.text);
    source.windows(pattern.len()).filter(matches).map(span).collect()
}
