//! Sorting speed against size, as SVG: a panel for each job of the size series.

use super::svg::{self, GRID, OURS, PEER, escape};
use super::{Measured, machines};

const PANEL: (f64, f64) = (420.0, 270.0);
/// The corner of the plot within its panel, and its size.
const PLOT: (f64, f64, f64, f64) = (50.0, 30.0, 350.0, 200.0);
const TOP: f64 = 56.0;

/// The logarithm of a length, and billions of items a second for upsweep and for the peer.
struct Point {
    log: f64,
    speeds: [f64; 2],
}

pub(super) fn chart(measured: &[Measured]) -> String {
    let series: Vec<_> = measured.chunk_by(|a, b| job(a) == job(b)).collect();
    let mut body = String::new();
    for (index, rows) in series.iter().enumerate() {
        let (x, y) = ((index % 2) as f64 * PANEL.0, TOP + (index / 2) as f64 * PANEL.1);
        let points: Vec<_> = rows.iter().filter_map(point).collect();
        body += &format!("<g transform='translate({} {})'>\n", x + PLOT.0, y + PLOT.1);
        body += &format!("<text y='-10' font-weight='bold'>{}</text>\n", title(job(&rows[0])));
        body += &(plot(&points) + "</g>\n");
    }
    let size = (2.0 * PANEL.0, TOP + series.len().div_ceil(2) as f64 * PANEL.1);
    let heading = format!(
        "Billions of items sorted a second: <tspan fill='{OURS}' font-weight='bold'>upsweep</tspan> \
         and <tspan fill='{PEER}' font-weight='bold'>CUB (dashed)</tspan>"
    );
    svg::image(size, &heading, &machines(measured), &body)
}

fn job<'a>((row, _): &Measured<'a>) -> &'a str {
    row.name.split('/').nth(1).unwrap_or_default()
}

fn title(job: &str) -> String {
    escape(&match job.split_once('+') {
        Some((keys, values)) => format!("{keys} keys, {values} values"),
        None => format!("{job} keys"),
    })
}

fn point((row, line): &Measured) -> Option<Point> {
    let (times, len) = ([line.ours_ms()?, line.peer_ms()?], row.len as f64);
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
        svg += &format!("<path d='M0 {y:.1}h{width}' stroke='{GRID}'/>");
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
