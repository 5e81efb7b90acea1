//! The loop between the window and the emulator.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mino_scenario::files::{self, Kind, printable};
use mino_scenario::{Fault, Scenario};
use mino_sim::window::{Request, Window};
use mino_sim::{Crash, Device, Machine, Options, StepError, Values};
use signal_hook::consts::TERM_SIGNALS;

use crate::player::Player;
use crate::recording::Recording;
use crate::sound::Sound;
use crate::standing::Standing;
use crate::storage::Stored;
use crate::{Args, Error, Storage, tell};

/// Plays `device` until its window is closed. Flash and EEPROM are kept in files, of which `storage` may choose one,
/// except while recording or replaying, since a scenario starts blank. F9 gives fresh RAM if the device is
/// [`isolated`](Device::isolated).
///
/// # Errors
///
/// If there is no display or a file cannot be used, and, once the window is closed, if the firmware has crashed.
/// The recording, the sound file and the storage are saved even then.
pub fn run(device: &Device, args: &Args, storage: Option<Storage>) -> Result<(), Error> {
    let mut options = Options::seeded(args.seed.unwrap_or_else(|| fastrand::u32(..).into()));
    options.hang_timeout.take_if(|_| args.no_hang_timers);
    options.bounce = args.bounce.map(Duration::from_millis);

    let replay =
        args.replay.as_ref().map(|path| Player::replay(device, &options, path, args.until.as_deref()));
    let replay = replay.transpose()?;
    let mut window = Window::open(device, args.scale)?;
    let mut stored = Stored::plan(device, args, storage);
    check_outputs(args, &stored)?;
    stored.open(&mut window)?;
    let recording = args.record.as_ref().map(|path| Recording::new(path, options.seed));
    let (sound, standing) = (Sound::open(args)?, Standing::new(device.controls()));
    if let Some(Player::Scenario { replay, .. }) = &replay {
        options.seed = replay.seed();
    }
    let mut play = Play { window, options, sound, recording, stored, standing, crash: None, is_down: false };
    let mut player = replay.unwrap_or_else(|| play.power_on(device));

    let stop = stop_flag();
    let mut outcome = Ok(());
    while outcome.is_ok() && !stop.load(Ordering::Relaxed) {
        let Some(requests) = play.window.requests_for(player.machine()) else { break };
        outcome = play.turn(&mut player, &requests);
        player = player.hand_over_if_finished(play.standing.finger.as_ref(), &mut play.window);
    }
    let saved = play.finish(player.machine(), outcome.is_ok());
    outcome.and(saved)
}

fn check_outputs(args: &Args, stored: &Stored) -> Result<(), Fault> {
    let chosen = [(args.record.as_deref(), Scenario::KIND), (args.wav.as_deref(), Kind::WAV)];
    let chosen = chosen.into_iter().filter_map(|(path, kind)| Some((path?, kind)));
    Ok(files::check_outputs(&args.replay, stored.paths().map(|path| (path, Kind::ANY)).chain(chosen))?)
}

/// Set by Ctrl-C and the like, so that they too end with everything saved.
fn stop_flag() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    let signals = TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]);
    #[cfg(not(unix))]
    let signals = TERM_SIGNALS.iter();
    for &signal in signals {
        // Without a handler the signal still ends the program, only less gently.
        let _ = signal_hook::flag::register(signal, flag.clone());
    }
    flag
}

/// Everything that follows the emulator.
struct Play {
    window: Window,
    options: Options,
    sound: Sound,
    recording: Option<Recording>,
    stored: Stored,
    standing: Standing,
    /// The latest, which decides the exit code.
    crash: Option<Crash>,
    /// Whether a crash is on show.
    is_down: bool,
}

impl Play {
    /// A cold board with the storage and the sliders as they stand.
    fn power_on(&self, device: &Device) -> Player {
        let mut options = self.options.clone();
        (options.memories, options.before_boot) = (self.stored.memories.clone(), self.standing.levels());
        Player::Person(device.power_on(options))
    }

    fn turn(&mut self, player: &mut Player, requests: &[Request]) -> Result<(), Error> {
        let mut outcome = Ok(());
        if !self.is_down {
            outcome = requests.iter().try_for_each(|request| self.carry_out(player, request));
        } else if requests.contains(&Request::PowerCycle) {
            self.sound.start_afresh(player.machine().now())?;
            self.window.start_afresh();
            (*player, self.is_down) = (self.power_on(player.machine().device()), false);
        }
        let machine = player.machine();
        let events = machine.take_events();
        self.window.show_machine(machine, &events);
        self.standing.follow(&events);
        self.stored.follow(machine)?;
        if let Some(crash) = machine.crash().cloned().filter(|_| !self.is_down) {
            tell(&format!("{}; F9 boots again", printable(&crash.to_string())));
            (self.crash, self.is_down, outcome) = (Some(crash), true, Ok(()));
            // No scenario goes on after a crash.
            self.recording.take().map_or(Ok(()), |recording| recording.finish(machine, false))?;
        }
        self.sound.follow(&events, self.window.is_frozen() || self.is_down)?;
        if let Some(recording) = &mut self.recording {
            recording.keep_up(machine.now())?;
        }
        outcome
    }

    fn carry_out(&mut self, player: &mut Player, request: &Request) -> Result<(), Error> {
        if let (Player::Person(machine), Request::Step(name, entries)) = (&mut *player, request) {
            return self.step(&mut **machine, name, entries);
        }
        match &mut self.recording {
            Some(recording) => recording.note(request, player.machine(), &mut self.window)?,
            None if *request == Request::Snapshot => self.window.say("snapshots need --record FILE"),
            None => {}
        }
        player.carry_out(request)
    }

    /// A step runs to its end at once, as it does in a scenario.
    fn step(&mut self, machine: &mut dyn Machine, name: &str, entries: &Values) -> Result<(), Error> {
        let now_ms = machine.now();
        let lasts_ms = match machine.step(name, entries) {
            Ok(ms) => ms,
            Err(StepError::Crash(_)) => 0,
            Err(refusal) => {
                self.window.say(&refusal.to_string());
                return Ok(());
            }
        };
        if let Some(recording) = &mut self.recording {
            recording.note_step(now_ms, name, entries, lasts_ms);
        }
        Ok(machine.run_until(now_ms.saturating_add(lasts_ms))?)
    }

    fn finish(self, machine: &mut dyn Machine, ended_well: bool) -> Result<(), Error> {
        let recorded = self.recording.map_or(Ok(()), |recording| recording.finish(machine, ended_well));
        self.sound.finish(machine.now()).and(recorded)?;
        self.crash.map_or(Ok(()), |crash| Err(crash.into()))
    }
}
