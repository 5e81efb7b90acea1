//! Numbers as text, without `core::fmt`, which is slow and large on a Cortex-M0.

/// Eight characters fill a card beside the well. A figure that would need more stops at its largest.
pub(crate) type Text = heapless::Vec<u8, 9>;

const LARGEST_COUNT: u32 = 99_999_999;
const LONGEST_MS: u32 = 100 * 60_000 - 1;

/// A value to be shown. It is cheap to compare, and is spelt out only when drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Count(u32),
    /// Whole seconds, as `1:05`.
    Clock(u32),
    /// Milliseconds, as `1:05.25`.
    Stopwatch(u32),
    /// As `167 MS`.
    Milliseconds(u16),
    Word(&'static str),
}

impl Figure {
    pub(crate) fn text(self) -> Text {
        let mut text = Text::new();
        match self {
            Self::Count(count) => push_number(&mut text, count.min(LARGEST_COUNT), 1),
            Self::Clock(seconds) => push_clock(&mut text, seconds.min(LONGEST_MS / 1000)),
            Self::Stopwatch(ms) => {
                let hundredths = ms.min(LONGEST_MS) / 10;
                push_clock(&mut text, hundredths / 100);
                push(&mut text, b".");
                push_number(&mut text, hundredths % 100, 2);
            }
            Self::Milliseconds(ms) => {
                push_number(&mut text, ms.into(), 1);
                push(&mut text, b" MS");
            }
            Self::Word(word) => push(&mut text, word.as_bytes()),
        }
        text
    }
}

fn push_clock(text: &mut Text, seconds: u32) {
    push_number(text, seconds / 60, 1);
    push(text, b":");
    push_number(text, seconds % 60, 2);
}

fn push_number(text: &mut Text, number: u32, least_digits: u32) {
    if number >= 10 || least_digits > 1 {
        push_number(text, number / 10, least_digits.saturating_sub(1));
    }
    push(text, &[b'0' + (number % 10) as u8]);
}

fn push(text: &mut Text, characters: &[u8]) {
    let fits = text.extend_from_slice(characters).is_ok();
    debug_assert!(fits);
}

#[cfg(test)]
mod tests {
    use super::Figure::*;

    #[test]
    fn figures_are_spelt_out_and_stop_at_what_fits() {
        for (figure, text) in [
            (Count(0), "0"),
            (Count(10), "10"),
            (Count(90_210), "90210"),
            (Count(100_000_000), "99999999"),
            (Clock(65), "1:05"),
            (Clock(u32::MAX), "99:59"),
            (Stopwatch(9), "0:00.00"),
            (Stopwatch(65_259), "1:05.25"),
            (Stopwatch(u32::MAX), "99:59.99"),
            (Milliseconds(167), "167 MS"),
            (Word("GUIDELINE"), "GUIDELINE"),
        ] {
            assert_eq!(figure.text(), text.as_bytes());
        }
    }
}
