//! What the charts share.

pub(super) const OURS: &str = "#c2410c";
pub(super) const PEER: &str = "#475569";
pub(super) const GRID: &str = "#e2e8f0";

/// A whole image, with a title and the machines above its `body`.
pub(super) fn image(
    (width, height): (f64, f64),
    title: &str,
    machines: &str,
    body: &str,
) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='20' y='24' font-size='16'>{title}</text>\n\
         <text x='20' y='44' fill='{PEER}'>{}</text>\n{body}</svg>\n",
        escape(machines),
    )
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
