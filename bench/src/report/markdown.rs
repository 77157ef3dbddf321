//! A run as Markdown tables.

use super::{Figures, Record, Report, groups, summary};

const HEADER: &str = "\
    | Row | Peer | Peer, ms | upsweep, ms | Ratio | Target | Share of limit | Scratch |\n\
    |---|---|--:|--:|--:|--:|--:|--:|\n";

/// A family of over `most` rows shows only that many: those furthest from their targets.
pub(crate) fn markdown(report: &Report, most: usize) -> String {
    let mut text = format!("{}.\n", report.heading());
    for (family, mut records) in report.families() {
        text += &format!("\n### {}\n\n{}.", family.name(), summary(&records));
        let groups = groups::table(&records);
        if records.len() > most {
            records.sort_by(|a, b| a.attainment().total_cmp(&b.attainment()));
            records.truncate(most);
            text += &format!(" The table of rows has the lowest {most} against their targets.");
        }
        text += &format!("\n{groups}\n{HEADER}");
        text.extend(records.into_iter().map(table_row));
    }
    text
}

fn table_row(Record { name, target, outcome, .. }: &Record) -> String {
    let [peer, peer_ms, ours, ratio, share, scratch] = match outcome {
        Ok(figures) => figures.cells(),
        Err(_) => ["", "", "failed", "", "", ""].map(String::from),
    };
    let stages = outcome.as_ref().map(Figures::stage_list).unwrap_or_default();
    let ours = if stages.is_empty() { ours } else { format!("{ours} ({stages})") };
    format!(
        "| `{name}` | {peer} | {peer_ms} | {ours} | {ratio} | {target} | {share} | {scratch} |\n"
    )
}
