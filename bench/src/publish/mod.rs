//! Brings the manual's figures up to date: its data file, and the summaries and charts made of that.

mod data;
mod ratio_chart;
mod sort_chart;
mod summary;
mod svg;

use std::fs;
use std::path::Path;

use clap::ValueEnum;

use self::data::{Data, Line};
use crate::error::{Result, about};
use crate::family::Family;
use crate::report::Report;
use crate::row::Row;

const DATA: &str = "performance.tsv";
const PAGE: &str = "performance.md";

/// A row of the benchmark, with its figures in the data file.
type Measured<'a> = (&'a Row, &'a Line);

/// Puts the rows of `runs` in the data file in `docs`, where later runs replace earlier figures. It
/// then makes the summary and the chart of each family whose rows are all there, and returns a note
/// on each other family.
pub(crate) fn publish(
    docs: &Path,
    runs: &[Report],
    rows_of: &dyn Fn(Family) -> Vec<Row>,
) -> Result<Vec<String>> {
    let read = |name| fs::read_to_string(docs.join(name)).map_err(about(&docs.join(name)));
    let (mut data, mut page) = (Data::parse(&read(DATA)?)?, read(PAGE)?);
    data.add(runs)?;

    let (mut files, mut table, mut notes) = (Vec::new(), data::HEADER.to_owned(), Vec::new());
    for &family in Family::value_variants() {
        let (name, rows) = (family.name(), rows_of(family));
        let measured =
            Vec::from_iter(rows.iter().filter_map(|row| Some((row, data.get(family, &row.name)?))));
        table.extend(measured.iter().map(|(_, line)| format!("{line}\n")));
        if measured.is_empty() || measured.len() < rows.len() {
            let (found, all) = (measured.len(), rows.len());
            notes.push(format!(
                "{name}: {found} of {all} rows have figures, so it is left as it was"
            ));
        } else if family == Family::SortSizes {
            files.push(("sort.svg".into(), sort_chart::chart(&measured)));
        } else if let Some(updated) = with_summary(&page, &name, &summary::of(family, &measured))? {
            page = updated;
            files.push((summary::chart_path(family), ratio_chart::chart(&measured)));
        }
    }
    files.extend([(DATA.into(), table), (PAGE.into(), page)]);
    fs::create_dir_all(docs.join(summary::CHARTS)).map_err(about(docs))?;
    for (name, text) in files {
        fs::write(docs.join(&name), text).map_err(about(&docs.join(name)))?;
    }
    Ok(notes)
}

/// The page with `summary` between a family's two markers, if it has them.
fn with_summary(page: &str, family: &str, summary: &str) -> Result<Option<String>> {
    let (start, end) = (format!("<!-- {family} -->"), format!("<!-- /{family} -->"));
    let Some((before, rest)) = page.split_once(&start) else { return Ok(None) };
    let (_, after) = rest.split_once(&end).ok_or(format!("{PAGE} has {start} but no {end}"))?;
    Ok(Some(format!("{before}{start}\n{summary}{end}{after}")))
}

/// The machines that some rows were measured on.
fn machines(measured: &[Measured]) -> String {
    let mut machines = Vec::from_iter(measured.iter().map(|(_, line)| &*line.machine));
    machines.sort_unstable();
    machines.dedup();
    machines.join("; ")
}

#[cfg(test)]
mod tests;
