//! One player's game: its state, and the calls that drive and read it.

mod clock;
mod falling;
mod lock;
mod save;

use crate::bag::Bag;
use crate::input::Keys;
use crate::score::Tally;
use crate::{Board, Events, Input, Kind, MAX_LEVEL, Piece, Settings, Turn, View};
use falling::Falling;
pub use save::{RestoreError, SAVE_LEN};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The [line goal](Settings::line_goal) was reached.
    GoalReached,
    /// A new piece overlapped the stack.
    BlockOut,
    /// A piece locked wholly above the rows on show.
    LockOut,
    /// Garbage pushed a block out of the top of the well.
    GarbageOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Falling(Falling),
    /// Full rows are on show, and the next piece comes in this many milliseconds.
    Clearing(u16),
    Over(Outcome),
}

/// One player's game.
///
/// Every call that takes `now` first [advances](Self::advance) to it. A time earlier than the last one given counts
/// as no time passing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    settings: Settings,
    stack: Board,
    bag: Bag,
    phase: Phase,
    hold: Option<Kind>,
    hold_used: bool,
    tally: Tally,
    pending_garbage: u8,
    play_time_ms: u64,
    keys: Keys,
    paused: bool,
    now: u64,
    events: Events,
}

impl Game {
    /// Starts a game at time `now`. Games with the same seed get the same pieces.
    pub fn new(settings: Settings, seed: u64, now: u64) -> Self {
        Self::with_stack(settings, seed, now, Board::EMPTY)
    }

    /// Starts a game on a prepared well, less any full rows.
    pub fn with_stack(mut settings: Settings, seed: u64, now: u64, stack: Board) -> Self {
        settings.start_level = settings.start_level.clamp(1, MAX_LEVEL);
        let mut game = Self {
            settings,
            stack,
            bag: Bag { seed, dealt: 0 },
            phase: Phase::Clearing(0),
            hold: None,
            hold_used: false,
            tally: Tally::default(),
            pending_garbage: 0,
            play_time_ms: 0,
            keys: Keys::default(),
            paused: false,
            now,
            events: Events::default(),
        };
        game.settle();
        game
    }

    /// A control goes down. Nothing happens if it is already down, or if the game is paused or over.
    pub fn press(&mut self, input: Input, now: u64) {
        self.advance(now);
        if !self.is_running() || self.keys.is_held(input) {
            return;
        }
        if let Phase::Clearing(left_ms) = &mut self.phase {
            *left_ms = 0;
            self.settle();
        }
        self.keys.set(input, true, self.settings.das_ms);
        match input {
            Input::Left => self.shift(-1),
            Input::Right => self.shift(1),
            Input::SoftDrop => self.fall(),
            Input::HardDrop => self.hard_drop(),
            Input::Clockwise => self.turn(Turn::Clockwise),
            Input::Anticlockwise => self.turn(Turn::Anticlockwise),
            Input::Hold => self.swap_hold(),
        }
        self.settle();
    }

    /// A control comes up.
    pub fn release(&mut self, input: Input, now: u64) {
        self.advance(now);
        if !self.keys.is_held(input) {
            return;
        }
        self.keys.set(input, false, self.settings.das_ms);
        if input == Input::SoftDrop {
            self.restart_fall();
        }
        self.settle();
    }

    /// A press and its release in the same instant, for keyboards that do not report releases.
    pub fn tap(&mut self, input: Input, now: u64) {
        self.press(input, now);
        self.release(input, now);
    }

    /// Stops the game's clock and lets go of every control, since their releases may go to a menu.
    pub fn pause(&mut self, now: u64) {
        self.advance(now);
        self.keys = Keys::default();
        self.paused = true;
    }

    /// Carries on from where the game was paused.
    pub fn resume(&mut self, now: u64) {
        self.advance(now);
        self.paused = false;
        self.settle();
    }

    /// Queues garbage from an opponent. It rises when a piece next locks without clearing a line.
    pub fn receive_garbage(&mut self, rows: u8, now: u64) {
        self.advance(now);
        if self.outcome().is_none() {
            self.pending_garbage = self.pending_garbage.saturating_add(rows);
        }
    }

    /// What has happened since this was last called.
    pub fn take_events(&mut self) -> Events {
        core::mem::take(&mut self.events)
    }

    /// The options that the game started with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The seed of its pieces.
    pub fn seed(&self) -> u64 {
        self.bag.seed
    }

    /// The locked blocks.
    pub fn stack(&self) -> &Board {
        &self.stack
    }

    /// The stack with the falling piece and its ghost.
    pub fn view(&self) -> View<'_> {
        View::new(&self.stack, self.piece())
    }

    /// The falling piece; there is none during a line clear or after the end.
    pub fn piece(&self) -> Option<Piece> {
        match self.phase {
            Phase::Falling(falling) => Some(falling.piece),
            _ => None,
        }
    }

    /// During a line clear, the milliseconds since it began. The rows that will go are the
    /// [full](crate::Row::is_full) ones of the stack.
    pub fn clearing(&self) -> Option<u16> {
        match self.phase {
            Phase::Clearing(left_ms) => Some(self.settings.clear_delay_ms - left_ms),
            _ => None,
        }
    }

    /// The held piece.
    pub fn hold(&self) -> Option<Kind> {
        self.hold
    }

    /// Whether hold has not been used since the last lock.
    pub fn can_hold(&self) -> bool {
        !self.hold_used
    }

    /// The next `N` pieces, soonest first.
    pub fn next<const N: usize>(&self) -> [Kind; N] {
        self.bag.peek()
    }

    /// Points so far.
    pub fn score(&self) -> u32 {
        self.tally.score
    }

    /// Lines cleared so far.
    pub fn lines(&self) -> u32 {
        self.tally.lines
    }

    /// The start level, plus one for every ten lines, up to [`MAX_LEVEL`].
    pub fn level(&self) -> u8 {
        self.tally.level(&self.settings)
    }

    /// Pieces locked so far.
    pub fn pieces(&self) -> u32 {
        self.tally.pieces
    }

    /// Garbage rows waiting to rise.
    pub fn pending_garbage(&self) -> u8 {
        self.pending_garbage
    }

    /// Milliseconds played up to the last time given, without pauses.
    pub fn play_time_ms(&self) -> u64 {
        self.play_time_ms
    }

    /// Whether the game is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// How the game ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Over(outcome) => Some(outcome),
            _ => None,
        }
    }

    fn is_running(&self) -> bool {
        !self.paused && self.outcome().is_none()
    }
}
