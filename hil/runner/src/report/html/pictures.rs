//! Pictures in a page, and the slider between two of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mino_scenario::{Comparison, Report, Shot};

use super::{each, escaped};

/// Shown twice their size, since a wrong pixel must be visible.
fn image(class: &str, description: &str, png: &[u8]) -> String {
    format!(
        r#"<img class="{class}" alt="{}" src="data:image/png;base64,{}">"#,
        escaped(description),
        STANDARD.encode(png)
    )
}

fn figure(caption: &str, png: &[u8]) -> String {
    format!("<figure>{}<figcaption>{}</figcaption></figure>", image("", caption, png), escaped(caption))
}

pub(super) fn mismatch(shot: &Shot) -> String {
    let figures = match &shot.comparison {
        Comparison::Different { expected_png, difference } => format!(
            r#"<figure class="slider"><div class="stack">{}{}<i></i>
<input type="range" min="0" max="100" step="any" value="50" aria-label="Expected on the left, actual on the right"></div>
<figcaption><span>&#9666; expected</span><span>actual &#9656;</span></figcaption></figure>{}"#,
            image("actual", "actual", &shot.png),
            image("expected", "expected", expected_png),
            figure("difference", &difference.png),
        ),
        _ => figure("actual", &shot.png),
    };
    format!(r#"<div class="pictures large">{figures}</div>"#)
}

/// The snapshots that matched, and the screen on which a failure ended the run.
pub(super) fn gallery(report: &Report) -> String {
    let mut figures =
        each(report.shots.iter().filter(|shot| shot.matches()), |shot| figure(&shot.name, &shot.png));
    figures
        .extend(report.last_screen.as_ref().map(|(picture, _)| figure("when it failed", &picture.to_png())));
    if figures.is_empty() { figures } else { format!(r#"<div class="pictures">{figures}</div>"#) }
}
