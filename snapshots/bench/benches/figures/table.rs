//! The table of results.

/// The bound that a figure is held to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// At most a tenth more, for ratios that noise alone moves either way.
    About(f64),
}

pub(crate) struct Row {
    what: String,
    figure: f64,
    unit: String,
    target: Target,
    detail: String,
}

impl Row {
    pub(crate) fn new(what: &str, figure: f64, unit: &str, target: Target) -> Self {
        Self { what: what.to_owned(), figure, unit: unit.to_owned(), target, detail: String::new() }
    }

    /// What the figure was worked out from.
    pub(crate) fn from(self, detail: String) -> Self {
        Self { detail, ..self }
    }
}

pub(crate) fn print(rows: &[Row]) {
    println!("| What | Measured | Target | From |\n|---|---|---|---|");
    for Row { what, figure, unit, target, detail } in rows {
        let verdict = |is_met| if is_met { "met" } else { "**missed**" };
        let target = match *target {
            Target::AtMost(bound) => format!("at most {bound}: {}", verdict(*figure <= bound)),
            Target::AtLeast(bound) => format!("at least {bound}: {}", verdict(*figure >= bound)),
            Target::About(aim) => format!("{aim}, or a tenth more: {}", verdict(*figure <= 1.1 * aim)),
        };
        let decimals = [100.0, 10.0].iter().filter(|&&size| *figure < size).count();
        println!("| {what} | {} | {target} | {detail} |", format!("{figure:.decimals$} {unit}").trim_end());
    }
}
