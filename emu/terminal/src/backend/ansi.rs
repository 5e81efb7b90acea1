//! Escape sequences, each as short as what is known of the terminal allows.

use std::cmp::Ordering;

use ratatui::buffer::{Cell, CellWidth};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

const ATTRIBUTES: [(Modifier, &str); 3] =
    [(Modifier::BOLD, "1"), (Modifier::DIM, "2"), (Modifier::REVERSED, "7")];

/// What the terminal draws with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pen {
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

impl Pen {
    /// The pen nearest to this one that draws `cell`. A space shows only its background.
    pub(super) fn for_cell(self, cell: &Cell) -> Self {
        if cell.symbol() == " " && !(self.modifier | cell.modifier).contains(Modifier::REVERSED) {
            Self { bg: cell.bg, ..self }
        } else {
            Self { fg: cell.fg, bg: cell.bg, modifier: cell.modifier }
        }
    }
}

/// Output so far, and the state that it leaves the terminal in.
#[derive(Clone, Debug, Default)]
pub(super) struct Encoder {
    pub(super) out: String,
    pub(super) pen: Pen,
    pub(super) cursor: Option<Position>,
}

impl Encoder {
    pub(super) fn put(&mut self, at: Position, cell: &Cell, width: u16) {
        self.move_to(at);
        self.set_pen(self.pen.for_cell(cell));
        self.out.push_str(cell.symbol());
        // Terminals disagree about wide characters, and about where the last column leaves the cursor.
        self.cursor = (cell.cell_width() == 1 && at.x + 1 < width).then(|| Position::new(at.x + 1, at.y));
    }

    pub(super) fn move_to(&mut self, to: Position) {
        let from = self.cursor.replace(to);
        if from == Some(to) {
            return;
        }
        let absolute = format!("\x1b[{};{}H", to.y + 1, to.x + 1);
        let relative = from.map(|from| step(from.y, to.y, ['A', 'B']) + &step(from.x, to.x, ['D', 'C']));
        self.out += &relative.filter(|relative| relative.len() < absolute.len()).unwrap_or(absolute);
    }

    fn set_pen(&mut self, pen: Pen) {
        if pen == self.pen {
            return;
        }
        // An empty first parameter resets everything, which is also the only way here to drop an attribute.
        let afresh =
            [String::new()].into_iter().chain(changes(Pen::default(), pen)).collect::<Vec<_>>().join(";");
        let onward = pen.modifier.contains(self.pen.modifier).then(|| changes(self.pen, pen).join(";"));
        self.out += "\x1b[";
        self.out += &onward.filter(|onward| onward.len() < afresh.len()).unwrap_or(afresh);
        self.out += "m";
        self.pen = pen;
    }
}

/// Movement along one axis. In raw mode a backspace goes left and a line feed straight down.
fn step(from: u16, to: u16, [back, forward]: [char; 2]) -> String {
    let letter = match to.cmp(&from) {
        Ordering::Equal => return String::new(),
        Ordering::Less => back,
        Ordering::Greater => forward,
    };
    match (letter, usize::from(from.abs_diff(to))) {
        ('D', count @ ..4) => "\x08".repeat(count),
        ('B', count @ ..4) => "\n".repeat(count),
        (_, 1) => format!("\x1b[{letter}"),
        (_, count) => format!("\x1b[{count}{letter}"),
    }
}

fn changes(from: Pen, to: Pen) -> Vec<String> {
    let added = ATTRIBUTES.iter().filter(|(attribute, _)| (to.modifier - from.modifier).contains(*attribute));
    let fg = (to.fg != from.fg).then(|| colour(to.fg, 30));
    let bg = (to.bg != from.bg).then(|| colour(to.bg, 40));
    added.map(|(_, code)| code.to_string()).chain(fg).chain(bg).collect()
}

/// `base` is 30 for the foreground and 40 for the background. The themes give ANSI's colours by number, not name.
fn colour(colour: Color, base: u8) -> String {
    match colour {
        Color::Indexed(index @ ..8) => (base + index).to_string(),
        Color::Indexed(index @ 8..16) => (base + 52 + index).to_string(),
        Color::Indexed(index) => format!("{};5;{index}", base + 8),
        Color::Rgb(red, green, blue) => format!("{};2;{red};{green};{blue}", base + 8),
        _ => (base + 9).to_string(),
    }
}
