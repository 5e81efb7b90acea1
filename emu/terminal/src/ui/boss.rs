//! The boss screen: a shell at rest after some work, in the terminal's own colours.

use ratatui::Frame;
use ratatui::style::Style;

const PROMPT: &str = "~/src/sensor-hub$ ";
const SESSION: &str = include_str!("boss.txt");

/// As in a real shell, a short window shows the end of the session, and the cursor waits at the prompt.
pub(super) fn draw(frame: &mut Frame) {
    let area = frame.area();
    let lines: Vec<_> = SESSION.lines().chain([PROMPT]).collect();
    let shown = &lines[lines.len().saturating_sub(area.height.into())..];
    for (line, y) in shown.iter().zip(0..) {
        frame.buffer_mut().set_string(0, y, line, Style::new());
    }
    frame.set_cursor_position(((PROMPT.len() as u16).min(area.width - 1), shown.len() as u16 - 1));
}
