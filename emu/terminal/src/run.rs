//! Starting, the event loop, and ending.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::Event;
use directories::ProjectDirs;
use mino_audio::WavError;
use ratatui::layout::Size;

use crate::app::{App, Request};
use crate::config::Config;
use crate::round::Round;
use crate::sound::Sound;
use crate::store::{self, Store};
use crate::tty::{self, HANG_UP, Message, Tty};
use crate::ui::{Display, Theme};
use crate::{ConfigError, MAX_PLAYERS, Options, Start, StoreError};

/// The number of SIGINT.
const INTERRUPT: u8 = 2;
/// How long the first frame waits to hear about the keyboard, so that no needless warning flashes by.
const KEYBOARD_WAIT: Duration = Duration::from_millis(150);

/// Why the game cannot start, or what failed while it ran.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Standard input or output is not a terminal.
    #[error("terminal mode needs a terminal, and standard input or output is not one")]
    NoTerminal,
    /// The platform has no folder for this user's data.
    #[error("there is no home folder to keep saves and scores in")]
    NoHome,
    /// The number of players is out of range.
    #[error("{0} cannot play: a game is for 1 to {MAX_PLAYERS} players, and versus for at least 2")]
    Players(u8),
    /// The saved game is for this many players, and another number was asked for.
    #[error("the saved game is for {0} player(s); leave the number of players out")]
    SavedPlayers(usize),
    /// The configuration file cannot be used.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A saved game or the high scores cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The recording failed.
    #[error(transparent)]
    Wav(#[from] WavError),
    /// The terminal cannot be set up.
    #[error("cannot use the terminal: {0}")]
    Terminal(io::Error),
}

/// How the game ended. The terminal has been restored.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Exit {
    /// The signal that ended it, counting Ctrl-C as SIGINT and a lost terminal as SIGHUP; `None` if a player quit.
    pub signal: Option<u8>,
    /// Where the unfinished game was saved.
    pub saved: Option<PathBuf>,
    /// What could not be kept: that game, the high scores or the recording.
    pub problems: Vec<Error>,
}

/// Plays until a player quits or a signal comes. The threads that read keys and signals outlive the call, so it
/// should be the last thing that a program does.
pub fn run(options: &Options) -> Result<Exit, Error> {
    let folders = ProjectDirs::from("", "", "mino").ok_or(Error::NoHome)?;
    let mut app =
        prepare(options, Store::new(folders.data_dir().into()), &folders.config_dir().join("terminal.toml"))?;
    if !tty::is_present() {
        return Err(Error::NoTerminal);
    }
    let mut sound = Sound::open(options.wav.as_deref())?;
    let (signal, ended_ms) = {
        let mut session = Session::open(&mut app, Theme::detect(options)).map_err(Error::Terminal)?;
        (session.play(&mut sound).unwrap_or(Some(HANG_UP)), session.now())
    };

    let mut exit = Exit { signal, ..Exit::default() };
    if !app.round.is_over() {
        exit.saved = app.store.autosave(&app.round).map_err(|error| exit.problems.push(error.into())).ok();
    }
    exit.problems.extend(app.scores.err().map(Error::from));
    exit.problems.extend(sound.finish(ended_ms).err().map(Error::from));
    Ok(exit)
}

pub(crate) fn prepare(options: &Options, store: Store, config_path: &std::path::Path) -> Result<App, Error> {
    let saved = match &options.start {
        Start::New => None,
        Start::Load(path) => Some(store::load(path)?),
        Start::Resume => Some(store::load(&store.latest_save()?)?),
    };
    let fewest = 1 + u8::from(options.versus);
    let players = match (saved.as_ref().map(|round| round.players.len()), options.players) {
        (Some(saved), Some(asked)) if saved != asked.into() => return Err(Error::SavedPlayers(saved)),
        (Some(saved), _) => saved,
        (None, Some(asked)) if !(fewest..=MAX_PLAYERS).contains(&asked) => return Err(Error::Players(asked)),
        (None, asked) => asked.unwrap_or(fewest).into(),
    };
    let mut config = Config::load(options, config_path, players)?;
    if let Some(round) = &saved {
        config.scoring = options.scoring.unwrap_or(round.scoring());
    }
    let round = saved.unwrap_or_else(|| Round::new(config.settings(), config.next_seed(), options.versus, 0));
    Ok(App::new(config, store, round))
}

