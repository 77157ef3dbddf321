//! Counts words by sorting them, on a GPU if there is one.
//!
//! ```text
//! cargo run --release --example word_count -- --top 5 README.md docs
//! ```
//!
//! A hash map suits a GPU badly. The usual way to group is to sort, which brings equal keys
//! together, and then to reduce each run of equal keys to one value. `count` does just that, and
//! the rest of this file only gets words to it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use upsweep::prelude::*;
use walkdir::{DirEntry, WalkDir};

/// Counts the runs of ASCII letters in files, ignoring case, and prints the most common.
#[derive(Parser)]
pub(crate) struct Arguments {
    /// Files and folders to read [default: this repository, bar `target` and what is hidden]
    paths: Vec<PathBuf>,
    /// How many words to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

/// Keys have a fixed size. Arrays compare byte by byte, so with zeros after the letters they sort
/// as a dictionary does.
type Word = [u8; WORD_BYTES];
const WORD_BYTES: usize = 32;

/// Each distinct word and its count, still on the device, with the most common first.
fn count(
    dev: &Device,
    words: &[Word],
    clock: &mut Clock,
) -> Result<(DeviceVec<Word>, DeviceVec<u64>)> {
    let mut keys = dev.upload(words)?;
    clock.lap("upload")?;

    dev.sort(&mut keys, Ascending)?;
    clock.lap("sort")?;

    // Each word counts for one. A constant source stands for all those ones, and takes no memory.
    let ones = Constant::new(1u64, keys.len());
    let (mut distinct, mut counts) = dev.reduce_by_key(&keys, ones, Add)?;
    clock.lap("count")?;

    // Now the counts are the keys. Sorts are stable, so words that tie stay in dictionary order.
    dev.sort_pairs(&mut counts, &mut distinct, Descending)?;
    clock.lap("rank")?;

    Ok((distinct, counts))
}

pub(crate) fn run(dev: &Device, arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let mut clock = Clock { dev, last: Instant::now(), laps: Vec::new() };
    let files = find_files(&arguments.paths)?;
    let mut text = Text::default();
    for file in &files {
        text.read(file).with_context(|| format!("cannot read {}", file.display()))?;
    }
    clock.lap("read")?;

    let (words, counts) = count(dev, &text.words, &mut clock)?;

    // Only the slices that get printed come back to the host.
    let top = ..arguments.top.min(words.len());
    let (top_words, top_counts) = (words.slice(top).to_vec()?, counts.slice(top).to_vec()?);
    clock.lap("download")?;

    writeln!(out, "device: {dev} ({})", dev.reason())?;
    writeln!(out, "files: {}", files.len())?;
    writeln!(out, "words: {}, of which {} distinct", text.words.len(), words.len())?;
    writeln!(out, "cut to {WORD_BYTES} bytes: {}\n", text.cut)?;
    for (stage, time) in clock.laps {
        writeln!(out, "{stage:<8} {:>10.3} ms", time.as_secs_f64() * 1e3)?;
    }
    writeln!(out)?;
    for (count, word) in top_counts.iter().zip(&top_words) {
        writeln!(out, "{count} {}", String::from_utf8_lossy(word).trim_end_matches('\0'))?;
    }
    Ok(out.flush()?)
}

/// Times the stages. On a GPU, the first run also compiles the kernels, which later runs find in a
/// cache on disk.
struct Clock<'a> {
    dev: &'a Device,
    last: Instant,
    laps: Vec<(&'static str, Duration)>,
}

impl Clock<'_> {
    fn lap(&mut self, stage: &'static str) -> Result<()> {
        // A call may return while the device is still working. Only timing has to care.
        self.dev.synchronize()?;
        self.laps.push((stage, self.last.elapsed()));
        self.last = Instant::now();
        Ok(())
    }
}

#[derive(Default)]
struct Text {
    words: Vec<Word>,
    /// How many of them were too long for a key.
    cut: usize,
}

impl Text {
    fn read(&mut self, file: &Path) -> io::Result<()> {
        let bytes = std::fs::read(file)?;
        // This follows a byte order mark, so UTF-16 does not read as single letters.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let runs = text.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
        for letters in runs.filter(|letters| !letters.is_empty()) {
            let len = letters.len().min(WORD_BYTES);
            let mut word = [0; WORD_BYTES];
            word[..len].copy_from_slice(&letters[..len]);
            word.make_ascii_lowercase();
            self.words.push(word);
            self.cut += usize::from(len < letters.len());
        }
        Ok(())
    }
}

/// Each path that is no folder, and the regular files under each one that is.
fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let repository = [PathBuf::from(env!("CARGO_MANIFEST_DIR"))];
    let wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !paths.is_empty() || !(name.starts_with('.') || name == "target")
    };
    let mut files = Vec::new();
    for root in if paths.is_empty() { &repository } else { paths } {
        if !root.is_dir() {
            files.push(root.clone());
            continue;
        }
        for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(wanted) {
            // The error names the folder that could not be read.
            let entry = entry.map_err(io::Error::from)?;
            if entry.file_type().is_file() {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut out = io::BufWriter::new(io::stdout());
    let outcome =
        Device::auto().map_err(Into::into).and_then(|dev| run(&dev, &arguments, &mut out));
    match outcome {
        // A reader that stops early, as `head` does, is no failure.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) =>
        {
            eprintln!("word_count: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
