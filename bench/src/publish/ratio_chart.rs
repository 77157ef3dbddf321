//! The ratios of a family as SVG: a dot for each row on a logarithmic axis, and a line of dots for
//! each kind of call.

use super::svg::{self, GRID, OURS, PEER, escape};
use super::{Measured, machines};
use crate::row::Row;

const WIDTH: f64 = 840.0;
/// Where the axis starts and ends, and where the first line is.
const LEFT: f64 = 220.0;
const RIGHT: f64 = 810.0;
const TOP: f64 = 70.0;
const LINE_HEIGHT: f64 = 18.0;

pub(super) fn chart(measured: &[Measured]) -> String {
    let lines = lines(measured);
    let logs = || lines.iter().flat_map(|(_, ratios)| ratios).map(|ratio| ratio.log2());
    let (least, most) = (logs().fold(-1.0, f64::min).floor(), logs().fold(1.0, f64::max).ceil());
    let x = |log: f64| LEFT + (log - least) / (most - least) * (RIGHT - LEFT);
    let bottom = TOP + lines.len() as f64 * LINE_HEIGHT;

    let mut body = String::new();
    for log in (least as i32..=most as i32).map(f64::from) {
        let (x, colour) = (x(log), if log == 0.0 { PEER } else { GRID });
        body +=
            &format!("<path d='M{x:.1} {}V{bottom}' stroke='{colour}'/>", TOP - LINE_HEIGHT / 2.0);
        body += &format!(
            "<text x='{x:.1}' y='{}' text-anchor='middle'>{}x</text>\n",
            bottom + 16.0,
            log.exp2()
        );
    }
    for (index, (label, ratios)) in lines.iter().enumerate() {
        let y = TOP + index as f64 * LINE_HEIGHT;
        body += &format!(
            "<text x='{}' y='{}' text-anchor='end'>{}</text>",
            LEFT - 12.0,
            y + 4.0,
            escape(label)
        );
        body += &format!("<g fill='{OURS}' fill-opacity='0.55'>");
        body.extend(
            ratios
                .iter()
                .map(|ratio| format!("<circle cx='{:.1}' cy='{y}' r='4'/>", x(ratio.log2()))),
        );
        body += "</g>\n";
    }
    let title = "The peer's time over upsweep's, with a dot for each row";
    svg::image((WIDTH, bottom + 28.0), title, &machines(measured), &body)
}

/// The ratios by group or by call, or by types if all the rows make one call.
fn lines<'a>(measured: &[Measured<'a>]) -> Vec<(&'a str, Vec<f64>)> {
    let has_one_call = measured.iter().all(|(row, _)| part(row, 0) == part(measured[0].0, 0));
    let mut lines = Vec::<(_, Vec<_>)>::new();
    for (row, line) in measured {
        let group = row.group.filter(|_| !row.name.starts_with("cpu/"));
        let label =
            group.map_or(part(row, usize::from(has_one_call)), |group| group.title_and_mean().0);
        match lines.iter_mut().find(|(other, _)| *other == label) {
            Some((_, ratios)) => ratios.extend(line.ratio()),
            None => lines.push((label, Vec::from_iter(line.ratio()))),
        }
    }
    lines
}

/// A part of a row's name, with none of the variants that follow a colon.
fn part(row: &Row, index: usize) -> &str {
    let part = row.name.split('/').nth(index).unwrap_or_default();
    part.split(':').next().unwrap_or_default()
}
