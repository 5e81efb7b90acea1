//! The analysed board as a target, and as `doctor` finds it.

use mino_panel::{Blank, Panel, Picture, Start, Trace};
use mino_scenario::{Description, Fault, Target};
use mino_sim::{Boot, ButtonState, Event, EventKind, Input, Outcome, Restart, Values};

use super::{Analysed, GLANCE_MS, IN_FLIGHT_MS};

/// A frame that is under way is waited for this long.
const LONGEST_FRAME_MS: u64 = 2_500;

impl Analysed {
    /// Resets the board, and tells `say` what each channel shows while it starts.
    pub(crate) fn examine(&mut self, mut say: impl FnMut(String)) -> Result<(), Fault> {
        let booted = self.boot(&Boot::default());
        let seen = self.glass.seen();
        for (role, channel, moves) in seen.stream.activity() {
            say(format!("{role} on channel {channel}: {moves} edges"));
        }
        say(format!(
            "{} bytes reached the display in {} after a reset",
            seen.stream.bytes(),
            seen.stream.now()
        ));
        drop(seen);
        booted.and_then(|()| self.picture()).map(drop)
    }

    fn finish_frame(&mut self) -> Result<(), Fault> {
        let frames = self.glass.seen().frames;
        self.pass(LONGEST_FRAME_MS, |this| {
            this.look()?;
            let seen = this.glass.seen();
            Ok(seen.frames > frames || !seen.is_mid_frame())
        })?;
        self.run_to(0)
    }

    /// Has the panel judge what was left undone, once all that has been sent has come.
    fn expect_shown(&mut self) -> Result<(), Fault> {
        self.run_to(self.now + IN_FLIGHT_MS)?;
        let seen = &mut *self.glass.seen();
        if !seen.is_mid_frame() {
            seen.panel.finish(seen.stream.now());
        }
        seen.report();
        Ok(())
    }

    fn power_cycle(&mut self) -> Result<Restart, Fault> {
        self.gather();
        self.glass.look_away();
        self.events.push(Event { at_ms: self.now, kind: EventKind::Boot });
        if let Some(switch) = &self.power {
            self.probe.across_power_cut(|| switch.cycle())?;
        }
        self.restart(None)?;
        Ok(if self.power.is_some() { Restart::PowerCycle } else { Restart::Reset })
    }

    fn move_button(&mut self, button: &str, state: ButtonState) -> Result<(), Fault> {
        self.gather();
        let moved = if state == ButtonState::Pressed { self.press(button) } else { self.release(button) };
        self.go_on_from_here();
        moved
    }
}

impl Target for Analysed {
    fn describe(&self) -> Description {
        let mut description = self.plan.describe(&self.name);
        description.build = self.build.clone();
        if !matches!(self.source, super::Source::Sigrok(_)) {
            description.blind_spots.push("a real chip, probe and analyser".into());
        }
        description
    }

    fn boot(&mut self, boot: &Boot) -> Result<(), Fault> {
        let mut panel = Panel::new(self.glass.seen().panel.profile(), Start::Cold { seed: boot.seed });
        panel.set_detail(boot.detail);
        if self.records_trace {
            panel.record();
        }
        let levels = |(name, _): (&String, _)| Event {
            at_ms: 0,
            kind: EventKind::Levels(name.clone(), ["high", "low", "floating"].map(String::from).into()),
        };
        (self.events, self.seed, self.now) = (self.outputs().map(levels).collect(), boot.seed, 0);
        self.told = boot.tells_values.then(Values::new);
        self.held.clear();
        self.restart(Some(panel))
    }

    fn give(&mut self, input: &Input) -> Result<Outcome, Fault> {
        match input {
            Input::RunUntil(ms) => self.run_to(*ms)?,
            Input::FinishFrame => self.finish_frame()?,
            Input::Button(name, state) => self.move_button(name, *state)?,
            Input::Press { button, release_ms, until_ms } => {
                // Each half lasts as long as it was meant to, however late the one before has ended.
                let halves = [release_ms.saturating_sub(self.now), until_ms.saturating_sub(*release_ms)];
                for (state, ms) in [ButtonState::Pressed, ButtonState::Released].into_iter().zip(halves) {
                    self.move_button(button, state)?;
                    self.run_to(self.now + ms)?;
                }
            }
            Input::Step(name, _) => return Err(Fault::Input(format!("`{name}` needs a simulated part"))),
            Input::PowerCycle => return self.power_cycle().map(Outcome::from),
            Input::ExpectShown => self.expect_shown()?,
            Input::Finish => {
                // With a silent channel, a budget and the wire checks would have passed on nothing.
                self.expect_shown().and_then(|()| self.picture())?;
                self.held.clone().iter().try_for_each(|button| self.release(button))?;
            }
        }
        Ok(Outcome::default())
    }

    fn now(&self) -> u64 {
        self.now
    }

    fn deadline(&self) -> Option<u64> {
        Some(self.now + GLANCE_MS)
    }

    fn is_mid_frame(&self) -> bool {
        let seen = self.glass.seen();
        seen.is_mid_frame() && seen.flaw.is_none() && !seen.has_ended
    }

    fn values(&mut self) -> Result<Values, Fault> {
        self.read_values()
    }

    fn picture(&mut self) -> Result<Picture, Fault> {
        let seen = self.glass.seen();
        let silence = seen.stream.require_traffic().err();
        match seen.flaw.as_ref().or(silence.as_ref()) {
            Some(flaw) => Err(Fault::Rig(flaw.to_string())),
            None => Ok(seen.panel.picture().clone()),
        }
    }

    fn blank(&self) -> Option<Blank> {
        self.glass.seen().panel.blank()
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.gather();
        std::mem::take(&mut self.events)
    }

    fn take_trace(&mut self) -> Option<Trace> {
        self.records_trace.then(|| self.glass.seen().panel.take_trace())
    }
}
