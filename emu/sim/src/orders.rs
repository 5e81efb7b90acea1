//! What an emulator does to its board, in whichever process that is.

use mino_panel::{Blank, Picture, Trace};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::world::World;
use crate::{Input, StepError, Strides, Values};

/// What lets the firmware run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Order {
    Give(Input),
    Stride(Strides),
}

/// What has to follow an input that was begun.
pub(crate) enum Next {
    /// Nothing. If it was a step, that goes on for this many milliseconds.
    Rest(u64),
    Run,
    PowerCycle,
}

/// How an input ended.
pub(crate) enum Given {
    Done {
        takes_ms: u64,
    },
    /// The power went on the way, and the firmware has only just booted.
    Rebooted,
}

pub(crate) fn begin(world: &mut World, order: &Order) -> Result<Next, StepError> {
    let next = match order {
        Order::Give(input) => begin_input(world, input)?,
        &Order::Stride(strides) if world.begin_strides(strides) => Next::Run,
        Order::Stride(_) => Next::Rest(0),
    };
    if matches!(next, Next::Rest(_)) {
        world.sample();
    }
    Ok(next)
}

fn begin_input(world: &mut World, input: &Input) -> Result<Next, StepError> {
    match input {
        Input::RunUntil(_) => {}
        Input::Button(name, state) => world.move_button(world.button_index(name)?, *state),
        Input::Press { button, release_ms, .. } => {
            world.begin_press(world.button_index(button)?, *release_ms)
        }
        Input::Step(name, entries) => return world.step(name, entries).map(Next::Rest),
        Input::FinishFrame => return Ok(if world.run_to_frame_end() { Next::Run } else { Next::Rest(0) }),
        Input::PowerCycle => return Ok(Next::PowerCycle),
        Input::ExpectShown => {
            world.expect_shown();
            return Ok(Next::Rest(0));
        }
        Input::Finish => {
            world.finish();
            return Ok(Next::Rest(0));
        }
    }
    Ok(if world.run_towards(input.end_ms()) { Next::Run } else { Next::Rest(0) })
}

/// What is always known of a board at rest.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) now_ms: u64,
    pub(crate) deadline: Option<u64>,
    pub(crate) blank: Option<Blank>,
    pub(crate) is_mid_frame: bool,
    pub(crate) strides: Option<Strides>,
}

impl Standing {
    pub(crate) fn of(world: &mut World) -> Self {
        Self {
            now_ms: world.schedule.now_ms,
            deadline: world.next_turn_ms(),
            blank: world.display.panel.blank(),
            is_mid_frame: world.schedule.is_mid_frame(),
            strides: world.striding.as_ref().map(|striding| striding.strides),
        }
    }
}

/// What has to be asked for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Look {
    Values,
    Picture,
    Trace,
    Memories,
}

/// The answers to some [`Look`]s.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub(crate) values: Option<Values>,
    pub(crate) picture: Option<Picture>,
    pub(crate) trace: Option<Trace>,
    pub(crate) memories: Option<Vec<(String, ByteBuf)>>,
}

impl Seen {
    pub(crate) fn of(world: &mut World, looks: impl IntoIterator<Item = Look>) -> Self {
        let mut seen = Self::default();
        for look in looks {
            match look {
                Look::Values => seen.values = Some(world.values()),
                Look::Picture => seen.picture = Some(world.display.panel.picture().clone()),
                Look::Trace => seen.trace = Some(world.display.panel.take_trace()),
                Look::Memories => {
                    let changed = world.changed_memories().into_iter();
                    seen.memories = Some(changed.map(|(name, bytes)| (name, bytes.into())).collect());
                }
            }
        }
        seen
    }
}
