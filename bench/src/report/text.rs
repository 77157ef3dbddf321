//! Rows as lines for a terminal.

use super::Record;

pub(crate) fn header() -> String {
    let cells = ["peer", "peer ms", "ours ms", "ratio", "limit", "scratch"];
    columns("row", cells.map(String::from), "target", ' ')
}

/// A `!` marks a missed target.
pub(crate) fn line(record: &Record) -> String {
    match &record.outcome {
        Ok(figures) => {
            let mark = if record.meets_target() { ' ' } else { '!' };
            columns(&record.name, figures.cells(), &record.target.to_string(), mark)
        }
        Err(error) => format!("{:50} FAILED: {error}", record.name),
    }
}

fn columns(name: &str, cells: [String; 6], target: &str, mark: char) -> String {
    let [peer, peer_ms, ours, ratio, share, scratch] = cells;
    let times = format!("{peer_ms:>7} {ours:>7} {ratio:>6} {target:>6}{mark}");
    format!("{name:50} {times}{share:>5} {scratch:>7} {peer}").trim_end().into()
}
