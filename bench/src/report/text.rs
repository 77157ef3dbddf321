//! Rows as lines for a terminal.

use super::Record;

pub(crate) fn header() -> String {
    let cells = ["peer", "peer ms", "ours ms", "ratio", "limit", "scratch"];
    columns("row", cells.map(String::from), "target", ' ')
}

/// A `!` marks a missed target. A program's stages follow on a line of their own.
pub(crate) fn line(record: &Record) -> String {
    match &record.outcome {
        Ok(figures) => {
            let mark = if record.meets_target() { ' ' } else { '!' };
            let line = columns(&record.name, figures.cells(), &record.target.to_string(), mark);
            format!("{line}\n    {}", figures.stage_list()).trim_end().into()
        }
        Err(error) => format!("{:50} FAILED: {error}", record.name),
    }
}

fn columns(name: &str, cells: [String; 6], target: &str, mark: char) -> String {
    let [peer, peer_ms, ours, ratio, share, scratch] = cells;
    let times = format!("{peer_ms:>7} {ours:>7} {ratio:>6} {target:>6}{mark}");
    format!("{name:50} {times}{share:>5} {scratch:>7} {peer}").trim_end().into()
}