/// The app joined to the terminal and the clock.
struct Session<'a> {
    app: &'a mut App,
    tty: Tty,
    display: Display<Box<dyn Write>>,
    messages: Receiver<Message>,
    started: Instant,
}

/// Whether to go on, or else the signal to end with.
type Flow = std::ops::ControlFlow<Option<u8>>;

impl<'a> Session<'a> {
    fn open(app: &'a mut App, theme: Theme) -> io::Result<Self> {
        let (sender, messages) = mpsc::channel();
        #[cfg(unix)]
        tty::watch(&sender)?;
        let tty = Tty::take()?;
        tty::listen(sender);
        let display = Display::new(Box::new(tty::output()?) as Box<dyn Write>, theme)?;
        let mut session = Self { app, tty, display, messages, started: Instant::now() };
        session.redraw()?;
        Ok(session)
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    /// Returns the signal that ended play. An error means that the terminal has gone.
    fn play(&mut self, sound: &mut Sound) -> io::Result<Option<u8>> {
        let mut woken_by = self.messages.recv_timeout(KEYBOARD_WAIT).ok();
        loop {
            let now = self.now();
            self.app.advance(now);
            // Keys that came together are drawn together.
            while let Some(message) = woken_by.take().or_else(|| self.messages.try_recv().ok()) {
                if let Flow::Break(signal) = self.handle(message)? {
                    return Ok(signal);
                }
            }
            if self.tty.is_held() {
                self.display.update(self.app)?;
            }
            sound.play(self.app.pitch(), now);
            woken_by = self.wait();
        }
    }

    fn wait(&self) -> Option<Message> {
        let Some(deadline) = self.app.deadline() else { return self.messages.recv().ok() };
        self.messages
            .recv_timeout(Duration::from_millis(deadline).saturating_sub(self.started.elapsed()))
            .ok()
    }

    fn handle(&mut self, message: Message) -> io::Result<Flow> {
        match message {
            Message::Keyboard(keyboard) => {
                self.tty.set_keyboard(keyboard)?;
                self.app.set_keyboard(keyboard);
            }
            Message::Event(Event::Key(key)) => {
                return self.app.key(key).map_or(Ok(Flow::Continue(())), |request| self.obey(request));
            }
            Message::Event(Event::FocusLost) => self.app.pause(),
            Message::Event(Event::Resize(..)) => self.redraw()?,
            Message::Event(_) => {}
            Message::End(signal) => return Ok(Flow::Break(Some(signal))),
            Message::Stop => {
                self.app.pause();
                #[cfg(unix)]
                tty::stop(&self.tty)?;
            }
            Message::Continue => {
                self.app.pause();
                self.tty.enter(self.app.keyboard)?;
                self.redraw()?;
            }
        }
        Ok(Flow::Continue(()))
    }

    fn obey(&mut self, request: Request) -> io::Result<Flow> {
        match request {
            Request::Quit => return Ok(Flow::Break(None)),
            Request::Interrupt => return Ok(Flow::Break(Some(INTERRUPT))),
            Request::Suspend => {
                self.app.pause();
                #[cfg(unix)]
                tty::suspend_job(&self.tty)?;
            }
            Request::Redraw => self.redraw()?,
        }
        Ok(Flow::Continue(()))
    }

    /// Takes the window's size again and forgets what is on the screen.
    fn redraw(&mut self) -> io::Result<()> {
        // A serial line reports no size.
        let (width, height) = crossterm::terminal::window_size()
            .map(|size| (size.columns, size.rows))
            .or_else(|_| crossterm::terminal::size())
            .ok()
            .filter(|&(width, height)| width > 0 && height > 0)
            .unwrap_or((80, 24));
        self.display.resize(Size::new(width, height), self.app)
    }
}
