//! What firmware writes to RTT, as text.

use crate::Program;

/// Decodes one boot's stream, which is defmt's if the program has its strings.
pub struct Log {
    #[cfg(feature = "defmt")]
    defmt: Option<defmt::Frames>,
}

#[cfg_attr(not(feature = "defmt"), expect(unused_variables))]
impl Log {
    /// For a stream from its start.
    pub fn new(program: &Program) -> Self {
        Self {
            #[cfg(feature = "defmt")]
            defmt: defmt::Frames::of(program),
        }
    }

    /// The text of the next bytes, which may end anywhere.
    pub fn text(&mut self, bytes: &[u8]) -> String {
        #[cfg(feature = "defmt")]
        if let Some(frames) = &mut self.defmt {
            return frames.lines(bytes);
        }
        String::from_utf8_lossy(bytes).into_owned()
    }

    /// The text of one whole defmt frame.
    ///
    /// # Errors
    ///
    /// The end of a sentence that begins "it cannot be decoded".
    pub fn line(&self, frame: &[u8]) -> Result<String, &'static str> {
        cfg_select! {
            feature = "defmt" => {
                let frames = self.defmt.as_ref().ok_or("since the image has no defmt strings")?;
                frames.table.decode(frame).map(|(frame, _)| defmt::line(&frame)).or(Err("with this image"))
            }
            _ => Err("without the feature `defmt`"),
        }
    }
}

#[cfg(feature = "defmt")]
mod defmt {
    use defmt_decoder::{DecodeError, Frame, Table};

    /// What is longer than this with no end is no frame.
    const LONGEST_FRAME: usize = 1 << 16;

    pub(super) struct Frames {
        pub(super) table: Table,
        unread: Vec<u8>,
    }

    impl Frames {
        pub(super) fn of(program: &crate::Program) -> Option<Self> {
            Some(Self { table: Table::parse(&program.bytes).ok()??, unread: Vec::new() })
        }

        pub(super) fn lines(&mut self, bytes: &[u8]) -> String {
            self.unread.extend(bytes);
            let (mut text, mut rest) = (String::new(), &self.unread[..]);
            if self.table.encoding().can_recover() {
                // Each frame ends in a zero.
                while let Some(whole) =
                    rest.iter().position(|&byte| byte == 0).and_then(|end| rest.split_off(..=end))
                {
                    let mut decoder = self.table.new_stream_decoder();
                    decoder.received(whole);
                    text.extend(decoder.decode().ok().map(|frame| line(&frame) + "\n"));
                }
            } else {
                loop {
                    match self.table.decode(rest) {
                        Ok((frame, length)) => (text, rest) = (text + &line(&frame) + "\n", &rest[length..]),
                        Err(DecodeError::Malformed) => rest = &[],
                        Err(DecodeError::UnexpectedEof) => break,
                    }
                }
            }
            self.unread = if rest.len() < LONGEST_FRAME { rest.to_vec() } else { Vec::new() };
            text
        }
    }

    pub(super) fn line(frame: &Frame<'_>) -> String {
        let level = frame.level().map(|level| level.as_str().to_uppercase() + " ");
        format!("{}{}", level.unwrap_or_default(), frame.display_message())
    }
}
