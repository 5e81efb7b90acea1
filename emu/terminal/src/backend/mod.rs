//! A ratatui backend that writes little: one write for an update, and none when nothing has changed.
//!
//! It remembers the pen between updates, moves the cursor by the shortest sequence, and draws all the cells of one
//! colour together when that is shorter than going row by row.

mod ansi;

use std::io::{self, Write};

use ratatui::backend::{Backend, ClearType, WindowSize};
use ratatui::buffer::Cell;
use ratatui::layout::{Position, Size};

use ansi::{Encoder, Pen};

pub(crate) struct FrugalBackend<W> {
    pub(crate) writer: W,
    pub(crate) size: Size,
    encoder: Encoder,
    cursor_shown: Option<bool>,
}

impl<W: Write> FrugalBackend<W> {
    pub(crate) fn new(writer: W) -> Self {
        Self { writer, size: Size::ZERO, encoder: Encoder::default(), cursor_shown: None }
    }

    fn encode(&self, cells: &[(Position, &Cell)]) -> Encoder {
        // Starting from an absolute position keeps a stray byte from misplacing more than one update.
        let mut encoder = Encoder { cursor: None, ..self.encoder.clone() };
        cells.iter().for_each(|&(at, cell)| encoder.put(at, cell, self.size.width));
        encoder
    }

    fn set_cursor_shown(&mut self, shown: bool) -> io::Result<()> {
        if self.cursor_shown.replace(shown) != Some(shown) {
            self.encoder.out += if shown { "\x1b[?25h" } else { "\x1b[?25l" };
        }
        Ok(())
    }
}

impl<W: Write> Backend for FrugalBackend<W> {
    type Error = io::Error;

    fn draw<'a, I: Iterator<Item = (u16, u16, &'a Cell)>>(&mut self, content: I) -> io::Result<()> {
        let mut cells: Vec<_> = content.map(|(x, y, cell)| (Position::new(x, y), cell)).collect();
        if cells.is_empty() {
            return Ok(());
        }
        let by_row = self.encode(&cells);
        let mut pens: Vec<Pen> = vec![self.encoder.pen];
        cells.sort_by_cached_key(|(_, cell)| {
            pens.iter().position(|&pen| pen.for_cell(cell) == pen).unwrap_or_else(|| {
                pens.push(Pen::default().for_cell(cell));
                pens.len() - 1
            })
        });
        self.encoder = std::cmp::min_by_key(by_row, self.encode(&cells), |encoder| encoder.out.len());
        Ok(())
    }

    fn hide_cursor(&mut self) -> io::Result<()> {
        self.set_cursor_shown(false)
    }

    fn show_cursor(&mut self) -> io::Result<()> {
        self.set_cursor_shown(true)
    }

    fn get_cursor_position(&mut self) -> io::Result<Position> {
        Ok(self.encoder.cursor.unwrap_or_default())
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, position: P) -> io::Result<()> {
        self.encoder.move_to(position.into());
        Ok(())
    }

    /// Also forgets the terminal's state, since a clear follows whatever may have disturbed it.
    fn clear(&mut self) -> io::Result<()> {
        self.encoder = Encoder { out: "\x1b[m\x1b[2J".into(), ..Encoder::default() };
        self.cursor_shown = None;
        Ok(())
    }

    fn clear_region(&mut self, clear_type: ClearType) -> io::Result<()> {
        match clear_type {
            ClearType::All => self.clear(),
            _ => Err(io::Error::new(io::ErrorKind::Unsupported, "only the whole screen can be cleared")),
        }
    }

    fn size(&self) -> io::Result<Size> {
        Ok(self.size)
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        Ok(WindowSize { columns_rows: self.size, pixels: Size::ZERO })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.write_all(std::mem::take(&mut self.encoder.out).as_bytes())?;
        self.writer.flush()
    }
}
