//! Whether commands, parameters and pixels come marked as what they are, by D/C or by I2C's control bytes.

use crate::cause::Diagnosis;
use crate::{Cause, Check, Chip, Level, Source};

/// No driver sends so much data to a controller that it has just reset and not yet spoken to.
const MOST_STRAY_DATA: usize = 16;
/// No set-up has so many commands in one transfer, and a row of pixels has more.
const MOST_COMMANDS: usize = 96;
/// The bits of a control byte below Co and D/C.
const RESERVED: u8 = 0x3f;

const ONCE: Source = Source::Tolerated("a controller drops a stray byte");

pub(crate) struct Framing {
    due: Due,
    /// The first command that lacked its parameter, or the first bad control byte. One may be a harmless slip.
    first_slip: Option<u8>,
    /// Which bytes have come as commands.
    commands: [bool; 256],
}

impl Framing {
    pub(super) const NEW: Self = Self { due: Due::Anything, first_slip: None, commands: [false; _] };
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Anything,
    Parameter(u8),
    /// So much data has come since a reset, and no command.
    Command(usize),
}

impl Chip {
    /// Says that this command means nothing without a parameter, which comes with D/C high.
    #[inline]
    pub(crate) fn require_parameter(&mut self, command: u8) {
        self.framing.due = Due::Parameter(command);
    }

    pub(crate) fn require_command(&mut self) {
        self.framing.due = Due::Command(0);
    }

    #[inline]
    pub(crate) fn note_command(&mut self, byte: u8) {
        self.framing.commands[usize::from(byte)] = true;
        if let Due::Parameter(command) = std::mem::take(&mut self.framing.due) {
            self.report_missing_parameter(command, byte);
        }
    }

    pub(crate) fn has_had(&self, command: u8) -> bool {
        self.framing.commands[usize::from(command)]
    }

    #[inline]
    pub(crate) fn note_data(&mut self, bytes: &[u8]) {
        if let Due::Command(before) = std::mem::take(&mut self.framing.due) {
            self.judge_stray_data(before, bytes);
        }
    }

    /// Takes a control byte, and the number of bytes that it governs.
    pub(crate) fn note_control_byte(&mut self, control: u8, governed: usize) {
        let (source, evidence) = if control & RESERVED != 0 {
            let evidence =
                format!("{control:02X}h stands where a control byte belongs, and was taken for one");
            (self.slip(control), evidence)
        } else if Level::of_control_byte(control) == Level::Low && governed > MOST_COMMANDS {
            let evidence =
                format!("{governed} bytes follow the control byte for commands, and look like pixels");
            (Source::Unconfirmed("an inference from the number of bytes"), evidence)
        } else {
            return;
        };
        self.report_cause(Check::DataOrCommand, source, Diagnosis::new(Cause::ControlByte, evidence));
    }

    #[cold]
    fn report_missing_parameter(&mut self, command: u8, byte: u8) {
        let evidence = format!(
            "{command:02X}h got no parameter: the next byte, {byte:02X}h, came with D/C low and was taken for a command"
        );
        let diagnosis = Diagnosis::new(Cause::DataCommandLine, evidence)
            .remedied("send each command's parameters as data, with D/C high");
        let source = self.slip(command);
        self.report_cause(Check::DataOrCommand, source, diagnosis);
    }

    #[cold]
    fn judge_stray_data(&mut self, before: usize, bytes: &[u8]) {
        let count = before.saturating_add(bytes.len());
        // Drivers send a filler to bring the clock to its idle level.
        let is_filler = before == 0 && bytes.iter().all(|byte| matches!(byte, 0x00 | 0xff));
        self.framing.due = Due::Command(if is_filler { 0 } else { count });
        let (source, what) = match before {
            _ if is_filler => return,
            ..=MOST_STRAY_DATA if count > MOST_STRAY_DATA => (Check::DataOrCommand.source(), "every byte"),
            0 => (ONCE, "the first byte"),
            _ => return,
        };
        let evidence = format!("{what} since the reset came with D/C high, where a command belongs");
        self.report_cause(Check::DataOrCommand, source, Diagnosis::new(Cause::DataCommandLine, evidence));
    }

    fn slip(&mut self, byte: u8) -> Source {
        if *self.framing.first_slip.get_or_insert(byte) == byte {
            ONCE
        } else {
            Check::DataOrCommand.source()
        }
    }
}
