//! Sound through a PulseAudio or PipeWire server. The server sets the pace by asking for samples.

use std::error::Error;
use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply};

use super::IDLE;
use crate::square::{SAMPLE_RATE, Square};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BYTES_PER_10_MS: u32 = 2 * SAMPLE_RATE / 100;

/// Plays until the speaker is dropped or the server goes away.
pub(super) fn run(pitches: &Receiver<Option<u32>>) -> Result<()> {
    let mut pitch = pitches.recv()?;
    let mut server = Server::connect()?;
    let (channel, mut wanted) = server.create_stream()?;
    let mut wave = Square::new(SAMPLE_RATE);
    let mut last_sound = Instant::now();
    loop {
        wave.set_pitch(pitch);
        let samples: Vec<u8> = (0..wanted / 2).flat_map(|_| wave.sample_i16().to_le_bytes()).collect();
        protocol::write_memblock(server.socket.get_mut(), channel, &samples, 0)?;
        if pitch.is_some() {
            last_sound = Instant::now();
        } else if last_sound.elapsed() > IDLE {
            server.send(Command::CorkPlaybackStream(protocol::CorkStreamParams { channel, cork: true }))?;
            (pitch, last_sound) = (pitches.recv()?, Instant::now());
            server.send(Command::CorkPlaybackStream(protocol::CorkStreamParams { channel, cork: false }))?;
            wanted = server.next_request()?;
            continue;
        }
        wanted = server.next_request()?;
        pitch = latest(pitches, pitch)?;
    }
}

fn latest(pitches: &Receiver<Option<u32>>, mut pitch: Option<u32>) -> Result<Option<u32>> {
    loop {
        match pitches.try_recv() {
            Ok(newer) => pitch = newer,
            Err(TryRecvError::Empty) => return Ok(pitch),
            Err(dropped) => return Err(dropped.into()),
        }
    }
}

struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

impl Server {
    fn connect() -> Result<Self> {
        let path = pulseaudio::socket_path_from_env().ok_or("no sound server")?;
        let mut server =
            Self { socket: BufReader::new(UnixStream::connect(path)?), version: protocol::MAX_VERSION };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let reply: protocol::AuthReply = server.ask(Command::Auth(protocol::AuthParams {
            version: server.version,
            supports_shm: false,
            supports_memfd: false,
            // A server that trusts its own user still insists on a cookie of the right length.
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        }))?;
        server.version = server.version.min(reply.version);
        let mut props = protocol::Props::new();
        props.set(protocol::Prop::ApplicationName, c"Mino");
        let _: protocol::SetClientNameReply = server.ask(Command::SetClientName(props))?;
        Ok(server)
    }

    /// Returns the stream's channel, and how many bytes it wants at once.
    fn create_stream(&mut self) -> Result<(u32, u32)> {
        let format = protocol::SampleFormat::S16Le;
        let reply: protocol::CreatePlaybackStreamReply =
            self.ask(Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
                sample_spec: protocol::SampleSpec { format, channels: 1, sample_rate: SAMPLE_RATE },
                channel_map: protocol::ChannelMap::mono(),
                // The default buffer is about two seconds, by which every effect would lag.
                buffer_attr: BufferAttr {
                    target_length: 5 * BYTES_PER_10_MS,
                    minimum_request_length: BYTES_PER_10_MS,
                    ..Default::default()
                },
                flags: StreamFlags { adjust_latency: true, ..Default::default() },
                ..Default::default()
            }))?;
        Ok((reply.channel, reply.requested_bytes))
    }

    /// Waits until the server asks for sound, and returns how many bytes.
    fn next_request(&mut self) -> Result<u32> {
        loop {
            match protocol::read_command_message(&mut self.socket, self.version)?.1 {
                Command::Request(request) => return Ok(request.length),
                Command::PlaybackStreamKilled(_) => return Err("the server ended the stream".into()),
                _ => {}
            }
        }
    }

    fn send(&mut self, command: Command) -> Result<()> {
        Ok(protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version)?)
    }

    fn ask<T: CommandReply>(&mut self, command: Command) -> Result<T> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }
}
