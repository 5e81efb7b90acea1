//! A player's controls, and which of them are held.

/// One of a player's controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// Shift left; repeats while held.
    Left,
    /// Shift right; repeats while held.
    Right,
    /// Fall one row, and twenty times as fast while held.
    SoftDrop,
    /// Fall all the way and lock.
    HardDrop,
    /// Turn clockwise.
    Clockwise,
    /// Turn anticlockwise.
    Anticlockwise,
    /// Swap with the held piece, once between locks.
    Hold,
}

impl Input {
    /// Every control, in the order of their discriminants.
    pub const ALL: [Self; 7] = [
        Self::Left,
        Self::Right,
        Self::SoftDrop,
        Self::HardDrop,
        Self::Clockwise,
        Self::Anticlockwise,
        Self::Hold,
    ];
}

/// The held controls and the auto-repeat that they drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keys {
    held: [bool; Input::ALL.len()],
    /// The column step of the direction that repeats: the later pressed, if both are held.
    pub(crate) direction: Option<i8>,
    /// Time to the next repeat. It stays at 0 while the way is blocked, so the piece moves as soon as it can.
    pub(crate) repeat_in: u16,
}

impl Keys {
    pub(crate) fn is_held(&self, input: Input) -> bool {
        self.held[input as usize]
    }

    /// Records that `input` went down or up, which must be a change.
    pub(crate) fn set(&mut self, input: Input, held: bool, das_ms: u16) {
        self.held[input as usize] = held;
        let (step, opposite) = match input {
            Input::Left => (-1, Input::Right),
            Input::Right => (1, Input::Left),
            _ => return,
        };
        let direction = if held { Some(step) } else { self.is_held(opposite).then_some(-step) };
        if direction != self.direction {
            self.direction = direction;
            self.repeat_in = direction.map_or(0, |_| das_ms);
        }
    }
}
