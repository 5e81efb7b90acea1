//! The loop between the window and the emulator.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mino_scenario::files::{self, Kind};
use mino_scenario::{Fault, Scenario};
use mino_sim::window::{Request, Window};
use mino_sim::{Device, Machine, Options};
use signal_hook::consts::TERM_SIGNALS;

use crate::player::Player;
use crate::recording::Recording;
use crate::sound::Sound;
use crate::storage::OpenStorage;
use crate::{Args, Error, Storage};

/// Plays `device` until its window is closed. `storage` is not used while recording or replaying,
/// since a scenario starts blank. F9 gives fresh RAM if the device is [`isolated`](Device::isolated).
///
/// # Errors
///
/// If there is no display, a file cannot be used, or the firmware crashes. The recording, the sound
/// file and the storage are saved even then.
pub fn run(device: &Device, args: &Args, storage: Option<Storage>) -> Result<(), Error> {
    let mut options = Options::seeded(args.seed.unwrap_or_else(|| fastrand::u32(..).into()));
    options.hang_timeout.take_if(|_| args.no_hang_timers);
    options.bounce = args.bounce.map(Duration::from_millis);

    let replay =
        args.replay.as_ref().map(|path| Player::replay(device, &options, path, args.until.as_deref()));
    let replay = replay.transpose()?;
    let mut window = Window::open(device, args.scale)?;
    let storage = storage.filter(|_| args.record.is_none() && replay.is_none());
    check_outputs(args, storage.as_ref())?;
    let storage = storage.map(|storage| storage.open(&mut options, &mut window)).transpose()?;
    let recording = args.record.as_ref().map(|path| Recording::new(path, options.seed));
    let sound = Sound::open(args)?;
    let mut player = match replay {
        Some(player) => player,
        None => Player::person(device, options)?,
    };

    let mut play = Play { window, sound, recording, storage };
    let stop = stop_flag();
    let mut outcome = Ok(());
    while outcome.is_ok() && !stop.load(Ordering::Relaxed) {
        let Some(requests) = play.window.requests_for(player.machine()) else { break };
        outcome = play.turn(&mut player, &requests);
        player = player.hand_over_if_finished(&mut play.window)?;
    }
    let saved = play.finish(player.machine(), outcome.is_ok());
    outcome.and(saved)
}

fn check_outputs(args: &Args, storage: Option<&Storage>) -> Result<(), Fault> {
    let outputs = [
        (storage.map(Storage::path), Kind::ANY),
        (args.record.as_deref(), Scenario::KIND),
        (args.wav.as_deref(), Kind::WAV),
    ];
    Ok(files::check_outputs(
        &args.replay,
        outputs.into_iter().filter_map(|(path, kind)| Some((path?, kind))),
    )?)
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
    sound: Sound,
    recording: Option<Recording>,
    storage: Option<OpenStorage>,
}

impl Play {
    fn turn(&mut self, player: &mut Player, requests: &[Request]) -> Result<(), Error> {
        let outcome = requests.iter().try_for_each(|request| {
            match &mut self.recording {
                Some(recording) => recording.note(request, player.machine(), &mut self.window)?,
                None if *request == Request::Snapshot => self.window.say("snapshots need --record FILE"),
                None => {}
            }
            player.carry_out(request)
        });
        let machine = player.machine();
        if let Some(recording) = &mut self.recording {
            recording.keep_up(machine.now())?;
        }
        let events = machine.take_events();
        self.window.show_machine(machine, &events);
        self.sound.follow(&events, self.window.is_frozen())?;
        if let Some(storage) = &mut self.storage {
            storage.save(machine)?;
        }
        outcome
    }

    fn finish(self, machine: &mut dyn Machine, ended_well: bool) -> Result<(), Error> {
        let recorded = self.recording.map_or(Ok(()), |recording| recording.finish(machine, ended_well));
        self.sound.finish(machine.now()).and(recorded)
    }
}
