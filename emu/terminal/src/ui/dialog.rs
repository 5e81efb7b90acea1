//! A titled box in the middle of the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Clear, Padding, Widget};

use super::Theme;
use super::theme::Ink;

/// The widest text that fits a dialog in the smallest window.
pub(super) const TEXT_WIDTH: usize = 36;

pub(super) struct Dialog {
    pub(super) title: String,
    pub(super) lines: Vec<Line<'static>>,
}

impl Dialog {
    pub(super) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), lines: Vec::new() }
    }

    pub(super) fn line(&mut self, text: impl Into<String>, style: Style) {
        self.lines.push(Line::styled(text.into(), style));
    }

    pub(super) fn gap(&mut self) {
        self.lines.push(Line::default());
    }

    /// Adds `text`, broken at spaces, and within any word too long for a line, such as a path.
    pub(super) fn paragraph(&mut self, text: &str, style: Style) {
        for source_line in text.lines() {
            let mut line = String::new();
            for word in source_line.split(' ') {
                if !line.is_empty() && width(&line) + width(word) > TEXT_WIDTH {
                    self.line(std::mem::take(&mut line).trim_end(), style);
                }
                for letter in word.chars() {
                    if width(&line) >= TEXT_WIDTH {
                        self.line(std::mem::take(&mut line), style);
                    }
                    line.push(letter);
                }
                line.push(' ');
            }
            self.line(line.trim_end(), style);
        }
    }

    pub(super) fn draw(self, buffer: &mut Buffer, around: Rect, theme: Theme) {
        let text = Text::from(self.lines);
        let (width, height) = (text.width() as u16 + 4, text.height() as u16 + 2);
        let padding = u16::from(height + 2 <= around.height);
        let area = around.centered(Constraint::Length(width), Constraint::Length(height + 2 * padding));
        let block = Block::bordered()
            .border_set(theme.border())
            .border_style(theme.text(Ink::ACCENT))
            .padding(Padding::symmetric(1, padding))
            .title(Line::styled(format!(" {} ", self.title), Style::new().bold()).centered());
        Clear.render(area, buffer);
        text.render(block.inner(area), buffer);
        block.render(area, buffer);
    }
}

fn width(text: &str) -> usize {
    Span::raw(text).width()
}

/// `text` cut or padded to exactly `columns` columns.
pub(super) fn fitted(text: &str, columns: usize) -> String {
    let mut fitted = text.to_string();
    while width(&fitted) > columns {
        fitted.pop();
    }
    let padding = " ".repeat(columns - width(&fitted));
    fitted + &padding
}
