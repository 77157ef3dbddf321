//! Sorting speed against size, as SVG: a panel for each job of the size series.

use super::{Record, Report};
use crate::error::Result;
use crate::family::Family;

const PANEL: (f64, f64) = (420.0, 270.0);
/// The corner of the plot within its panel, and its size.
const PLOT: (f64, f64, f64, f64) = (50.0, 30.0, 350.0, 200.0);
const TOP: f64 = 56.0;
const OURS: &str = "#c2410c";
const PEER: &str = "#475569";

/// The logarithm of a length, and billions of items a second for upsweep and for the peer.
struct Point {
    log: f64,
    speeds: [f64; 2],
}

pub(crate) fn chart(report: &Report) -> Result<String> {
    let families = report.families();
    let records = families.get(&Family::SortSizes).ok_or("the chart needs the sort-sizes rows")?;
    let series: Vec<_> = records.chunk_by(|a, b| job(a) == job(b)).collect();

    let (width, height) = (2.0 * PANEL.0, TOP + series.len().div_ceil(2) as f64 * PANEL.1);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='20' y='24' font-size='16'>Billions of items sorted a second: \
         <tspan fill='{OURS}' font-weight='bold'>upsweep</tspan> and \
         <tspan fill='{PEER}' font-weight='bold'>CUB (dashed)</tspan></text>\n\
         <text x='20' y='44' fill='{PEER}'>{}</text>\n",
        escape(&report.heading()),
    );
    for (index, records) in series.iter().enumerate() {
        let (x, y) = ((index % 2) as f64 * PANEL.0, TOP + (index / 2) as f64 * PANEL.1);
        let points: Vec<_> = records.iter().filter_map(|record| point(record)).collect();
        svg += &format!("<g transform='translate({} {})'>\n", x + PLOT.0, y + PLOT.1);
        svg += &format!("<text y='-10' font-weight='bold'>{}</text>\n", title(job(records[0])));
        svg += &(plot(&points) + "</g>\n");
    }
    Ok(svg + "</svg>\n")
}

fn job(record: &Record) -> &str {
    record.name.split('/').nth(1).unwrap_or_default()
}

fn title(job: &str) -> String {
    escape(&match job.split_once('+') {
        Some((keys, values)) => format!("{keys} keys, {values} values"),
        None => format!("{job} keys"),
    })
}

fn point(record: &Record) -> Option<Point> {
    let figures = record.outcome.as_ref().ok()?;
    let times = [figures.ours_ms, figures.peer.as_ref()?.1];
    let len = record.len as f64;
    Some(Point { log: len.log2(), speeds: times.map(|millis| len / millis / 1e6) })
}

fn plot(points: &[Point]) -> String {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return String::new() };
    let (_, _, width, height) = PLOT;
    let fastest = points.iter().flat_map(|point| point.speeds).fold(0.0, f64::max);
    let step = tick_step(fastest);
    let ticks = (fastest / step).ceil();
    let x = |log: f64| (log - first.log) / (last.log - first.log).max(1.0) * width;
    let y = |speed: f64| height * (1.0 - speed / (ticks * step));

    let mut svg = String::new();
    for speed in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        let y = y(speed);
        svg += &format!("<path d='M0 {y:.1}h{width}' stroke='#e2e8f0'/>");
        svg += &format!("<text x='-6' y='{:.1}' text-anchor='end'>{speed}</text>\n", y + 4.0);
    }
    for log in (first.log as u32..=last.log as u32).step_by(2) {
        svg += &format!(
            "<text x='{:.1}' y='{}' text-anchor='middle'>2\
             <tspan dy='-5' font-size='9'>{log}</tspan></text>\n",
            x(log.into()),
            height + 20.0,
        );
    }
    for (side, colour, dashes) in [(1, PEER, "6 3"), (0, OURS, "none")] {
        let corner = |point: &Point| format!("{:.1},{:.1}", x(point.log), y(point.speeds[side]));
        svg += &format!(
            "<polyline points='{}' fill='none' stroke='{colour}' stroke-width='2' \
             stroke-dasharray='{dashes}'/>\n",
            points.iter().map(corner).collect::<Vec<_>>().join(" "),
        );
    }
    svg
}

/// The smallest axis step, of the form 1, 2 or 5 times a power of ten, that reaches `most` in six
/// ticks.
fn tick_step(most: f64) -> f64 {
    let mut steps = (0..9).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    steps.find(|step| 6.0 * step >= most).unwrap_or(most)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
