//! The table of results.

/// The bound that a figure is held to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// Given for context.
    None,
}

pub(crate) struct Row {
    what: String,
    figure: f64,
    unit: &'static str,
    target: Target,
    detail: String,
}

impl Row {
    pub(crate) fn new(what: &str, figure: f64, unit: &'static str, target: Target) -> Self {
        Self { what: what.to_owned(), figure, unit, target, detail: String::new() }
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
            Target::None => String::new(),
        };
        let decimals = [100.0, 10.0].iter().filter(|&&size| *figure < size).count();
        println!("| {what} | {} | {target} | {detail} |", format!("{figure:.decimals$} {unit}").trim_end());
    }
}
