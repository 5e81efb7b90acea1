//! The table of results.

use crate::programs::Cost;

pub(crate) struct Row {
    what: String,
    figure: String,
    detail: String,
}

impl Row {
    /// To three significant figures, but for a whole number of bytes or the like.
    pub(crate) fn new(what: &str, figure: f64, unit: &str) -> Self {
        let decimals = [100.0, 10.0].iter().filter(|&&size| figure < size).count();
        Self::in_words(what, format!("{figure:.decimals$} {unit}").trim_end())
    }

    /// The time of one run over that of another.
    pub(crate) fn over(what: &str, costs: [Cost; 2]) -> Self {
        let [one, other] = costs.map(|cost| cost.seconds * 1_000.0);
        Self::new(what, one / other, "times the time").from(format!("{one:.1} ms and {other:.1} ms"))
    }

    /// For a figure that is no single number.
    pub(crate) fn in_words(what: &str, figure: &str) -> Self {
        Self { what: what.to_owned(), figure: figure.to_owned(), detail: String::new() }
    }

    /// What the figure was worked out from, with the peer's own.
    pub(crate) fn from(self, detail: String) -> Self {
        Self { detail, ..self }
    }
}

/// Each group's name stands in its first row.
pub(crate) fn print(groups: &[(&str, Vec<Row>)]) {
    println!("| Group | What | Measured | From |\n|---|---|---|---|");
    for (group, rows) in groups {
        for (index, Row { what, figure, detail }) in rows.iter().enumerate() {
            let group = if index == 0 { format!("`{group}`") } else { String::new() };
            println!("| {group} | {what} | {figure} | {detail} |");
        }
    }
}
